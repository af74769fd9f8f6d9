/* Resizing labels by a majority vote.
 *
 * One axis runs along the rows. A line is a row of the output, and the cells that an output
 * overlaps are its block: some columns of some rows. Overlaps are whole numbers. Along an axis
 * those of one output add up to at most the input's length, so no sum exceeds the input's size. */
#ifndef CR_LABELS_H
#define CR_LABELS_H

#include <stdatomic.h>

#include "../kernels/kernels.h"
#include "../system/system.h"

enum {
    MAX_COLUMNS = 4096, /* in a strip, unless it is a single output; and the most outputs */
    MAX_ROWS = 1024,    /* that are listed at a time */
};

/* Output o spans o * step to (o + 1) * step, and cell i spans i * cell to (i + 1) * cell. */
typedef struct {
    int64_t step, cell;
    int64_t start, count; /* the outputs that are wanted */
    int64_t origin;       /* the first cell that they overlap */
    ptrdiff_t in_stride, out_stride;
} VoteAxis;

/* The cells that one output overlaps along an axis. Those between the two ends lie wholly in it. */
typedef struct {
    int64_t first, count; /* counted from the origin */
    int64_t head, tail;   /* the overlaps of the two ends */
} Cover;

typedef struct {
    const cr_tier *tier;
    const cr_call *call;
    cr_type type;
    uint64_t flip; /* the bit that puts ids in the order of unsigned numbers */
    int row_axis;  /* the last of `axes`; at least 1 */
    VoteAxis axes[CR_MAX_RANK + 1];
    bool even;             /* whether the tier's vote_evenly can do it */
    uint64_t block_weight; /* the sum of one output's overlaps */
    int64_t block_cells;   /* at most */

    /* A tile is some consecutive lines of a strip, which is a range of outputs along the rows. */
    int64_t lines, tile_lines, strip_outputs, tiles_per_strip, tiles;
    atomic_int_fast64_t next_tile;
    _Atomic cr_status status;
} Vote;

typedef struct {
    uint64_t id, level;
} Slot;

/* Cells that follow each other in a block, and have one id. */
typedef struct {
    uint64_t id, weight;
} Run;

/* A hash table of the votes for one output. A slot's votes are its level above the floor, so
 * raising the floor empties the table. */
typedef struct {
    Slot *slots;
    int bits; /* there are 2^bits slots */
    uint64_t floor;
} Tally;

/* One thread's state. */
typedef struct {
    Vote *vote;
    Tally tally;
    Watch watch;
    int64_t unpolled; /* cells read since the last look at the clock */

    Span strip;
    int64_t covered;  /* the end of the strip that `columns` is for */
    Address from, to; /* of the line: the first row of its blocks, and its first output */
    Cover covers[CR_MAX_RANK];
    int64_t position[CR_MAX_RANK]; /* in the covers, of the next row to list */
    int row_count;
    Address rows[MAX_ROWS];
    uint64_t row_weights[MAX_ROWS];

    union {
        struct {
            Cover columns[MAX_COLUMNS]; /* of each output of the strip */
            uint8_t marks[MAX_COLUMNS + 8];
            Run runs[2 * MAX_COLUMNS];
        };
        char staged[MAX_EVEN_VOTERS + 1][MAX_COLUMNS * 8];
    };
} Teller;

/* To or from the other byte order, if asked. */
INLINE uint64_t in_order(int bytes, uint64_t id, bool swap) {
    return swap && bytes > 1 ? __builtin_bswap64(id) >> (64 - 8 * bytes) : id;
}

INLINE Cover cover_of(const VoteAxis *axis, int64_t index) {
    const int64_t step = axis->step, cell = axis->cell;
    if (cell == 1)
        return (Cover){index * step, step, 1, 1};
    const unsigned __int128 edge = (unsigned __int128)(axis->start + index) * (uint64_t)step;
    const int64_t first = (int64_t)(edge / (uint64_t)cell);
    const int64_t head = min_int((int64_t)((uint64_t)(first + 1) * cell - (uint64_t)edge), step);
    const int64_t rest = step - head;
    return rest ? (Cover){first - axis->origin, (rest - 1) / cell + 2, head, (rest - 1) % cell + 1}
                : (Cover){first - axis->origin, 1, head, head};
}

INLINE uint64_t overlap(const Cover *cover, int64_t cell, int64_t i) {
    return (uint64_t)(i == 0 ? cover->head : i == cover->count - 1 ? cover->tail : cell);
}

/* Moves to a line, and to the first row of its blocks. */
void go_to_line(Teller *teller, int64_t line);

/* Lists the next rows of the line's blocks. True if more remain; if not, it will start over. */
bool list_rows(Teller *teller);

/* Books some work. False once the vote has failed or been interrupted. */
bool carries_on(Teller *teller, int64_t cells);

/* The two ways to fill the strip in some lines. */
void halve_lines(Teller *teller, Span lines);
void tally_lines(Teller *teller, Span lines);

#endif
