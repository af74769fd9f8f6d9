/* Two passes in one launch. A block takes a tile of the output, and keeps what lies between the
 * passes in shared memory. The plan's order of passes decides which kernel runs:
 *
 *     down_first:   source --down--> shared --along--> target
 *     along_first:  source --copy--> shared --along--> shared --down--> target
 *
 * Down the rows, a thread's lanes are neighbouring samples, which move as one. Along them, they are
 * the same sample of neighbouring rows. tiling.c bounds the shared memory that these layouts take.
 */
#ifndef CR_CUDA_TILE_CUH
#define CR_CUDA_TILE_CUH

#include "sums.cuh"

template <class Sum> using Middle = std::conditional_t<IS_FIXED<Sum>, int16_t, Sum>;

DEVICE int groups_of(int count, int size) { return (count + size - 1) / size; }

/* Divides numbers below 2^21, exactly, in three instructions. */
struct Divisor {
    int value;
    float inverse;
    __device__ explicit Divisor(int divisor) : value(divisor), inverse(1.0f / (float)divisor) {}
    __device__ int quotient(int x) const { return (int)(((float)x + 0.5f) * inverse); }
};
static_assert(MAX_TILE_ROWS * MAX_TILE_SAMPLES < 1 << 21);

/* Shares a grid of work among the threads of the block. */
template <class Visit> DEVICE void for_each_cell(int rows, int columns, Visit visit) {
    const Divisor width(columns);
    for (int i = (int)threadIdx.x; i < rows * columns; i += THREADS) {
        const int row = width.quotient(i);
        visit(row, i - row * columns);
    }
}

struct Tile {
    Place image;
    int64_t y, x;      /* its first output */
    int rows, samples; /* of output */
    Span inputs;       /* the samples of a source row that it reads */
    Divisor channels;
};

DEVICE Tile find_tile(const TileJob &job, unsigned block) {
    const unsigned band = block / job.tiles_along;
    const int64_t y = (int64_t)(band % job.tiles_down) * job.height,
                  x = (int64_t)(block % job.tiles_along) * job.width;
    const int rows = (int)smaller<int64_t>(job.height, job.y.length - y),
              pixels = (int)smaller<int64_t>(job.width, job.x.length - x),
              channels = (int)job.channels.length;
    const Span inputs = {job.along.reads[x].lo * channels,
                         job.along.reads[x + pixels - 1].hi * channels};
    return {locate(job.images, band / job.tiles_down),
            y,
            x,
            rows,
            pixels * channels,
            inputs,
            Divisor(channels)};
}

DEVICE const char *source_row(const TileJob &job, const Tile &tile, int64_t row) {
    return job.source + (tile.image.from + source_offset(job.y, row));
}

DEVICE Place output_place(const TileJob &job, const Tile &tile, int row, int sample) {
    const int pixel = tile.channels.quotient(sample), c = sample - pixel * tile.channels.value;
    const int64_t y = tile.y + row, x = tile.x + pixel;
    Place place = tile.image;
    place.to += y * job.y.to + x * job.x.to + c * job.channels.to;
    place.channel += y * job.y.channel + x * job.x.channel + c * job.channels.channel;
    return place;
}

/* One sample of LANES rows in shared memory. Each of `rows` points to the tile's first input. */
template <class Sum, class T>
DEVICE Lanes<Sum> weigh_along(const TileJob &job, const Tile &tile, const T *const *rows,
                              int sample) {
    const int channels = tile.channels.value, pixel = tile.channels.quotient(sample);
    const Window window = job.along.windows[tile.x + pixel];
    const int first = (int)(window.start * channels - tile.inputs.lo) + sample - pixel * channels;
    return weigh<Sum, LANES>(job.along, window, [&](int k) {
        Lanes<T> samples;
        for (int l = 0; l < LANES; l++)
            samples.at[l] = rows[l][first + k * channels];
        return samples;
    });
}

/* LANES samples of the source, from `first` on. They are one load if every row has them aligned and
 * inside it. Lanes outside the row repeat its ends, and reach no result. */
template <class T, class Sum>
DEVICE Lanes<Sum> weigh_source(const TileJob &job, const Tile &tile, int row, int64_t first) {
    const Window window = job.down.windows[tile.y + row];
    const int64_t length = job.extent * tile.channels.value;
    if (!job.y.map && job.y.from % (int64_t)alignof(Lanes<T>) == 0 && first >= 0 &&
        first + LANES <= length) {
        const char *top = source_row(job, tile, window.start) + first * (int64_t)sizeof(T);
        return weigh<Sum, LANES>(job.down, window,
                                 [&](int k) { return read<Lanes<T>>(top + k * job.y.from); });
    }
    return weigh<Sum, LANES>(job.down, window, [&](int k) {
        const T *items = reinterpret_cast<const T *>(source_row(job, tile, window.start + k));
        Lanes<T> samples;
        for (int l = 0; l < LANES; l++)
            samples.at[l] = items[clamped<int64_t>(first + l, 0, length - 1)];
        return samples;
    });
}

