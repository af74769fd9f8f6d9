/* The target for libFuzzer. Its bytes make the harness's choices, so every input is a valid case.
 */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    script = (struct Script){bytes, bytes + count};
    uint64_t state = 0;
    state = (uint64_t)between(&state, 0, UINT8_MAX);
    if (!check_case("this input", (Kind)between(&state, USUAL, VOTE), &state)) {
        fflush(stdout);
        abort();
    }
    return 0;
}
