#include "tests/support/test.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

static uint64_t seed(void) {
    const char *given = getenv("COVEY_TEST_SEED");
    uint64_t number = given != NULL ? strtoull(given, NULL, 10) : uv_hrtime();
    print_message("COVEY_TEST_SEED=%" PRIu64 "\n", number);
    return number;
}

/* SplitMix64. */
uint64_t cv_test_random(void) {
    static uint64_t state;
    static bool is_seeded;
    if (!is_seeded)
        state = seed();
    is_seeded = true;
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

void cv_test_fill(void *out, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = cv_test_random();
        memcpy((uint8_t *)out + at, &word, CV_MIN(size - at, 8));
    }
}

double cv_test_uniform(double low, double high) {
    return low + (high - low) * ((double)(cv_test_random() >> 11) * 0x1p-53);
}
