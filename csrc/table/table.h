/* The weights of one axis: a banded matrix with one row per output. */
#ifndef CR_TABLE_H
#define CR_TABLE_H

#include "../system/arena.h"

typedef struct {
    int64_t start, count; /* the inputs that it reads; at least one */
    double *weights;
    double bias; /* first the weight of the constant border; a plan makes it the term to add */
} Row;

/* Rows lie within the source, except that a wrapped row stays in one piece: its inputs are then
 * counted modulo the source. */
typedef struct {
    int64_t source, length;
    Row *rows;
} Table;

/* The product of an axis's stages. Where it has several, each row loses the tails that together
 * weigh less than `negligible`. */
cr_status table_build(Arena *arena, const cr_axis *axis, double negligible, Table *table);
cr_status table_transpose(Arena *arena, Table *table);

/* The rows of a sampled kernel, before any border. */
cr_status table_sample(Arena *arena, const cr_stage *stage, Table *table);

/* Applies a border to a row that may leave [0, source). The old weights are not written. */
cr_status row_fold(Arena *arena, Row *row, int64_t source, cr_border border);
/* What renormalising multiplies a row by. */
double row_rescaling(const Row *row, int64_t source);

#endif
