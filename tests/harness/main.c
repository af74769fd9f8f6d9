/* Usage: harness [CASES [FIRST_SEED]]. `harness 1 SEED` repeats one seed. */
#include <signal.h>
#include <unistd.h>

#include "harness.h"

enum { MAX_FAILURES = 10 };

/* The process is lost anyway, so the handler may take the risk of printing. */
static void on_crash(int number) {
    report_crash(strsignal(number));
    _exit(1);
}

/* A usual case, and one of another kind. */
static bool check_seed(uint64_t seed) {
    char title[40];
    snprintf(title, sizeof title, "seed %llu", (unsigned long long)seed);
    uint64_t state = seed, other = ~seed;
    return check_case(title, USUAL, &state) && check_case(title, EXTREME + seed % VOTE, &other);
}

int main(int argc, char **argv) {
    const long cases = argc > 1 ? atol(argv[1]) : 2000;
    const uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    if (cases < 1 || argc > 3) {
        fprintf(stderr, "usage: %s [CASES [FIRST_SEED]]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (int i = 0; i < COUNT(crashes); i++)
        signal(crashes[i], on_crash);

    int failures = 0;
    long done = 0;
    for (; done < cases && failures < MAX_FAILURES; done++)
        failures += !check_seed(first + done);
    if (argc <= 2)
        failures += !scratch_is_bounded(cr_tier_at(0));
    print_counts();
    printf("%ld seeds, %d failed\n", done, failures);
    return failures > 0;
}
