/* The kernels of a majority vote among labels. They touch only the ids that a job names. */
#ifndef CR_VOTE_H
#define CR_VOTE_H

#include "../base.h"

enum { MAX_EVEN_VOTERS = 8 };

/* Votes among 2, 4 or 8 ids of equal weight: one or two neighbours from each of some rows. All
 * rows are dense, and in this machine's byte order. */
typedef struct {
    Address from[MAX_EVEN_VOTERS], to;
    int rows, columns; /* of one output's block */
    int64_t count;     /* outputs in a line: at least a vector */
    int64_t lines;
    ptrdiff_t from_step, to_step; /* between lines */
    ptrdiff_t ahead;              /* how far to prefetch */
} EvenVoteJob;

enum {
    MIXED = 1,   /* the rows disagree in this column */
    CHANGED = 2, /* the first row has another id here than in the column before */
};

/* Gives each column of some rows its marks, which show the blocks that need no vote. */
typedef struct {
    const Address *from;
    int rows;
    ptrdiff_t offset, step; /* of the first column, and between columns */
    int64_t count;
    uint8_t *marks;
} MarkJob;

typedef struct {
    void (*vote_evenly)(cr_type type, const EvenVoteJob *job);
    void (*mark)(int id_bytes, const MarkJob *job);
} Voters;

/* An id is carried as its bits, with zeros above them. */
INLINE uint64_t read_id(int bytes, const char *from) {
    if (bytes == 1)
        return *(const uint8_t *)from;
    if (bytes == 2)
        return *(uint16_t *)memcpy(&(uint16_t){0}, from, 2);
    if (bytes == 4)
        return *(uint32_t *)memcpy(&(uint32_t){0}, from, 4);
    return *(uint64_t *)memcpy(&(uint64_t){0}, from, 8);
}

INLINE void write_id(int bytes, char *to, uint64_t id) {
    if (bytes == 1)
        memcpy(to, &(uint8_t){(uint8_t)id}, 1);
    else if (bytes == 2)
        memcpy(to, &(uint16_t){(uint16_t)id}, 2);
    else if (bytes == 4)
        memcpy(to, &(uint32_t){(uint32_t)id}, 4);
    else
        memcpy(to, &id, 8);
}

INLINE uint64_t top_bit(int bytes) { return (uint64_t)1 << (8 * bytes - 1); }

/* Calls an always-inline function with the width of an id as a constant first argument. */
#define FOR_WIDTH(bytes, function, ...)                                                            \
    ((bytes) == 1   ? function(1, __VA_ARGS__)                                                     \
     : (bytes) == 2 ? function(2, __VA_ARGS__)                                                     \
     : (bytes) == 4 ? function(4, __VA_ARGS__)                                                     \
                    : function(8, __VA_ARGS__))

#endif
