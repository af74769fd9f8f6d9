/* Copying rows between layouts. */
#ifndef CR_COPY_H
#define CR_COPY_H

#include "view.h"

/* Where the samples of a row lie, from the row's address. */
typedef struct {
    ptrdiff_t step; /* between pixels */
    const int64_t *map;
    bool in_runs;
    bool packed; /* each pixel's samples follow each other */
    bool dense;  /* and so do the pixels */
    int channels;
    size_t item_bytes;
    ptrdiff_t offsets[MAX_PIXEL]; /* of each sample within a pixel */
} Layout;

void layout_of(const cr_plan *plan, const Span *region, const View *view, Layout *layout);

/* Copies `count` pixels, from pixel `from_pixel` of one row to `to_pixel` of another. A NULL
 * layout stands for a dense row; only the source may have a map. */
void copy_pixels(Address to, const Layout *to_layout, int64_t to_pixel, Address from,
                 const Layout *from_layout, int64_t from_pixel, int64_t count);

#endif
