#include "crypto/hash.h"

#include <string.h>

#include "crypto/random.h"

/* libsodium's BLAKE2b fails only on a bad key or digest size, and both are constants here. */

void cv_hash_start(cv_hash *hash, const char *purpose) {
    crypto_generichash_init(&hash->state, NULL, 0, CV_DIGEST_SIZE);
    cv_hash_add(hash, purpose, strlen(purpose));
}

void cv_hash_add(cv_hash *hash, const void *data, size_t size) {
    uint64_t length = size;
    crypto_generichash_update(&hash->state, (const uint8_t *)&length, sizeof length);
    if (size > 0)
        crypto_generichash_update(&hash->state, data, size);
}

void cv_hash_add_u64(cv_hash *hash, uint64_t number) {
    cv_hash_add(hash, &number, sizeof number);
}

cv_digest cv_hash_finish(cv_hash *hash) {
    cv_digest digest;
    crypto_generichash_final(&hash->state, digest.bytes, sizeof digest.bytes);
    cv_wipe(hash, sizeof *hash);
    return digest;
}

bool cv_digest_equal(const cv_digest *a, const cv_digest *b) {
    return sodium_memcmp(a->bytes, b->bytes, CV_DIGEST_SIZE) == 0;
}

void cv_digest_text(const cv_digest *digest, char out[2 * CV_DIGEST_SIZE + 1]) {
    sodium_bin2hex(out, 2 * CV_DIGEST_SIZE + 1, digest->bytes, CV_DIGEST_SIZE);
}
