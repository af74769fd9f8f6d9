/* Laying out a vote, and sharing it among threads. */
#include "labels.h"

enum { TILE_CELLS = 1 << 16, CELLS_PER_LOOK = 1 << 18, SHORT_ROW = 8 };

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

static VoteAxis lay_axis(cr_vote_axis given, ptrdiff_t in_stride, ptrdiff_t out_stride) {
    const int64_t divisor = common_divisor(given.source, given.length);
    VoteAxis axis = {given.source / divisor,
                     given.length / divisor,
                     given.start,
                     given.count,
                     0,
                     in_stride,
                     out_stride};
    axis.origin = cover_of(&axis, 0).first;
    return axis;
}

static bool is_short(const VoteAxis *axis) {
    return axis->count < SHORT_ROW && axis->step / axis->cell < SHORT_ROW;
}

/* Rows run along the last axis that is not short, as channels are. Axes with nothing to step
 * through are dropped, and one such stands first, so that the rows always have an axis before. */
static void lay_axes(Vote *vote, int rank, const cr_vote_axis *given) {
    const cr_call *call = vote->call;
    VoteAxis *axes = vote->axes;
    int last = 0, row = 0;
    axes[0] = axes[1] = (VoteAxis){.step = 1, .cell = 1, .count = 1};
    for (int a = 0; a < rank; a++)
        if (given[a].source > 1 || given[a].length > 1) {
            axes[++last] = lay_axis(given[a], call->input.strides[a], call->output.strides[a]);
            row = is_short(&axes[last]) ? row : last;
        }
    vote->row_axis = (int)max_int(last, 1);
    if (row) {
        const VoteAxis along = axes[row];
        memmove(&axes[row], &axes[row + 1], (last - row) * sizeof *axes);
        axes[last] = along;
    }
}

/* No output overlaps more cells than this, and the input has at least as many. */
static int64_t most_cells(const VoteAxis *axis) {
    return axis->step / axis->cell + min_int(axis->step % axis->cell, 2);
}

static void lay_tiles(Vote *vote) {
    const VoteAxis *along = &vote->axes[vote->row_axis];
    bool halves = true;
    vote->block_weight = vote->block_cells = vote->lines = 1;
    for (const VoteAxis *axis = vote->axes; axis <= along; axis++) {
        halves &= axis->cell == 1 && axis->step <= 2;
        vote->block_weight *= axis->step;
        vote->block_cells *= most_cells(axis);
        vote->lines *= axis < along ? axis->count : 1;
    }
    vote->even = halves && vote->block_cells > 1 && vote->block_cells <= MAX_EVEN_VOTERS;
    vote->strip_outputs = clamp_int(MAX_COLUMNS / most_cells(along), 1, along->count);
    vote->tile_lines = max_int(TILE_CELLS / vote->block_cells / vote->strip_outputs, 1);
    vote->tiles_per_strip = divide_up(vote->lines, vote->tile_lines);
    vote->tiles = vote->tiles_per_strip * divide_up(along->count, vote->strip_outputs);
}

void go_to_line(Teller *teller, int64_t line) {
    const Vote *vote = teller->vote;
    teller->from = (Address)vote->call->input.data;
    teller->to =
        (Address)vote->call->output.data + teller->strip.lo * vote->axes[vote->row_axis].out_stride;
    for (int a = vote->row_axis - 1; a > 0; line /= vote->axes[a--].count) {
        const VoteAxis *axis = &vote->axes[a];
        teller->covers[a] = cover_of(axis, line % axis->count);
        teller->position[a] = 0;
        teller->from += teller->covers[a].first * axis->in_stride;
        teller->to += line % axis->count * axis->out_stride;
    }
}

bool list_rows(Teller *teller) {
    const VoteAxis *axes = teller->vote->axes;
    const int last = teller->vote->row_axis - 1;
    for (teller->row_count = 0; teller->row_count < MAX_ROWS;) {
        Address row = teller->from;
        uint64_t weight = 1;
        bool carry = true;
        for (int a = last; a > 0; a--) {
            const int64_t i = teller->position[a];
            row += i * axes[a].in_stride;
            weight *= overlap(&teller->covers[a], axes[a].cell, i);
            if (carry)
                teller->position[a] = (carry = i + 1 == teller->covers[a].count) ? 0 : i + 1;
        }
        teller->rows[teller->row_count] = row;
        teller->row_weights[teller->row_count++] = weight;
        if (carry)
            return false;
    }
    return true;
}

bool carries_on(Teller *teller, int64_t cells) {
    Vote *vote = teller->vote;
    if ((teller->unpolled += cells) > CELLS_PER_LOOK) {
        teller->unpolled = 0;
        if (watch_fires(&teller->watch))
            vote->status = CR_INTERRUPTED;
    }
    return atomic_load_explicit(&vote->status, memory_order_relaxed) == CR_OK;
}

static void idle(void *context) {
    Vote *vote = context;
    if (vote->status == CR_OK && vote->call->interrupted && vote->call->interrupted())
        vote->status = CR_INTERRUPTED;
}

static void work(void *context, int index) {
    Vote *vote = context;
    Teller *teller = (Teller *)scratch_borrow(index, sizeof(Teller));
    if (!teller) {
        if (!index) /* The others may never come. */
            vote->status = CR_NO_MEMORY;
        return;
    }
    memset(teller, 0, offsetof(Teller, covers));
    teller->vote = vote;
    teller->watch.interrupted = index ? NULL : vote->call->interrupted;
    for (int64_t tile;
         carries_on(teller, TILE_CELLS) && (tile = vote->next_tile++) < vote->tiles;) {
        const int64_t start = tile / vote->tiles_per_strip * vote->strip_outputs;
        const int64_t line = tile % vote->tiles_per_strip * vote->tile_lines;
        teller->strip =
            (Span){start, min_int(start + vote->strip_outputs, vote->axes[vote->row_axis].count)};
        (vote->even ? halve_lines : tally_lines)(
            teller, (Span){line, min_int(line + vote->tile_lines, vote->lines)});
    }
    free(teller->tally.slots);
    scratch_return(index, (char *)teller);
}

cr_status cr_vote(const cr_tier *tier, cr_type type, int rank, const cr_vote_axis *axes,
                  const cr_call *call) {
    Vote vote = {.tier = tier, .call = call, .type = type};
    vote.flip = is_signed(type) ? top_bit(type_bytes(type)) : 0;
    lay_axes(&vote, rank, axes);
    lay_tiles(&vote);
    pool_run((int)clamp_int(call->threads, 1, min_int(vote.tiles, CR_MAX_THREADS)), work, idle,
             &vote);
    return vote.status;
}
