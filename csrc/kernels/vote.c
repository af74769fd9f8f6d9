/* Majority votes without branches. These are plain loops over outputs, which the compiler
 * vectorises for each tier. */
#include "arithmetic.h"

/* Before a short loop that is to become one vector's work, and not be unrolled first. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop unroll(disable)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

/* `a OP b ? yes : no` among signed ids. Every step has the ids' own width, and so will the lanes.
 */
#define SELECT_AS(type, a, OP, b, yes, no)                                                         \
    __extension__({                                                                                \
        const type a_ = (type)a, b_ = (type)b, yes_ = (type)yes, no_ = (type)no;                   \
        const type result_ = a_ OP b_ ? yes_ : no_;                                                \
        (int64_t)result_;                                                                          \
    })
#define SELECT(bytes, ...)                                                                         \
    (bytes == 1   ? SELECT_AS(int8_t, __VA_ARGS__)                                                 \
     : bytes == 2 ? SELECT_AS(int16_t, __VA_ARGS__)                                                \
     : bytes == 4 ? SELECT_AS(int32_t, __VA_ARGS__)                                                \
                  : SELECT_AS(int64_t, __VA_ARGS__))

INLINE void order(int bytes, int64_t *ids, int i, int j) {
    const int64_t a = ids[i], b = ids[j];
    ids[i] = SELECT(bytes, a, <, b, a, b);
    ids[j] = SELECT(bytes, a, <, b, b, a);
}

INLINE void sort_four(int bytes, int64_t *ids) {
    order(bytes, ids, 0, 1), order(bytes, ids, 2, 3);
    order(bytes, ids, 0, 2), order(bytes, ids, 1, 3);
    order(bytes, ids, 1, 2);
}

/* Batcher's network. */
INLINE void sort_eight(int bytes, int64_t *ids) {
    sort_four(bytes, ids), sort_four(bytes, ids + 4);
    order(bytes, ids, 0, 4), order(bytes, ids, 1, 5);
    order(bytes, ids, 2, 6), order(bytes, ids, 3, 7);
    order(bytes, ids, 2, 4), order(bytes, ids, 3, 5);
    order(bytes, ids, 1, 2), order(bytes, ids, 3, 4), order(bytes, ids, 5, 6);
}

/* The smallest of the sorted ids that occurs `times` times, if any does. */
INLINE int64_t first_run(int bytes, const int64_t *ids, int count, int times, int64_t otherwise) {
    UNROLLED for (int i = count - times; i >= 0; i--) {
        const int64_t first = ids[i], last = ids[i + times - 1];
        otherwise = SELECT(bytes, first, ==, last, first, otherwise);
    }
    return otherwise;
}

/* No id can beat one that has half the votes, so longer runs need no looking for. */
INLINE int64_t majority(int bytes, int64_t *ids, int count) {
    if (count == 2)
        return order(bytes, ids, 0, 1), ids[0];
    if (count == 4)
        return sort_four(bytes, ids), first_run(bytes, ids, 4, 2, ids[0]);
    sort_eight(bytes, ids);
    const int64_t twice = first_run(bytes, ids, 8, 2, ids[0]);
    return first_run(bytes, ids, 8, 4, first_run(bytes, ids, 8, 3, twice));
}

/* Whether the 64-bit ids that two vectors of outputs would vote on differ only in their low halves.
 */
INLINE bool share_high_half(int rows, int columns, const Address *from, int64_t offset) {
    const uint64_t first = read_id(8, at(from[0], offset));
    const int count = 2 * columns * VECTOR_BYTES / 8;
    uint64_t differences = 0;
    INDEPENDENT for (int i = 0; i < count; i++) {
        UNROLLED for (int r = 0; r < rows; r++) {
            differences |= first ^ read_id(8, at(from[r], offset + i * 8));
        }
    }
    return !(differences >> 32);
}

/* Votes on the `low` lowest bytes of each id, a vector of those. `flip` is the bit that makes their
 * order that of signed numbers. */
