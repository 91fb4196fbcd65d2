/* Ring vectors against arithmetic on single 128-bit words. */
#include "runtime/ring.h"
#include "tests/support/cpu_paths.h"
#include "tests/support/test.h"

enum { COUNT = 77 };
static const cv_ring *const rings[] = {&cv_ring8, &cv_ring64, &cv_ring128};
static cv_word a[COUNT], b[COUNT], out[COUNT];

#define assert_each(ring, call, want)                                                     \
    do {                                                                                  \
        call;                                                                             \
        for (size_t i = 0; i < COUNT; i++) {                                              \
            cv_word x = cv_ring_get(ring, a, i), y = cv_ring_get(ring, b, i);             \
            (void)x, (void)y;                                                             \
            assert_true(cv_ring_get(ring, out, i) == ((want)&cv_low_bits((ring)->bits))); \
        }                                                                                 \
    } while (0)

static void loops_match_scalar_arithmetic(void **state) {
    (void)state;
    for (size_t r = 0; r < CV_COUNT(rings); r++) {
        const cv_ring *ring = rings[r];
        cv_word k;
        unsigned shift = cv_test_random() % ring->bits;
        cv_test_fill(a, sizeof a);
        cv_test_fill(b, sizeof b);
        cv_test_fill(&k, sizeof k);
        assert_each(ring, cv_ring_fill(ring, out, k, COUNT), k);
        assert_each(ring, cv_ring_add(ring, out, a, b, COUNT), x + y);
        assert_each(ring, cv_ring_subtract(ring, out, a, b, COUNT), x - y);
        assert_each(ring, cv_ring_multiply(ring, out, a, b, COUNT), x * y);
        assert_each(ring, cv_ring_negate(ring, out, a, COUNT), -x);
        assert_each(ring, cv_ring_add_word(ring, out, a, k, COUNT), x + k);
        assert_each(ring, cv_ring_multiply_word(ring, out, a, k, COUNT), x * k);
        assert_each(ring, cv_ring_mask(ring, out, a, k, COUNT), x & k);
        assert_each(ring, cv_ring_add_shifted(ring, out, a, b, shift, COUNT), x + (y << shift));
        assert_each(ring, cv_ring_subtract_shifted(ring, out, a, b, shift, COUNT),
                    x - (y << shift));
        assert_each(ring, cv_ring_multiply_add(ring, out, a, b, a, COUNT), x * y + x);
        assert_each(ring, cv_ring_shift_right(ring, out, a, shift, COUNT), x >> shift);
        assert_each(ring, cv_ring_unless_top(ring, out, a, b, COUNT),
                    x >> (ring->bits - 1) ? 0 : y);
    }
    const cv_ring *bits = &cv_boolean_ring;
    assert_each(bits, cv_ring_add(bits, out, a, b, COUNT), x ^ y);
    assert_each(bits, cv_ring_subtract(bits, out, a, b, COUNT), x ^ y);
    assert_each(bits, cv_ring_multiply(bits, out, a, b, COUNT), x & y);
}

static void packing_keeps_the_low_bits_of_every_width(void **state) {
    (void)state;
    for (size_t r = 0; r < CV_COUNT(rings) * CV_COUNT(cv_test_cpu_paths); r++) {
        const cv_ring *ring = rings[r % CV_COUNT(rings)];
        cv_cpu_restrict(cv_test_cpu_paths[r / CV_COUNT(rings)]);
        for (unsigned bits = 1; bits <= ring->bits; bits++) {
            size_t size = cv_packed_size(COUNT, bits);
            uint8_t roomy[sizeof a + CV_PACK_SLACK], *exact = test_malloc(size);
            cv_test_fill(a, sizeof a);
            cv_ring_pack(ring, roomy, a, bits, COUNT);
            for (size_t at = 0; at < 8 * size; at++) {
                cv_word word = at / bits < COUNT ? cv_ring_get(ring, a, at / bits) : 0;
                assert_int_equal(roomy[at / 8] >> at % 8 & 1, word >> at % bits & 1);
            }
            memcpy(exact, roomy, size);
            assert_each(ring, cv_ring_unpack(ring, out, exact, bits, COUNT), x & cv_low_bits(bits));
            test_free(exact);
        }
    }
}

static void scaling_is_exact_past_the_ring(void **state) {
    (void)state;
    const double factors[] = {0.375, -0.375, 0x1p-70, 3, 0x1p-300, 0x1p60, 0};
    const cv_word top = (cv_word)1 << 127, ones = ~(cv_word)0;
    cv_word words[CV_COUNT(factors)], negative[CV_COUNT(factors)], got[CV_COUNT(factors)];
    cv_ring_fill(&cv_ring128, words, top + 9, CV_COUNT(factors));
    cv_ring_fill(&cv_ring128, negative, 1, CV_COUNT(factors));

    cv_ring_scale(&cv_ring128, got, words, NULL, factors, CV_COUNT(factors));
    const cv_word plain[] = {
        top / 8 * 3 + 3, -(top / 8 * 3 + 3), top >> 70, top + 27, 0, (cv_word)9 << 60, 0};
    assert_memory_equal(got, plain, sizeof plain);

    cv_ring_scale(&cv_ring128, got, words, negative, factors, CV_COUNT(factors));
    const cv_word wrapped[] = {
        3 - top / 8 * 3, top / 8 * 3 - 3, -(top >> 70), top + 27, ones, (cv_word)9 << 60, 0};
    assert_memory_equal(got, wrapped, sizeof wrapped);
}

static void scaling_64_bits_is_scaling_128_and_cutting(void **state) {
    (void)state;
    const double choices[] = {0.1, -0.1, 0x1p-70, -3, 0x1p-300, 0x1p52, 0x1p53, 1e30, 0};
    double factors[COUNT];
    uint64_t words[COUNT], negative[COUNT], got[COUNT];
    cv_test_fill(words, sizeof words);
    for (size_t i = 0; i < COUNT; i++) {
        factors[i] = choices[i / 4 % CV_COUNT(choices)];
        b[i] = negative[i] = i % 2;
        a[i] = words[i] - (b[i] << 64);
    }
    cv_ring_scale(&cv_ring64, got, words, negative, factors, COUNT);
    cv_ring_scale(&cv_ring128, out, a, b, factors, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(got[i], (uint64_t)out[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_match_scalar_arithmetic),
        cmocka_unit_test(packing_keeps_the_low_bits_of_every_width),
        cmocka_unit_test(scaling_is_exact_past_the_ring),
        cmocka_unit_test(scaling_64_bits_is_scaling_128_and_cutting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
