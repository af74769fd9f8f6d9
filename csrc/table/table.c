/* From stages to one table: their product, each with its own border, and its transpose. */
#include "table.h"

/* The rows of a stage before its border. Explicit taps are read in place: a wide blur of a long
 * axis would not fit in memory as a table. */
typedef struct {
    const cr_stage *stage;
    Table sampled;
} Factor;

static Row factor_row(const Factor *factor, int64_t output) {
    const cr_stage *stage = factor->stage;
    if (!stage->weights)
        return factor->sampled.rows[output];
    const int64_t start =
        stage->starts ? stage->starts[output] : stage->first + stage->stride * output;
    return (Row){start, stage->taps, (double *)stage->weights + output * stage->weights_pitch, 0};
}

/* The factor's row for an index that a wrapped row may have left outside. */
static Row periodic_row(const Factor *factor, int64_t index) {
    const cr_stage *stage = factor->stage;
    if (index >= 0 && index < stage->length)
        return factor_row(factor, index);
    const int64_t output = modulo(index, stage->length);
    Row row = factor_row(factor, output);
    if (stage->border == CR_WRAP)
        row.start += (index - output) / stage->length * stage->source;
    return row;
}

/* Replaces a row over the factor's outputs by the same sum over its inputs. */
static cr_status multiply(Arena *arena, Row *row, const Factor *factor) {
    Span span = {INT64_MAX, INT64_MIN};
    for (int64_t j = 0; j < row->count; j++) {
        const Row term = periodic_row(factor, row->start + j);
        span = (Span){min_int(span.lo, term.start), max_int(span.hi, term.start + term.count)};
    }
    if (span_length(span) > CR_MAX_WEIGHTS)
        return CR_TOO_LARGE;
    Row product = {span.lo, span_length(span), NULL, row->bias};
    TAKE(arena, product.weights, product.count);
    memset(product.weights, 0, product.count * sizeof(double));
    for (int64_t j = 0; j < row->count; j++) {
        const Row term = periodic_row(factor, row->start + j);
        double weight = row->weights[j];
        if (factor->stage->border == CR_RENORMALIZE)
            weight *= row_rescaling(&term, factor->stage->source);
        double *restrict sums = product.weights + (term.start - span.lo);
        for (int64_t k = 0; k < term.count; k++)
            sums[k] += weight * term.weights[k];
    }
    *row = product;
    /* Each term is renormalised already, so what lies outside is simply dropped. */
    const bool drops = factor->stage->border == CR_RENORMALIZE;
    TRY(row_fold(arena, row, factor->stage->source, drops ? CR_CONSTANT : factor->stage->border));
    if (drops)
        row->bias = product.bias;
    return CR_OK;
}

INLINE void trim_zeros(Row *row) {
    while (row->count > 1 && row->weights[row->count - 1] == 0)
        row->count--;
    while (row->count > 1 && row->weights[0] == 0)
        row->weights++, row->start++, row->count--;
}

INLINE void tidy(Row *row) {
    trim_zeros(row);
    /* Weights that were folded onto one sample sum to 1 only up to rounding. */
    if (row->count == 1 && fabs(row->weights[0] - 1) < 1e-14)
        row->weights[0] = 1;
}

/* Each tail's weight goes to the last tap kept, so the sum stays. */
static void trim_tails(Row *row, double negligible) {
    for (double lost = 0; row->count > 1 && (lost += fabs(row->weights[0])) <= negligible;) {
        row->weights[1] += row->weights[0];
        row->weights++, row->start++, row->count--;
    }
    for (double lost = 0;
         row->count > 1 && (lost += fabs(row->weights[row->count - 1])) <= negligible;) {
        row->count--;
        row->weights[row->count - 1] += row->weights[row->count];
    }
}

static cr_status own_weights(Arena *arena, Row *row) {
    const double *shared = row->weights;
    TAKE(arena, row->weights, row->count);
    memcpy(row->weights, shared, row->count * sizeof *shared);
    return CR_OK;
}

