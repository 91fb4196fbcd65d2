#include <openssl/evp.h>

#include "crypto/prg.h"
#include "tests/support/cpu_paths.h"
#include "tests/support/test.h"

static cv_prg *new_prg(unsigned features, const uint8_t *key) {
    cv_prg *prg;
    cv_cpu_restrict(features);
    assert_ok(cv_prg_new(key, &prg));
    return prg;
}

/* OpenSSL, a block at a time. */
static void expected_stream(const uint8_t *key, cv_block128 counter, uint8_t *out, size_t size) {
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    assert_int_equal(EVP_EncryptInit_ex(cipher, EVP_aes_128_ecb(), NULL, key, NULL), 1);
    for (size_t at = 0; at < size; at += 16, counter.low++) {
        uint8_t block[32];
        int length;
        assert_int_equal(EVP_EncryptUpdate(cipher, block, &length, (uint8_t *)&counter, 16), 1);
        memcpy(out + at, block, CV_MIN(16, size - at));
    }
    EVP_CIPHER_CTX_free(cipher);
}

static void check_fill(cv_block128 start, size_t size) {
    static uint8_t expected[20000], got[sizeof expected + 2];
    uint8_t key[CV_PRG_KEY_SIZE];
    cv_test_fill(key, sizeof key);
    expected_stream(key, start, expected, size);
    for (size_t path = 0; path < CV_COUNT(cv_test_cpu_paths); path++) {
        cv_prg *prg = new_prg(cv_test_cpu_paths[path], key);
        memset(got, 0xa5, size + 2);
        cv_prg_fill(prg, start, got + 1, size);
        assert_memory_equal(got + 1, expected, size);
        assert_true(got[0] == 0xa5 && got[size + 1] == 0xa5);
        cv_prg_free(prg);
    }
}

static void gives_the_example_of_fips_197(void **state) {
    (void)state;
    static const uint8_t key[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t path = 0; path < CV_COUNT(cv_test_cpu_paths); path++) {
        cv_prg *prg = new_prg(cv_test_cpu_paths[path], key);
        cv_block128 got = cv_prg_block(prg, (cv_block128){0x7766554433221100, 0xffeeddccbbaa9988});
        assert_memory_equal(&got,
                            "\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a", 16);
        cv_prg_free(prg);
    }
}

static void every_path_fills_every_size(void **state) {
    (void)state;
    for (size_t size = 0; size < 20000; size += size < 700 ? 1 : 1699)
        check_fill((cv_block128){cv_test_random(), cv_test_random()}, size);
}

static void the_counter_carries_within_low_only(void **state) {
    (void)state;
    for (uint64_t before = 1; before < 48; before++) {
        check_fill((cv_block128){-before, 7}, 800);
        check_fill((cv_block128){((uint64_t)1 << 32) - before, UINT64_MAX}, 800);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_example_of_fips_197),
        cmocka_unit_test(every_path_fills_every_size),
        cmocka_unit_test(the_counter_carries_within_low_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