INLINE void vote_vector(int bytes, int low, int rows, int columns, uint64_t flip,
                        const Address *from, int64_t offset, char *restrict to) {
    const uint64_t mask = UINT64_MAX >> (64 - 8 * low);
    const uint64_t high = read_id(bytes, at(from[0], offset)) & ~mask;
    const int lanes = VECTOR_BYTES / low;
    INDEPENDENT for (int i = 0; i < lanes; i++) {
        int64_t ids[MAX_EVEN_VOTERS];
        UNROLLED for (int k = 0; k < rows * columns; k++) {
            const char *row = at(from[k / columns], offset);
            ids[k] = (int64_t)(read_id(bytes, row + (i * columns + k % columns) * bytes) ^ flip);
        }
        const uint64_t winner = (uint64_t)majority(low, ids, rows * columns) ^ flip;
        write_id(bytes, to + i * bytes, high | (winner & mask));
    }
}

/* The last vector of a line overlaps the one before. */
INLINE void vote_lines(int bytes, int rows, int columns, uint64_t flip, const EvenVoteJob *given) {
    const EvenVoteJob job = *given;
    const int64_t last = job.count * bytes - VECTOR_BYTES;
    for (int64_t line = 0; line < job.lines; line++)
        for (int64_t next = 0; next < last + VECTOR_BYTES; next += VECTOR_BYTES) {
            const int64_t start = min_int(next, last);
            const int64_t offset = line * job.from_step + start * columns;
            char *to = at(job.to, line * job.to_step + start);
            /* Only AVX-512 sorts 64-bit ids as fast as memory brings them. */
            const bool narrows = bytes == 8 && VECTOR_BYTES < 64;
            UNROLLED for (int r = 0; r < rows; r++)
                prefetch(job.from[r] + offset + job.ahead, (1 + narrows) * columns * VECTOR_BYTES);
            if (narrows && start + VECTOR_BYTES <= last &&
                share_high_half(rows, columns, job.from, offset)) {
                vote_vector(8, 4, rows, columns, top_bit(4), job.from, offset, to);
                next += VECTOR_BYTES;
            } else {
                vote_vector(bytes, bytes, rows, columns, flip, job.from, offset, to);
            }
        }
}

INLINE void vote_in_rows(int bytes, int columns, uint64_t flip, const EvenVoteJob *job) {
    switch (job->rows * columns) {
    case 2: vote_lines(bytes, 2 / columns, columns, flip, job); break;
    case 4: vote_lines(bytes, 4 / columns, columns, flip, job); break;
    default: vote_lines(bytes, 8 / columns, columns, flip, job);
    }
}

INLINE void vote_as(int bytes, bool is_signed_id, const EvenVoteJob *job) {
    const uint64_t flip = is_signed_id ? 0 : top_bit(bytes);
    job->columns == 2 ? vote_in_rows(bytes, 2, flip, job) : vote_in_rows(bytes, 1, flip, job);
}

static void vote_evenly(cr_type type, const EvenVoteJob *job) {
    FOR_WIDTH(type_bytes(type), vote_as, is_signed(type), job);
}

INLINE void mark_differences(int bytes, ptrdiff_t step, const char *a, const char *b, int64_t count,
                             uint8_t mark, uint8_t *restrict marks) {
    for (int64_t i = 0; i < count; i++)
        marks[i] |= read_id(bytes, a + i * step) != read_id(bytes, b + i * step) ? mark : 0;
}

INLINE void mark_rows(int bytes, ptrdiff_t step, const MarkJob *job) {
    const char *first = at(job->from[0], job->offset);
    memset(job->marks, 0, job->count);
    mark_differences(bytes, step, first, at((Address)first, step), job->count - 1, CHANGED,
                     job->marks + 1);
    for (int r = 1; r < job->rows; r++)
        mark_differences(bytes, step, first, at(job->from[r], job->offset), job->count, MIXED,
                         job->marks);
}

INLINE void mark_as(int bytes, const MarkJob *job) {
    job->step == bytes ? mark_rows(bytes, bytes, job) : mark_rows(bytes, job->step, job);
}

static void mark(int id_bytes, const MarkJob *job) { FOR_WIDTH(id_bytes, mark_as, job); }

const Voters TIERED(voters) = {vote_evenly, mark};
