/* Copying rows between a layout and dense pixels. */
#ifndef CR_COPY_H
#define CR_COPY_H

#include "view.h"

/* Where the samples of a row lie, from the row's address. */
typedef struct {
    const cr_tier *tier;
    ptrdiff_t step;                     /* between pixels */
    const int64_t *map, *run_ends;      /* see Axis */
    bool packed;                        /* each pixel's samples follow each other */
    bool dense;                         /* and so do the pixels */
    bool planar;                        /* each channel's samples do, and a kernel can weave them */
    const double *gains, *gain_offsets; /* see Planes */
    int channels, together; /* samples in a pixel, and how many at a time follow each other */
    size_t item_bytes;
    ptrdiff_t offsets[MAX_PIXEL]; /* of each sample within a pixel */

    /* Pixels that lie close together are shuffled, this many to a window, or else it is 0. */
    int shuffled;
    Span hull; /* the bytes of one of the pixels that it reads, from that pixel's address */
    ptrdiff_t read_step;
    Shuffle shuffle;
} Layout;

/* The bytes that a pixel's samples span. */
Span hull_of(const ptrdiff_t *offsets, int channels, int64_t item_bytes);
void layout_of(const cr_plan *plan, const Span *region, const View *view, bool is_target,
               Layout *layout);

/* These copy `count` pixels of a row, from its pixel `first` on. Only a source may have a map. */
void read_pixels(const Layout *source, Address row, int64_t first, int64_t count, char *to);
void write_pixels(const Layout *target, Address row, int64_t first, int64_t count,
                  const char *from);

/* Rows of a tile are too short for the processor to foresee. This walks a little ahead of another
 * walk, and prefetches the rows of one of its views, if that is not in the cache. */
typedef struct {
    bool more;
    int side;
    const Layout *layout;
    Span bytes;
    Walk walk;
} Foresight;

void foresee(Foresight *sight, const Layout *layout, const Walk *walk, int side, Span pixels);
void prefetch_row(Foresight *sight);

/* For items too large for a buffer. */
void copy_pixel(const Layout *source, Address from, const Layout *target, Address to,
                int64_t pixel);

#endif
