/* The linker sends every request for memory or for a thread through here. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "harness.h"

enum { MAX_SITES = 256 };

static atomic_size_t allocated;
static atomic_bool refusing;
static void *_Atomic sites[MAX_SITES];
static atomic_int site_count;

size_t bytes_allocated(void) { return atomic_exchange(&allocated, 0); }

void refuse_at_new_site(bool forget_sites) {
    if (forget_sites)
        site_count = 0;
    refusing = true;
}

bool was_refused(void) { return !atomic_exchange(&refusing, false); }

static bool grants(void *site, size_t bytes) {
    /* Any stronger order would hide races from ThreadSanitizer. */
    atomic_fetch_add_explicit(&allocated, bytes, memory_order_relaxed);
    if (!atomic_load_explicit(&refusing, memory_order_relaxed))
        return true;
    for (int i = 0; i < site_count; i++)
        if (sites[i] == site)
            return true;
    if (site_count == MAX_SITES || !atomic_exchange(&refusing, false))
        return true;
    sites[site_count++] = site;
    return false;
}

#define WRAP(Result, name, parameters, arguments, bytes, refusal)                                  \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        return grants(__builtin_return_address(0), bytes) ? __real_##name arguments : refusal;     \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t n), (n), n, NULL)
WRAP(void *, calloc, (size_t count, size_t n), (count, n), count * n, NULL)
WRAP(int, posix_memalign, (void **p, size_t line, size_t n), (p, line, n), n, ENOMEM)
WRAP(void *, arena_take, (void *arena, int64_t count, size_t n), (arena, count, n), 0, NULL)
WRAP(int, pthread_create, (pthread_t *t, const pthread_attr_t *a, void *(*f)(void *), void *p),
     (t, a, f, p), 0, EAGAIN)
/* clang-format on */
