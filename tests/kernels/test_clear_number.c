#include <math.h>

#include "graph/number.h"
#include "tests/support/test.h"

static const struct half {
    cv_dtype dtype;
    int fraction_bits, least_exponent;
    uint16_t infinity, nan;
} halves[] = {{CV_F16, 10, -24, 0x7c00, 0x7e00}, {CV_BF16, 7, -133, 0x7f80, 0x7fc0}};

static uint16_t narrowed(cv_dtype dtype, double value) {
    uint16_t bits;
    cv_floats_store(&bits, dtype, &value, 1);
    return bits;
}

static double widened(cv_dtype dtype, uint16_t bits) {
    double value;
    cv_floats_load(&value, &bits, dtype, 1);
    return value;
}

/* Walks up through every finite value, whose spacing doubles with each binade but the first. */
static void halves_widen_exactly_and_round_to_even(void **state) {
    (void)state;
    for (const struct half *half = halves; half < halves + CV_COUNT(halves); half++) {
        double value = 0, spacing = ldexp(1, half->least_exponent);
        for (uint16_t bits = 0; bits < half->infinity; bits++) {
            if (bits % (1 << half->fraction_bits) == 0 && bits >> half->fraction_bits > 1)
                spacing *= 2;
            double middle = value + spacing / 2;
            assert_true(widened(half->dtype, bits) == value);
            assert_true(widened(half->dtype, bits | 0x8000) == -value);
            assert_int_equal(narrowed(half->dtype, value), bits);
            assert_int_equal(narrowed(half->dtype, -value), bits | 0x8000);
            assert_int_equal(narrowed(half->dtype, nextafter(middle, 0)), bits);
            assert_int_equal(narrowed(half->dtype, middle), bits + (bits & 1));
            assert_int_equal(narrowed(half->dtype, nextafter(middle, INFINITY)), bits + 1);
            value += spacing;
        }
    }
}

static void halves_overflow_underflow_and_keep_one_nan(void **state) {
    (void)state;
    for (const struct half *half = halves; half < halves + CV_COUNT(halves); half++) {
        assert_int_equal(narrowed(half->dtype, 1e300), half->infinity);
        assert_int_equal(narrowed(half->dtype, -INFINITY), half->infinity | 0x8000);
        assert_int_equal(narrowed(half->dtype, -5e-324), 0x8000);
        assert_int_equal(narrowed(half->dtype, -NAN), half->nan);
        assert_true(widened(half->dtype, half->infinity) == INFINITY);
        assert_true(isnan(widened(half->dtype, half->infinity + 1)));
    }
}

static void wide_floats_keep_one_nan(void **state) {
    (void)state;
    const double values[] = {-NAN, nan("77"), 1e300};
    uint32_t singles[3];
    uint64_t doubles[2];
    cv_floats_store(singles, CV_F32, values, 3);
    cv_floats_store(doubles, CV_F64, values, 2);
    assert_memory_equal(singles, ((uint32_t[]){0x7fc00000, 0x7fc00000, 0x7f800000}),
                        sizeof singles);
    assert_int_equal(doubles[0], 0x7ff8000000000000);
    assert_int_equal(doubles[1], 0x7ff8000000000000);
}

static void integers_wrap_and_extend_at_any_address(void **state) {
    (void)state;
    const uint64_t word = 0x8123456789abcdef;
    const uint64_t expected[] = {
        [CV_I1] = 1,       [CV_I8] = 0xffffffffffffffef,  [CV_I16] = 0xffffffffffffcdef,
        [CV_I64] = word,   [CV_I32] = 0xffffffff89abcdef, [CV_U8] = 0xef,
        [CV_U16] = 0xcdef, [CV_U32] = 0x89abcdef,         [CV_U64] = word};
    for (cv_dtype dtype = CV_I1; dtype <= CV_U64; dtype++) {
        _Alignas(8) uint8_t bytes[10] = {0};
        uint64_t got;
        cv_integers_store(bytes + 1, dtype, &word, 1);
        cv_integers_load(&got, bytes + 1, dtype, 1);
        assert_int_equal(got, expected[dtype]);
        assert_int_equal(bytes[1 + cv_dtype_size(dtype)], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_widen_exactly_and_round_to_even),
        cmocka_unit_test(halves_overflow_underflow_and_keep_one_nan),
        cmocka_unit_test(wide_floats_keep_one_nan),
        cmocka_unit_test(integers_wrap_and_extend_at_any_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
