#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

/* What lies between and around the items. As any float it is NaN, which shows if it is used. */
enum { FILLER = 0xff };

/* Wide enough that a stray row lands in it too. */
static size_t guard_bytes(void) { return 256 * (size_t)sysconf(_SC_PAGESIZE); }

/* Mostly C order; else with axes swapped, reversed or spread out, even by odd numbers of bytes. */
static void draw_strides(Guarded *array, uint64_t *state) {
    const bool plain = !one_in(state, 3);
    int order[MAX_AXES];
    for (int a = 0; a < array->rank; a++) {
        const int other = !plain && one_in(state, 3) ? (int)between(state, 0, a) : a;
        order[a] = a;
        order[a] = order[other], order[other] = a;
    }
    ptrdiff_t span = (ptrdiff_t)array->item_bytes;
    for (int i = array->rank - 1; i >= 0; i--) {
        if (!plain && one_in(state, 3))
            span += between(state, 1, 3) * (one_in(state, 3) ? 1 : (ptrdiff_t)array->item_bytes);
        array->strides[order[i]] = !plain && one_in(state, 4) ? -span : span;
        span *= array->shape[order[i]];
    }
}

Guarded guarded_array(int rank, const int64_t *shape, size_t item_bytes, bool may_swap,
                      Placement placement, uint64_t *state) {
    Guarded array = {.rank = rank, .shape = shape, .item_bytes = item_bytes};
    array.swapped = may_swap && item_bytes > 1 && one_in(state, 8);
    draw_strides(&array, state);

    size_t bytes = item_bytes, before_first = 0;
    for (int a = 0; a < rank; a++) {
        const size_t reach = (size_t)(labs(array.strides[a]) * (shape[a] - 1));
        bytes += reach;
        before_first += array.strides[a] < 0 ? reach : 0;
    }
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    array.pages_bytes = (bytes + page - 1) / page * page;
    char *mapped = mmap(NULL, array.pages_bytes + 2 * guard_bytes(), PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED ||
        mprotect(mapped + guard_bytes(), array.pages_bytes, PROT_READ | PROT_WRITE)) {
        perror("guarded_array");
        exit(2);
    }
    array.pages = memset(mapped + guard_bytes(), FILLER, array.pages_bytes);
    array.data = array.pages + before_first + (placement == AT_END ? array.pages_bytes - bytes : 0);
    return array;
}

/* Exchanges the array's items with those of a C-ordered buffer. */
static void exchange(const Guarded *array, char *items) {
    const size_t bytes = array->item_bytes;
    int64_t index[MAX_AXES] = {0};
    ptrdiff_t offset = 0;
    for (int a = 0; a >= 0;) {
        for (size_t k = 0; k < bytes; k++, items++) {
            char *byte = array->data + offset + (array->swapped ? bytes - 1 - k : k);
            const char held = *byte;
            *byte = *items, *items = held;
        }
        for (a = array->rank - 1; a >= 0; a--) {
            offset += array->strides[a];
            if (++index[a] < array->shape[a])
                break;
            offset -= array->strides[a] * index[a], index[a] = 0;
        }
    }
}

static size_t packed_bytes(const Guarded *array) {
    size_t bytes = array->item_bytes;
    for (int a = 0; a < array->rank; a++)
        bytes *= (size_t)array->shape[a];
    return bytes;
}

void fill_and_protect(const Guarded *array, const char *items) {
    char *copy = memcpy(malloc(packed_bytes(array)), items, packed_bytes(array));
    exchange(array, copy);
    free(copy);
    mprotect(array->pages, array->pages_bytes, PROT_READ);
}

bool drain(const Guarded *array, char *items) {
    exchange(array, memset(items, FILLER, packed_bytes(array)));
    return (unsigned char)array->pages[0] == FILLER &&
           !memcmp(array->pages, array->pages + 1, array->pages_bytes - 1);
}

void print_layout(const char *name, const Guarded *array) {
    printf("  %s at %p%s, strides", name, (void *)array->data, array->swapped ? ", swapped" : "");
    for (int a = 0; a < array->rank; a++)
        printf(" %td", array->strides[a]);
    printf("\n");
}

void free_guarded(const Guarded *array) {
    munmap(array->pages - guard_bytes(), array->pages_bytes + 2 * guard_bytes());
}