static cr_status build_row(Arena *arena, const Factor *factors, int count, int64_t output,
                           double negligible, Row *row) {
    const cr_stage *last = factors[count - 1].stage;
    *row = factor_row(&factors[count - 1], output);
    trim_zeros(row);
    if (last->weights)
        TRY(own_weights(arena, row));
    if (row->start < 0 || row->start + row->count > last->source)
        TRY(row_fold(arena, row, last->source, last->border));
    for (int i = count - 2; i >= 0; i--)
        TRY(multiply(arena, row, &factors[i]));
    if (count > 1)
        trim_tails(row, negligible);
    tidy(row);
    return CR_OK;
}

cr_status table_build(Arena *arena, const cr_axis *axis, double negligible, Table *table) {
    const int count = axis->stage_count;
    const int64_t length = axis->stages[count - 1].length;
    int64_t explicit_taps = 1;
    Factor *factors;
    TAKE(arena, factors, count);
    for (int i = 0; i < count; i++) {
        factors[i] = (Factor){.stage = &axis->stages[i]};
        explicit_taps += axis->stages[i].taps;
        if (axis->stages[i].length > CR_MAX_WEIGHTS || explicit_taps > CR_MAX_WEIGHTS / length)
            return CR_TOO_LARGE;
        if (!axis->stages[i].weights)
            TRY(table_sample(arena, &axis->stages[i], &factors[i].sampled));
    }
    *table = (Table){axis->stages[0].source, length, factors[count - 1].sampled.rows};
    if (!table->rows)
        TAKE(arena, table->rows, length);
    const bool sampled_only = count == 1 && !axis->stages->weights;
    for (Row *row = table->rows; row < table->rows + length; row++) {
        if (sampled_only && row->start >= 0 && row->start + row->count <= table->source)
            tidy(row);
        else
            TRY(build_row(arena, factors, count, row - table->rows, negligible, row));
    }
    return CR_OK;
}

/* Where a weight goes in the transpose. An input one period on is read by an output one period
 * back, which keeps wrapped rows in one piece. */
static Span transposed_cell(const Table *table, int64_t output, int64_t input) {
    const int64_t row = input >= 0 && input < table->source ? input : modulo(input, table->source);
    return (Span){row,
                  row == input ? output : output - (input - row) / table->source * table->length};
}

cr_status table_transpose(Arena *arena, Table *table) {
    Table result = {table->length, table->source, NULL};
    if (result.length > CR_MAX_WEIGHTS)
        return CR_TOO_LARGE;
    TAKE(arena, result.rows, result.length);
    memset(result.rows, 0, result.length * sizeof(Row));

    for (int filling = 0; filling < 2; filling++) {
        for (int64_t o = 0; o < table->length; o++)
            for (int64_t k = 0; k < table->rows[o].count; k++) {
                const double weight = table->rows[o].weights[k];
                const Span cell = transposed_cell(table, o, table->rows[o].start + k);
                Row *row = &result.rows[cell.lo];
                if (weight && filling) {
                    row->weights[cell.hi - row->start] += weight;
                } else if (weight) {
                    const int64_t stop =
                        row->count ? max_int(row->start + row->count, cell.hi + 1) : cell.hi + 1;
                    row->start = row->count ? min_int(row->start, cell.hi) : cell.hi;
                    row->count = stop - row->start;
                }
            }
        for (int64_t j = 0; !filling && j < result.length; j++) {
            Row *row = &result.rows[j];
            if (!row->count) /* Nothing read this input. It stays near its neighbour. */
                *row = (Row){j ? row[-1].start : 0, 1, NULL, 0};
            TAKE(arena, row->weights, row->count);
            memset(row->weights, 0, row->count * sizeof(double));
        }
    }
    *table = result;
    return CR_OK;
}

cr_status cr_axis_matrix(const cr_axis *axis, double *matrix) {
    Arena arena = {0};
    Table table;
    const cr_status status = table_build(&arena, axis, 0, &table);
    for (int64_t o = 0; status == CR_OK && o < table.length; o++)
        for (int64_t k = 0; k < table.rows[o].count; k++)
            matrix[o * table.source + modulo(table.rows[o].start + k, table.source)] +=
                table.rows[o].weights[k];
    arena_free(&arena);
    return status;
}
