#include "bench/floor/floor.h"

#include <openssl/evp.h>
#include <string.h>
#include <uv.h>

#include "base/buffer.h"
#include "bench/floor/loopback.h"
#include "crypto/random.h"
#include "runtime/matmul.h"

enum { PARTIES = 3, RECORD_SIZE = 16 << 10, TAG_SIZE = 16, WARM_WORDS = 1024 };

unsigned cv_floor_cores(void) {
    return uv_available_parallelism();
}

/* Encrypts or decrypts a record in place, whichever `cipher` was set up to do. */
static bool crypt_record(EVP_CIPHER_CTX *cipher, uint64_t number, uint8_t *record, int size) {
    uint8_t nonce[12] = {0}, *tag = record + size;
    bool is_sealing = EVP_CIPHER_CTX_is_encrypting(cipher);
    int written;
    memcpy(nonce, &number, sizeof number);
    return EVP_CipherInit_ex(cipher, NULL, NULL, NULL, nonce, -1) == 1 &&
           EVP_CipherUpdate(cipher, record, &written, record, size) == 1 &&
           (is_sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, tag) == 1) &&
           EVP_CipherFinal_ex(cipher, tag, &written) == 1 &&
           (!is_sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, tag) == 1);
}

static bool time_records(EVP_CIPHER_CTX *sealer, EVP_CIPHER_CTX *opener, size_t bytes,
                         double *out) {
    uint8_t key[16], record[RECORD_SIZE + TAG_SIZE] = {0};
    cv_random(key, sizeof key);
    if (EVP_EncryptInit_ex(sealer, EVP_aes_128_gcm(), NULL, key, NULL) != 1 ||
        EVP_DecryptInit_ex(opener, EVP_aes_128_gcm(), NULL, key, NULL) != 1)
        return false;
    double start = cv_cpu_seconds();
    for (size_t done = 0; done < bytes; done += RECORD_SIZE) {
        int size = (int)CV_MIN(bytes - done, RECORD_SIZE);
        if (!crypt_record(sealer, done, record, size) || !crypt_record(opener, done, record, size))
            return false;
    }
    *out = cv_cpu_seconds() - start;
    return true;
}

static cv_status time_cipher(size_t bytes, double *out) {
    EVP_CIPHER_CTX *sealer = EVP_CIPHER_CTX_new(), *opener = EVP_CIPHER_CTX_new();
    bool worked = sealer != NULL && opener != NULL && time_records(sealer, opener, bytes, out);
    EVP_CIPHER_CTX_free(sealer);
    EVP_CIPHER_CTX_free(opener);
    CV_REQUIRE(worked, CV_ERR_INTERNAL, "OpenSSL could not run AES-128-GCM");
    return CV_OK;
}

/* The operands stay in the first-level cache, so that memory adds nothing. */
static double time_products(size_t count) {
    uint64_t x[WARM_WORDS], y[WARM_WORDS];
    cv_random(x, sizeof x);
    cv_random(y, sizeof y);
    double start = cv_cpu_seconds();
    for (size_t done = 0; done < count; done += WARM_WORDS) {
#pragma GCC unroll 4
        for (size_t i = 0; i < WARM_WORDS; i++)
            x[i] *= y[i];
        __asm__ volatile("" : : "r"(x) : "memory"); /* or the compiler drops the products */
    }
    return cv_cpu_seconds() - start;
}

static cv_status time_matrix_products(double *out) {
    const cv_matmul_shape shape = {1, CV_MATRIX_SIDE, CV_MATRIX_SIDE, CV_MATRIX_SIDE};
    const size_t count = shape.rows * shape.columns;
    uint64_t *words = cv_buffer_new(3 * count * sizeof *words);
    CV_REQUIRE_MEMORY(words);
    cv_random(words, 3 * count * sizeof *words);
    cv_status status = CV_OK;
    double start = cv_cpu_seconds();
    for (int party = 0; party < PARTIES && status == CV_OK; party++)
        status = cv_matmul(sizeof *words, shape, words, words + count, words + 2 * count);
    *out = cv_cpu_seconds() - start;
    cv_buffer_free(words);
    return status;
}

cv_status cv_floor_measure(const cv_workload *workload, size_t bytes, double *out_seconds) {
    if (workload->floor == CV_FLOOR_ROUND_TRIPS)
        return cv_loopback_round_trips(workload->elements, out_seconds);
    double cipher, stream, products = 0;
    CV_TRY(time_cipher(bytes, &cipher));
    CV_TRY(cv_loopback_stream(bytes, &stream));
    if (workload->floor == CV_FLOOR_PRODUCTS)
        products = time_products(PARTIES * workload->elements);
    if (workload->floor == CV_FLOOR_MATRIX)
        CV_TRY(time_matrix_products(&products));
    *out_seconds = (cipher + stream + products) / cv_floor_cores();
    return CV_OK;
}
