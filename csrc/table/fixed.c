/* Between passes a sample is an int16: its distance from the midpoint of the 8-bit range, with up
 * to 7 fraction bits. The bit to spare holds the overshoot, so nothing is clamped until the end. */
#include "fixed.h"

#define MAX_ERROR 0.45      /* before the last rounding, whatever the input */
#define MAX_DEVIATION 0.016 /* its standard deviation on noise: six of these are below 0.1 */
#define MAX_ROUNDING 0.1    /* what all ROUNDED passes may lose if every product errs alike */
#define NOISE_VARIANCE (256.0 * 256 / 12)

enum { MIDPOINT = 128, MAX_FRACTION_BITS = 7, MAX_WEIGHT_BITS = 22, MIN_ROUNDED_BITS = 14 };

/* What is known of the samples on their way through the passes. */
typedef struct {
    double midpoint; /* the true value that is stored as 0 */
    double amplitude, error, variance;
    int bits; /* of fraction; -1 for bytes */
} Signal;

/* The largest, over a table's rows, of: */
typedef struct {
    double weight, gain, power; /* one |w|, the sum of |w|, the sum of w^2 */
    double amplitude;           /* the distance of a result from its midpoint */
    int64_t taps;
} Extremes;

static Extremes measure(const Table *table, const Signal *in, double midpoint) {
    Extremes most = {0};
    for (const Row *row = table->rows; row < table->rows + table->length; row++) {
        double sum = 0, gain = 0, power = 0, largest = 0;
        for (int64_t k = 0; k < row->count; k++) {
            const double w = row->weights[k];
            sum += w, gain += fabs(w), power += w * w, largest = max_real(largest, fabs(w));
        }
        const double drift = fabs(sum * in->midpoint + row->bias - midpoint);
        most = (Extremes){
            max_real(most.weight, largest), max_real(most.gain, gain), max_real(most.power, power),
            max_real(most.amplitude, gain * in->amplitude + drift), max_int(most.taps, row->count)};
    }
    return most;
}

/* The most fraction bits, up to `most`, with which x stays within `limit`. */
static int bits_within(double x, double limit, int most) {
    while (most >= 0 && !(x * (double)((int64_t)1 << most) <= limit))
        most--;
    return most;
}

static int64_t widest_row(const Table *table) {
    int64_t widest = 0;
    for (int64_t o = 0; o < table->length; o++)
        widest = max_int(widest, table->rows[o].count);
    return widest;
}

typedef struct {
    int weight_bits, sum_bits;
    double zero;     /* the true value of an input sample of 0, as the kernel loads it */
    double midpoint; /* of the input; errors in the weights grow with the distance from it */
    double shift;    /* what the bias gains, in true units */
} Scaling;

/* Rounds running sums, so that a row's total is exact and a flat field stays flat. Returns bounds
 * on the sum of |error| and of error^2 in a row. */
static cr_status quantise(Arena *arena, Table *table, Scaling s, double errors[2]) {
    const double unit = ldexp(1, s.weight_bits), grain = 1 / unit, sum_unit = ldexp(1, s.sum_bits);
    const Row *real = table->rows;
    double worst = 0, worst_square = 0, *weights;
    int64_t total = 0;
    for (int64_t o = 0; o < table->length; o++)
        total += real[o].count;
    TAKE(arena, table->rows, table->length);
    TAKE(arena, weights, total);

    for (int64_t o = 0; o < table->length; weights += real[o++].count) {
        const Row row = real[o];
        double sum = 0, rounded = 0, square = 0;
        for (int64_t k = 0; k < row.count; k++) {
            const double w = row.weights[k] * unit, next = nearest_even(sum += w);
            const double whole = next - rounded;
            weights[k] = whole, rounded = next, square += (whole - w) * (whole - w);
        }
        const double bias =
            row.bias + s.shift + (s.zero * rounded + s.midpoint * (sum - rounded)) * grain;
        table->rows[o] = (Row){row.start, row.count, weights, nearest_even(bias * sum_unit)};
        worst = max_real(worst, square * (double)row.count);
        worst_square = max_real(worst_square, square);
    }
    errors[0] = sqrt(worst) * grain, errors[1] = worst_square * grain * grain;
    return CR_OK;
}

