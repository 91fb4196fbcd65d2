/* cmocka, with the checks and the seeded randomness that all tests share. */
#ifndef CV_TESTS_SUPPORT_TEST_H
#define CV_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/status.h"

/* cmocka's failures jump out of the test, which the static analyser cannot see. */
#define cv_test_fail(...)      \
    do {                       \
        fail_msg(__VA_ARGS__); \
        __builtin_trap();      \
    } while (0)

#define assert_ok(call)                                         \
    do {                                                        \
        if ((call) != CV_OK)                                    \
            cv_test_fail("%s failed: %s", #call, cv_message()); \
    } while (0)

#define assert_contains(text, part)                          \
    do {                                                     \
        if (strstr(text, part) == NULL)                      \
            cv_test_fail("\"%s\" lacks \"%s\"", text, part); \
    } while (0)

/* The call fails with `code`, and its message holds `part`. */
#define assert_fails(call, code, part)       \
    do {                                     \
        assert_int_equal(call, code);        \
        assert_contains(cv_message(), part); \
    } while (0)

/* Test data. The seed is printed at first use; set COVEY_TEST_SEED to repeat a run. */
uint64_t cv_test_random(void);
void cv_test_fill(void *out, size_t size);
double cv_test_uniform(double low, double high);

#endif
