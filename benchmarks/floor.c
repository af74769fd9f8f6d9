/* The memory traffic that no resizer can avoid. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Reads input[spans[2i]] up to input[spans[2i + 1]] for each i, then fills the output. */
void read_and_fill(const uint8_t *input, const int64_t *spans, size_t count, uint8_t *output,
                   size_t output_bytes) {
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *span = input + spans[2 * i];
        size_t words = (size_t)(spans[2 * i + 1] - spans[2 * i]) / sizeof seen;
        for (size_t k = 0; k < words; k++) {
            uint64_t word;
            memcpy(&word, span + k * sizeof word, sizeof word);
            seen |= word;
        }
    }
    /* The value depends on every load, so none is dropped. It is never zero, which some
     * processors store faster than real data. */
    memset(output, seen ? 1 : 2, output_bytes);
}
