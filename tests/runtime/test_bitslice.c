#include <stdlib.h>

#include "runtime/bitslice.h"
#include "tests/support/cpu_paths.h"
#include "tests/support/test.h"

static const size_t word_sizes[] = {1, 8, 16};
static const size_t counts[] = {1, 2, 7, 8, 9, 63, 64, 65, 255, 256, 257, 300, 511, 1000, 8192};

static unsigned bit_at(const uint8_t *bytes, size_t index) {
    return bytes[index / 8] >> index % 8 & 1;
}

/* Of the exact size, so that the sanitizer sees any access past the end. */
static uint8_t *random_bytes(size_t size) {
    uint8_t *bytes = malloc(size);
    cv_test_fill(bytes, size);
    return bytes;
}

static void check_slice(size_t word_size, size_t count, unsigned low, unsigned high) {
    size_t row_size = cv_row_size(count), size = (high - low) * row_size;
    uint8_t *words = random_bytes(count * word_size), *expected = calloc(1, size);
    for (unsigned bit = low; bit < high; bit++)
        for (size_t i = 0; i < count; i++)
            expected[(bit - low) * row_size + i / 8] |= bit_at(words + i * word_size, bit) << i % 8;
    for (size_t path = 0; path < CV_COUNT(cv_test_cpu_paths); path++) {
        uint8_t *rows = random_bytes(size);
        cv_cpu_restrict(cv_test_cpu_paths[path]);
        cv_bitslice(rows, words, word_size, count, low, high);
        assert_memory_equal(rows, expected, size);
        free(rows);
    }
    free(words);
    free(expected);
}

static void check_spread(size_t word_size, size_t count) {
    uint8_t *row = random_bytes(cv_row_size(count)), *expected = calloc(count, word_size);
    for (size_t i = 0; i < count; i++)
        expected[i * word_size] = bit_at(row, i);
    for (size_t path = 0; path < CV_COUNT(cv_test_cpu_paths); path++) {
        uint8_t *words = random_bytes(count * word_size);
        cv_cpu_restrict(cv_test_cpu_paths[path]);
        cv_row_to_words(words, word_size, count, row);
        assert_memory_equal(words, expected, count * word_size);
        free(words);
    }
    free(row);
    free(expected);
}

static void slices_any_range_of_bits(void **state) {
    (void)state;
    for (size_t w = 0; w < CV_COUNT(word_sizes); w++) {
        unsigned bits = 8 * word_sizes[w];
        for (size_t c = 0; c < CV_COUNT(counts); c++) {
            check_slice(word_sizes[w], counts[c], 0, bits);
            check_slice(word_sizes[w], counts[c], 0, 1);
            check_slice(word_sizes[w], counts[c], bits - 1, bits);
            for (int round = 0; round < 10; round++) {
                unsigned a = cv_test_random() % bits, b = cv_test_random() % bits;
                check_slice(word_sizes[w], counts[c], CV_MIN(a, b), CV_MAX(a, b) + 1);
            }
        }
    }
}

static void spreads_a_row_into_words(void **state) {
    (void)state;
    for (size_t w = 0; w < CV_COUNT(word_sizes); w++)
        for (size_t c = 0; c < CV_COUNT(counts); c++)
            check_spread(word_sizes[w], counts[c]);
}

static void no_words_or_no_rows_write_nothing(void **state) {
    (void)state;
    uint64_t words[256] = {0};
    uint8_t out = 0xa5;
    cv_bitslice(&out, NULL, 8, 0, 0, 64);
    cv_bitslice(&out, words, 8, CV_COUNT(words), 5, 5);
    cv_row_to_words(&out, 8, 0, NULL);
    assert_int_equal(out, 0xa5);
}

static void features_can_be_restricted(void **state) {
    (void)state;
    unsigned present = cv_cpu_features();
    cv_cpu_restrict(0);
    assert_string_equal(cv_cpu_describe(), "portable");
    cv_cpu_restrict(CV_CPU_AVX2);
    assert_string_equal(cv_cpu_describe(), present & CV_CPU_AVX2 ? "avx2" : "portable");
    cv_cpu_restrict(~0u);
    assert_int_equal(cv_cpu_features(), present);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_can_be_restricted),
        cmocka_unit_test(slices_any_range_of_bits),
        cmocka_unit_test(spreads_a_row_into_words),
        cmocka_unit_test(no_words_or_no_rows_write_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
