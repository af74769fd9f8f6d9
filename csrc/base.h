/* What every part of the library shares: sample types and small arithmetic. */
#ifndef CR_BASE_H
#define CR_BASE_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "include/cyresample.h"

/* Variants of a kernel are calls to such functions with constant arguments. */
#define INLINE static inline __attribute__((always_inline))
#if defined(CR_ROLLED) /* for sanitizers, whose checks would take ages to compile if unrolled */
#define UNROLLED
#elif defined(__clang__) /* Given a count, it would unroll before it knows the arguments. */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const cr_status status_ = (call);                                                          \
        if (status_ != CR_OK)                                                                      \
            return status_;                                                                        \
    } while (0)

/* Where index 0 would lie. A buffer seldom holds index 0, so this is not a pointer. */
typedef uintptr_t Address;

typedef struct {
    int64_t lo, hi; /* half-open */
} Span;

INLINE char *at(Address base, int64_t bytes) { return (char *)(base + (Address)bytes); }
INLINE int64_t span_length(Span span) { return span.hi - span.lo; }

INLINE int64_t min_int(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max_int(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t clamp_int(int64_t x, int64_t lo, int64_t hi) { return min_int(max_int(x, lo), hi); }
INLINE double min_real(double a, double b) { return a < b ? a : b; }
INLINE double max_real(double a, double b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t x, int64_t unit) { return (x + unit - 1) / unit; }
INLINE int64_t round_up(int64_t x, int64_t unit) { return divide_up(x, unit) * unit; }
INLINE int64_t modulo(int64_t x, int64_t period) { return (x % period + period) % period; }

/* rint() for |x| < 2^51 that needs neither a call nor SSE4.1. */
INLINE double nearest_even(double x) { return x + 0x1.8p52 - 0x1.8p52; }

INLINE bool is_byte(cr_type type) { return type == CR_U8 || type == CR_I8; }
INLINE bool is_integer(cr_type type) { return type <= CR_I64; }
INLINE bool is_signed(cr_type type) { return type % 2; } /* of an integer type */

INLINE int type_bytes(cr_type type) {
    return is_integer(type) ? 1 << type / 2 : type == CR_F64 ? 8 : type == CR_F32 ? 4 : 2;
}

/* The limits of an integer that has `bits` bits. */
INLINE double lowest(cr_type type, int bits) { return is_signed(type) ? -ldexp(1, bits - 1) : 0; }
INLINE double highest(cr_type type, int bits) { return ldexp(1, bits - is_signed(type)) - 1; }

#endif
