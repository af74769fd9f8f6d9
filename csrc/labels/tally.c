/* The vote at any ratio. Blocks of a single id are found a line at a time, and the others are
 * counted in a hash table. */
#include "labels.h"

enum {
    SLOTS_PER_CELL = 16, /* so that small blocks seldom collide */
    MAX_BITS = 20,       /* 16 MB */
    RUNS_AHEAD = 16,     /* whose slots are prefetched */
};

/* The count of one block, or of those of its ids that belong to one part. */
typedef struct {
    uint64_t key, votes;  /* of the leader; keys are ids in the order of unsigned numbers */
    uint64_t start, last; /* the part: its first hash, and how many follow that */
    int64_t room;         /* the ids that the table will still take */
} Count;

INLINE uint64_t mask_if(bool condition) { return -(uint64_t)condition; }

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

/* No two ids have the same hash. */
INLINE bool is_in_part(uint64_t id, const Count *count) {
    return id * GOLDEN_RATIO - count->start <= count->last;
}

INLINE uint64_t slot_of(int bytes, uint64_t id, int bits) {
    const uint64_t mixed = (id ^ id >> 32) * GOLDEN_RATIO;
    return bytes == 1 ? id : (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> (64 - bits);
}

static bool allocate(Teller *teller, int bits) {
    teller->tally = (Tally){calloc((size_t)1 << bits, sizeof(Slot)), bits, 0};
    if (!teller->tally.slots)
        teller->vote->status = CR_NO_MEMORY;
    return teller->tally.slots;
}

/* A byte is its own slot number, and 16-bit ids never fill more than a quarter of the table. */
static int table_bits(const Vote *vote) {
    const int bytes = type_bytes(vote->type);
    int bits = 8;
    while (bytes > 1 && bits < (bytes == 2 ? 18 : MAX_BITS) &&
           (1 << bits) / SLOTS_PER_CELL < vote->block_cells)
        bits++;
    return bits;
}

INLINE void empty(Tally *tally, uint64_t block_weight) {
    if ((tally->floor += block_weight) > INT64_MAX) {
        memset(tally->slots, 0, sizeof(Slot) << tally->bits);
        tally->floor = 0;
    }
}

/* Votes only rise, so the leader can be kept up to date as they come in. A block is `large` if it
 * may fill the table. */
INLINE void enter_runs(int bytes, bool large, const Teller *teller, int64_t runs, Count *result) {
    const Tally tally = teller->tally;
    const bool swapped = teller->vote->call->input.swapped;
    const uint64_t flip = teller->vote->flip;
    Slot *slots = tally.slots;
    Count count = *result;
    for (int64_t i = 0; i < runs && (!large || count.room >= 0); i++) {
        if (large && i + RUNS_AHEAD < runs)
            __builtin_prefetch(slots + slot_of(bytes, teller->runs[i + RUNS_AHEAD].id, tally.bits));
        const uint64_t id = teller->runs[i].id;
        uint64_t s = slot_of(bytes, id, tally.bits);
        /* Taken by another id? One test seldom holds, where each of two would be a toss-up. */
        while (bytes > 1 && (slots[s].id ^ id) & mask_if(slots[s].level > tally.floor))
            s = (s + 1) & (((uint64_t)1 << tally.bits) - 1);
        const uint64_t level = slots[s].level > tally.floor ? slots[s].level : tally.floor;
        const uint64_t votes = level - tally.floor + teller->runs[i].weight;
        slots[s] = (Slot){id, tally.floor + votes};
        count.room -= level == tally.floor;

        const uint64_t key = in_order(bytes, id, swapped) ^ flip;
        count.key ^= (count.key ^ key) & mask_if(votes + (key < count.key) > count.votes);
        count.votes = votes > count.votes ? votes : count.votes;
    }
    *result = count;
}

/* Adds a run to the list if its id belongs to the part. Returns the list's new length. */
INLINE int64_t list_run(bool large, Teller *teller, int64_t runs, Run run, const Count *count) {
    teller->runs[runs] = run;
    return runs + (!large || is_in_part(run.id, count));
}

/* Counts up to MAX_COLUMNS columns of the listed rows. */
INLINE void count_rows(int bytes, bool large, Teller *teller, Cover cover, Span columns,
                       Count *count) {
    const VoteAxis *along = &teller->vote->axes[teller->vote->row_axis];
    const int64_t step = along->in_stride, cell = along->cell;
    for (int r = 0; r < teller->row_count;) {
        Run run = {read_id(bytes, at(teller->rows[r], (cover.first + columns.lo) * step)), 0};
        int64_t runs = 0;
        for (; r < teller->row_count && runs < MAX_COLUMNS; r++) {
            const Address row = teller->rows[r] + cover.first * step;
            const uint64_t row_weight = teller->row_weights[r];
            for (int64_t i = columns.lo; i < columns.hi; i++) {
                const uint64_t id = read_id(bytes, at(row, i * step));
                if (id != run.id) {
                    runs = list_run(large, teller, runs, run, count);
                    run = (Run){id, 0};
                }
                run.weight += row_weight * overlap(&cover, cell, i);
            }
        }
        enter_runs(bytes, large, teller, list_run(large, teller, runs, run, count), count);
    }
}

/* Counts one part of a block. False if the table is full, or the vote is over. */
INLINE bool count_part(int bytes, Teller *teller, const Cover *cover, Count *count) {
    count->room = (int64_t)(bytes == 1 ? 4 : 3) << (teller->tally.bits - 2);
    memset(teller->position, 0, teller->vote->row_axis * sizeof *teller->position);
    bool more, counting = true;
    do {
        more = list_rows(teller);
        for (int64_t i = 0; counting && i < cover->count; i += MAX_COLUMNS) {
            const Span columns = {i, i + min_int(MAX_COLUMNS, cover->count - i)};
            count_rows(bytes, true, teller, *cover, columns, count);
            counting =
                carries_on(teller, teller->row_count * span_length(columns)) && count->room >= 0;
        }
    } while (more && counting);
    empty(&teller->tally, teller->vote->block_weight);
    return counting;
}

/* A block with more ids than the table takes is read several times, for some of them each time. */
INLINE uint64_t count_large_block(int bytes, Teller *teller, const Cover *cover) {
    Count count = {.last = UINT64_MAX};
    while (carries_on(teller, 0)) {
        if (!count_part(bytes, teller, cover, &count))
            count.last /= 2;
        else if (!(count.start += count.last + 1))
            break;
    }
    return count.key;
}

INLINE uint64_t count_small_block(int bytes, Teller *teller, const Cover *cover) {
    Count count = {0};
    count_rows(bytes, false, teller, *cover, (Span){0, cover->count}, &count);
    empty(&teller->tally, teller->vote->block_weight);
    return count.key;
}

/* Whether these columns hold a single id. Eight marks are read at a time. */
INLINE bool is_uniform(const uint8_t *marks, int64_t count) {
    static const char ones[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    uint64_t found = *marks++ & MIXED;
    for (count--; count > 8 && !found; marks += 8, count -= 8)
        found = read_id(8, (const char *)marks);
    return !(found | (read_id(8, (const char *)marks) & read_id(8, ones + 8 - min_int(count, 8))));
}

static void mark_line(Teller *teller, Span columns) {
    const Vote *vote = teller->vote;
    const ptrdiff_t step = vote->axes[vote->row_axis].in_stride;
    const MarkJob job = {
        .from = teller->rows,
        .rows = teller->row_count,
        .offset = columns.lo * step,
        .step = step,
        .count = span_length(columns),
        .marks = teller->marks,
    };
    vote->tier->voters->mark(type_bytes(vote->type), &job);
}

INLINE void tally_line(int bytes, Teller *teller) {
    const Vote *vote = teller->vote;
    const VoteAxis along = vote->axes[vote->row_axis];
    const int64_t outputs = span_length(teller->strip);
    const Cover *covers = teller->columns, *last = &covers[outputs - 1];
    const Span columns = {covers->first, last->first + last->count};
    const bool in_swapped = vote->call->input.swapped, out_swapped = vote->call->output.swapped;

    const bool listed = !list_rows(teller) && span_length(columns) <= MAX_COLUMNS;
    const bool small = listed && vote->block_cells <= 1 << (MAX_BITS - 1);
    if (listed)
        mark_line(teller, columns);
    const Address first_row = teller->rows[0], to = teller->to;
    uint64_t id = 0;
    for (int64_t o = 0; o < outputs; o++) {
        const Cover *cover = &covers[o];
        if (listed && is_uniform(teller->marks + (cover->first - columns.lo), cover->count))
            id = in_order(bytes, read_id(bytes, at(first_row, cover->first * along.in_stride)),
                          in_swapped);
        else if (!o || memcmp(cover, cover - 1, sizeof *cover))
            id = vote->flip ^ (small ? count_small_block(bytes, teller, cover)
                                     : count_large_block(bytes, teller, cover));
        if (!small && !carries_on(teller, 0))
            return;
        write_id(bytes, at(to, o * along.out_stride), in_order(bytes, id, out_swapped));
    }
    carries_on(teller, teller->row_count * min_int(span_length(columns), MAX_COLUMNS));
}

INLINE void repeat_line(int bytes, const Teller *teller, Address from) {
    const ptrdiff_t step = teller->vote->axes[teller->vote->row_axis].out_stride;
    const Address to = teller->to;
    const int64_t outputs = span_length(teller->strip);
    if (step == bytes)
        memcpy(at(to, 0), at(from, 0), outputs * bytes);
    else
        for (int64_t o = 0; o < outputs; o++)
            memcpy(at(to, o * step), at(from, o * step), bytes);
}

/* Where an axis is enlarged, neighbours have the same block, and only the first is counted. */
void tally_lines(Teller *teller, Span lines) {
    const Vote *vote = teller->vote;
    if (!teller->tally.slots && !allocate(teller, table_bits(vote)))
        return;
    bool follows = teller->covered == teller->strip.hi; /* a line of the same strip */
    if (!follows)
        for (int64_t o = 0; o < span_length(teller->strip); o++)
            teller->columns[o] = cover_of(&vote->axes[vote->row_axis], teller->strip.lo + o);
    teller->covered = teller->strip.hi;
    for (int64_t line = lines.lo; line < lines.hi && carries_on(teller, 0); line++) {
        Cover covers[CR_MAX_RANK];
        const size_t size = (vote->row_axis - 1) * sizeof *covers;
        const Address last = teller->to;
        memcpy(covers, teller->covers + 1, size);
        go_to_line(teller, line);
        if (follows && !memcmp(covers, teller->covers + 1, size))
            FOR_WIDTH(type_bytes(vote->type), repeat_line, teller, last);
        else
            FOR_WIDTH(type_bytes(vote->type), tally_line, teller);
        follows = true;
    }
}