/* `next_taps` is 0 if the pass stores bytes, and `allowance` what ROUNDED may lose in it. */
static cr_status convert_pass(Arena *arena, FixedPass *pass, int64_t next_taps, double allowance,
                              double midpoint, Signal *signal) {
    const Extremes most = measure(&pass->table, signal, midpoint);
    const bool from_bytes = signal->bits < 0;
    const double amplitude = most.amplitude + 1;
    /* A wide pass needs fine weights more than it needs fine samples, and they share 31 bits. */
    const int room =
        bits_within(amplitude, INT16_MAX, MAX_FRACTION_BITS - (next_taps > 64) - (next_taps > 192));
    const int weight_room = bits_within(most.weight, MAX_PAIRED_WEIGHT - 1, MAX_WEIGHT_BITS);

    const int loaded_bits = from_bytes ? 8 : signal->bits;
    const int rounded_bits = (int)min_int(room, weight_room + loaded_bits - 15);
    const bool rounds = pass->may_round && rounded_bits + 15 - loaded_bits >= MIN_ROUNDED_BITS &&
                        ldexp((double)most.taps, -rounded_bits - 1) <= allowance;
    Scaling s = {rounded_bits + 15 - loaded_bits, rounded_bits, signal->midpoint, signal->midpoint,
                 -midpoint};
    if (!rounds) {
        const int sample_bits = from_bytes ? 0 : signal->bits;
        s.weight_bits =
            (int)min_int(weight_room, bits_within(amplitude, INT32_MAX, 31) - sample_bits);
        s.sum_bits = s.weight_bits + sample_bits;
        s.zero -= from_bytes ? MIDPOINT : 0;
    }
    const int bits = !next_taps ? 0 : rounds ? rounded_bits : room;
    if (room < 0 || s.weight_bits < 0 || s.sum_bits < bits) {
        signal->error = INFINITY;
        return CR_OK;
    }
    pass->arithmetic = rounds ? ROUNDED : PAIRED;
    pass->shift = s.sum_bits - bits;
    s.shift += pass->shift ? ldexp(0.5, -bits) : 0;

    double errors[2];
    TRY(quantise(arena, &pass->table, s, errors));
    /* Values are rounded to `grain`: each product and the bias, or the sum unless it is the last.
     */
    const double grain = ldexp(1, rounds || !next_taps ? -s.sum_bits : -bits);
    const double roundings = rounds ? (double)most.taps + 1 : 1;
    *signal = (Signal){
        .midpoint = midpoint,
        .amplitude = most.amplitude,
        .error =
            signal->error * most.gain + errors[0] * (signal->amplitude + 1) + roundings * grain / 2,
        .variance = signal->variance * most.power + errors[1] * NOISE_VARIANCE +
                    roundings * grain * grain / 12,
        .bits = bits,
    };
    return CR_OK;
}

/* The offset that a channel has about the two midpoints, with a half for rounding. */
static double centred_offset(const Requantisation *r, int64_t channel, double from, double to) {
    return r->gains[channel] * from + r->offsets[channel] - to + 0.5;
}

