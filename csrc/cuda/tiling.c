/* The size of the tiles of tile.cuh. Costs are in taps of one thread; they are estimates from the
 * kernels' loops, not measurements. */
#include "host.h"

enum {
    TAPS_PER_CELL = 4,  /* finding a window, finishing its sums and storing them */
    TAPS_PER_CHUNK = 2, /* staging one */
    TAPS_PER_TILE = 8,
    BUSY_BLOCKS = 3, /* per multiprocessor; fewer leave it idle, and take no less time */
};

typedef struct {
    int64_t shared_bytes;
    double cost;
} Estimate;

/* At most how many inputs some outputs read, or else more than shared memory holds. */
static int64_t inputs_within(const cr_plan *plan, int pass, int64_t outputs) {
    const int64_t extent = plan->axes[plan->passes[pass].axis].extent;
    return min_int(min_int(reach(&plan->passes[pass], outputs), extent), MAX_SHARED_BYTES + 1);
}

static double cells_cost(int64_t rows, int64_t columns, double taps) {
    return (double)divide_up(rows * columns, THREADS) * taps;
}

static Estimate estimate(const cr_cuda_plan *packed, bool down_first, int64_t channels,
                         int64_t height, int64_t width) {
    const cr_plan *plan = packed->plan;
    const int64_t pack_bytes = LANES * (packed->sum == CR_I32 ? 2 : type_bytes(packed->sum));
    const int64_t inputs = inputs_within(plan, down_first, width) * channels;
    const double first = packed->passes[0].taps + TAPS_PER_CELL,
                 second = packed->passes[1].taps + TAPS_PER_CELL;
    if (down_first) {
        const int64_t packs = divide_up(inputs + LANES - 1, LANES);
        return (Estimate){height * packs * pack_bytes,
                          cells_cost(height, packs, first) +
                              cells_cost(divide_up(height, LANES), width * channels, second)};
    }
    const int64_t rows = inputs_within(plan, 1, height), packs = divide_up(width * channels, LANES);
    const int64_t chunks = divide_up(inputs * (int64_t)plan->item_bytes + CHUNK - 1, CHUNK);
    return (Estimate){rows * (chunks * CHUNK + packs * pack_bytes),
                      cells_cost(rows, chunks, TAPS_PER_CHUNK) +
                          cells_cost(divide_up(rows, LANES), packs * LANES, first) +
                          cells_cost(height, packs, second)};
}

bool choose_cuda_tiles(const cr_cuda_plan *packed, int processors, bool down_first, TileJob *job,
                       Launch *launch) {
    const int64_t channels = job->channels.length;
    double best = INFINITY;
    for (int64_t h = LANES; h <= MAX_TILE_ROWS; h *= 2) {
        for (int64_t w = 1; w * channels <= MAX_TILE_SAMPLES && w < 2 * job->x.length; w *= 2) {
            const int64_t height = min_int(h, job->y.length), width = min_int(w, job->x.length);
            const int64_t down = divide_up(job->y.length, height),
                          along = divide_up(job->x.length, width);
            const double blocks = (double)down * (double)along * (double)job->images.size;
            const Estimate tile = estimate(packed, down_first, channels, height, width);
            /* The more memory a block takes, the fewer there are to hide each other's waits. */
            const double crowding = 1 + (double)tile.shared_bytes / (2 * MAX_SHARED_BYTES);
            const double cost =
                max_real(blocks, BUSY_BLOCKS * processors) * (tile.cost + TAPS_PER_TILE) * crowding;
            if (tile.shared_bytes > MAX_SHARED_BYTES || blocks > INT32_MAX || cost >= best)
                continue;
            best = cost;
            job->height = (int)height, job->width = (int)width;
            job->tiles_down = (unsigned)down, job->tiles_along = (unsigned)along;
            launch->blocks = (unsigned)blocks, launch->shared_bytes = (size_t)tile.shared_bytes;
        }
    }
    return best < INFINITY;
}
