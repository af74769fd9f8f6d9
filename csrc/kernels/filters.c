/* The built-in filters, as functions of a distance x and two parameters p. To add one, write its
 * function and name it in FILTERS. Scale does not matter, but a zero must be exactly zero: NaN
 * spreads through any other weight. Every tier gives the same bits. */
#include "tier.h"

#define PI 3.14159265358979323846

/* sin(pi x), exactly 0 at whole numbers. Unlike libm's it vectorises, and gives the same bits on
 * every system. */
INLINE double sin_pi(double x) {
    const double whole = nearest_even(x), odd = fabs(whole - 2 * nearest_even(whole / 2));
    const double angle = PI * (x - whole), square = angle * angle;
    double series = 1;
    UNROLLED for (int n = 21; n > 1; n -= 2) series = 1 - series * (square * (1.0 / (n * (n - 1))));
    return (1 - 2 * odd) * angle * series;
}

/* The offset makes it 1 at 0 without a branch, and is lost in rounding elsewhere. */
INLINE double sinc(double x) {
    const double away = fabs(x) + 0x1p-200;
    return sin_pi(away) / (PI * away);
}

INLINE double box(double x, const double *p) {
    (void)p;
    return x > -0.5 && x <= 0.5 ? 1 : 0;
}

INLINE double linear(double x, const double *p) {
    (void)p;
    return max_real(1 - fabs(x), 0);
}

/* The overlap of two cells as one slides past the other: a triangle cut off at height p[0]. */
INLINE double area(double x, const double *p) { return min_real(linear(x, p), p[0]); }

/* Mitchell and Netravali's family, with B and C in p. */
INLINE double cubic(double x, const double *p) {
    const double b = p[0], c = p[1], t = min_real(fabs(x), 2);
    const double near = ((12 - 9 * b - 6 * c) * t + (12 * b + 6 * c - 18)) * t * t + (6 - 2 * b);
    const double far = (2 - t) * (2 - t) * (b * (2 - t) + 6 * c * (1 - t));
    return t < 1 ? near : far;
}

INLINE double lanczos(double x, const double *p) {
    const double value = sinc(x) * sinc(x * (1 / p[0]));
    return fabs(x) < p[0] ? value : 0;
}

INLINE double hamming(double x, const double *p) {
    const double value = sinc(x) * (p[0] + p[1] * sin_pi(x + 0.5));
    return fabs(x) < 1 ? value : 0;
}

/* Of degree p[0]: a sum of truncated powers, taken from the nearer end so that little cancels. */
INLINE double bspline(double x, const double *p) {
    const int degree = (int)p[0];
    double sum = 0, binomial = 1, t = (degree + 1) / 2.0 - fabs(x);
    for (int k = 0; t > 0; k++, t--) {
        double power = binomial;
        for (int i = 0; i < degree; i++)
            power *= t;
        sum += power;
        binomial = -binomial * (degree + 1 - k) / (k + 1);
    }
    return sum;
}

#define FILTERS(X) X(box) X(linear) X(area) X(cubic) X(lanczos) X(hamming) X(bspline)

#define DEFINE_LOOP(name)                                                                          \
    static void name##_of_each(double *values, int64_t count, double width, const double *given) { \
        const double p[2] = {given[0], given[1]};                                                  \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = name(values[i] / width, p);                                                \
    }
#define RETURN_IF_NAMED(name)                                                                      \
    if (!strcmp(wanted, #name))                                                                    \
        return name##_of_each;

FILTERS(DEFINE_LOOP)

FilterKernel TIERED(find_filter)(const char *wanted) {
    FILTERS(RETURN_IF_NAMED)
    return NULL;
}