template <class T, class Sum> DEVICE void down_first(const TileJob &job, unsigned block) {
    const Tile tile = find_tile(job, block);
    const T *corner = reinterpret_cast<const T *>(source_row(job, tile, 0)) + tile.inputs.lo;
    const int lead = (int)((uintptr_t)corner % alignof(Lanes<T>) / sizeof(T));
    const int packs = groups_of(lead + (int)(tile.inputs.hi - tile.inputs.lo), LANES);
    auto *middle = reinterpret_cast<Lanes<Middle<Sum>> *>(shared_memory);

    for_each_cell(tile.rows, packs, [&](int row, int pack) {
        const Lanes<Sum> sums =
            weigh_source<T, Sum>(job, tile, row, tile.inputs.lo - lead + pack * LANES);
        Lanes<Middle<Sum>> kept;
        for (int l = 0; l < LANES; l++)
            kept.at[l] = (Middle<Sum>)sums.at[l];
        middle[row * packs + pack] = kept;
    });
    __syncthreads();

    for_each_cell(groups_of(tile.rows, LANES), tile.samples, [&](int group, int sample) {
        const int top = group * LANES, count = smaller<int>(LANES, tile.rows - top);
        const Middle<Sum> *rows[LANES];
        for (int l = 0; l < LANES; l++)
            rows[l] = (const Middle<Sum> *)(middle + (top + smaller(l, count - 1)) * packs) + lead;
        const Place first = output_place(job, tile, top, sample);
        store(job.target, weigh_along<Sum>(job, tile, rows, sample), count, false, [&](int l) {
            return Place{0, first.to + l * job.y.to, first.channel + l * job.y.channel, 0};
        });
    });
}

/* How far the tile's first input in a row lies past a multiple of CHUNK. */
template <class T> DEVICE int phase_of(const Tile &tile, const char *row) {
    return (int)((uintptr_t)(reinterpret_cast<const T *>(row) + tile.inputs.lo) % CHUNK);
}

/* Copies an aligned chunk of a row, or those of its items that lie inside the row. */
template <class T>
DEVICE void stage(const TileJob &job, const Tile &tile, const char *row, int chunk, uint4 *to) {
    constexpr int SIZE = sizeof(T);
    const int64_t start = tile.inputs.lo * SIZE - phase_of<T>(tile, row) + chunk * CHUNK;
    const int64_t length = job.extent * tile.channels.value * SIZE;
    if (start >= 0 && start + CHUNK <= length) {
        *to = read<uint4>(row + start);
        return;
    }
#pragma unroll 1
    for (int i = 0; i < CHUNK; i += SIZE)
        if (start + i >= 0 && start + i < length)
            reinterpret_cast<T *>(to)[i / SIZE] = read<T>(row + (start + i));
}

template <class T, class Sum> DEVICE void along_first(const TileJob &job, unsigned block) {
    const Tile tile = find_tile(job, block);
    const int64_t top = job.down.reads[tile.y].lo;
    const int height = (int)(job.down.reads[tile.y + tile.rows - 1].hi - top);
    const int bytes = (int)(tile.inputs.hi - tile.inputs.lo) * (int)sizeof(T);
    const int chunks = groups_of(bytes + CHUNK - 1, CHUNK), packs = groups_of(tile.samples, LANES);
    uint4 *staged = shared_memory;
    auto *middle = reinterpret_cast<Lanes<Middle<Sum>> *>(staged + height * chunks);

    for_each_cell(height, chunks, [&](int row, int chunk) {
        stage<T>(job, tile, source_row(job, tile, top + row), chunk, staged + row * chunks + chunk);
    });
    __syncthreads();

    /* The last pack of a row is filled up with its last sample. */
    for_each_cell(groups_of(height, LANES), packs * LANES, [&](int group, int sample) {
        const T *rows[LANES];
        for (int l = 0; l < LANES; l++) {
            const int row = smaller(group * LANES + l, height - 1);
            rows[l] = reinterpret_cast<const T *>(staged + row * chunks) +
                      phase_of<T>(tile, source_row(job, tile, top + row)) / sizeof(T);
        }
        const Lanes<Sum> sums =
            weigh_along<Sum>(job, tile, rows, smaller(sample, tile.samples - 1));
        for (int l = 0; l < LANES; l++)
            if (const int row = group * LANES + l; row < height)
                ((Middle<Sum> *)(middle + row * packs))[sample] = (Middle<Sum>)sums.at[l];
    });
    __syncthreads();

    for_each_cell(tile.rows, packs, [&](int row, int pack) {
        const Window window = job.down.windows[tile.y + row];
        const int first = (int)(window.start - top) * packs + pack, sample = pack * LANES;
        const Lanes<Sum> sums =
            weigh<Sum, LANES>(job.down, window, [&](int k) { return middle[first + k * packs]; });
        store(job.target, sums, smaller<int>(LANES, tile.samples - sample), job.dense_target,
              [&](int l) { return output_place(job, tile, row, sample + l); });
    });
}

/* The source types and sums that have tiles in a batch, whose one kernel holds them all. */
#define FOR_EACH_BATCH_TYPE(X)                                                                     \
    X(CR_U8, uint8_t, CR_I32, int32_t)                                                             \
    X(CR_U8, uint8_t, CR_F32, float)                                                               \
    X(CR_F32, float, CR_F32, float)

/* Those that have tiles for one array. Others go pass by pass. */
#define FOR_EACH_TILE_TYPE(X)                                                                      \
    FOR_EACH_BATCH_TYPE(X)                                                                         \
    X(CR_I8, int8_t, CR_I32, int32_t)                                                              \
    X(CR_U16, uint16_t, CR_F32, float)                                                             \
    X(CR_F16, __half, CR_F32, float)                                                               \
    X(CR_BF16, __nv_bfloat16, CR_F32, float)                                                       \
    X(CR_U8, uint8_t, CR_F64, double)                                                              \
    X(CR_F64, double, CR_F64, double)

#endif