/* Returns the shift, and adds what requantising loses to the signal. */
static int plan_requantising(const Requantisation *r, double midpoint, Signal *signal) {
    double gain = 0, offset = 0;
    for (int64_t c = 0; c < r->channels; c++) {
        gain = max_real(gain, fabs(r->gains[c]));
        offset = max_real(offset, fabs(centred_offset(r, c, signal->midpoint, midpoint)));
    }
    const int shift = (int)min_int(bits_within(offset, INT16_MAX, MAX_FRACTION_BITS),
                                   bits_within(ldexp(gain, 15 - signal->bits), INT16_MAX, 15));
    const double grain = ldexp(1, -shift), gain_grain = ldexp(1, signal->bits - 15 - shift);
    signal->error = signal->error * gain + grain + (signal->amplitude + 1) * gain_grain / 2;
    signal->variance = signal->variance * gain * gain + grain * grain / 6;
    return shift;
}

cr_status fixed_point(Arena *arena, FixedPass *passes, int count, cr_type from, cr_type to,
                      Requantisation *after, bool *fits) {
    const double in_midpoint = is_signed(from) ? 0 : MIDPOINT,
                 out_midpoint = is_signed(to) ? 0 : MIDPOINT;
    FixedPass trial[CR_MAX_RANK];
    Signal signal;
    *fits = false;
    for (int exact = 0; exact < 2 && !*fits; exact++) {
        memcpy(trial, passes, count * sizeof *passes);
        signal = (Signal){in_midpoint, MIDPOINT, 0, 0, -1};
        for (int i = 0; i < count && signal.error <= MAX_ERROR; i++) {
            const int64_t next_taps = i < count - 1 ? widest_row(&trial[i + 1].table) : !!after;
            TRY(convert_pass(arena, &trial[i], next_taps,
                             exact ? 0 : MAX_ROUNDING / max_int(count, 2),
                             next_taps ? in_midpoint : out_midpoint, &signal));
        }
        if (after && signal.error <= MAX_ERROR)
            after->shift = plan_requantising(after, out_midpoint, &signal);
        *fits = signal.error <= MAX_ERROR && signal.variance <= MAX_DEVIATION * MAX_DEVIATION;
    }
    if (*fits)
        memcpy(passes, trial, count * sizeof *passes);
    for (int64_t c = 0; *fits && after && c < after->channels; c++) {
        after->offsets[c] =
            nearest_even(ldexp(centred_offset(after, c, in_midpoint, out_midpoint), after->shift));
        after->gains[c] = nearest_even(ldexp(after->gains[c], 15 + after->shift - signal.bits));
    }
    return CR_OK;
}

static double largest_weight(const Row *rows, int64_t count) {
    double largest = 0;
    for (const Row *row = rows; row < rows + count; row++)
        for (int64_t k = 0; k < row->count; k++)
            largest = max_real(largest, fabs(row->weights[k]));
    return largest;
}

static int int16_bits(double largest) {
    return bits_within(largest, nextafter(INT16_MAX + 0.5, 0), MAX_WEIGHT_BITS);
}

cr_status stepwise_fixed_point(FixedPass *pass, cr_stepwise rule) {
    const Table *table = &pass->table;
    const double largest = largest_weight(table->rows, table->length);
    if (!(largest <= 1.99))
        return CR_BAD_WEIGHTS;
    /* Rows with fewer bits than the pass are scaled up, which changes no result. */
    const int shift = rule == CR_STEPS_AXIS ? int16_bits(largest) : MAX_WEIGHT_BITS;
    for (Row *row = table->rows; row < table->rows + table->length; row++) {
        const int bits = rule == CR_STEPS_OUTPUT ? int16_bits(largest_weight(row, 1)) : shift;
        const double unit = (double)(1 << bits), rest = (double)(1 << (shift - bits));
        for (int64_t k = 0; k < row->count; k++)
            row->weights[k] =
                (double)(int64_t)(row->weights[k] * unit + copysign(0.5, row->weights[k])) * rest;
        row->bias = nearest_even((row->bias + 0.5 - MIDPOINT) * (double)(1 << shift));
    }
    pass->arithmetic = ldexp(largest, shift) <= MAX_PAIRED_WEIGHT ? PAIRED : PAIRED_WIDE;
    pass->shift = shift;
    return CR_OK;
}
