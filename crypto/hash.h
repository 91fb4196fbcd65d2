/* Hashes and key derivation, from libsodium. Any thread may call. */
#ifndef CV_CRYPTO_HASH_H
#define CV_CRYPTO_HASH_H

#include <sodium.h>

#include "base/status.h"

enum { CV_DIGEST_SIZE = 32 };

typedef struct cv_digest {
    uint8_t bytes[CV_DIGEST_SIZE];
} cv_digest;

/* BLAKE2b-256 of a series of fields. Each is hashed with its length, so that different series
 * never give the same bytes. With secret fields it is the key derivation function. */
typedef struct cv_hash {
    crypto_generichash_state state;
} cv_hash;

/* `purpose` keeps the uses of the hash apart, such as "covey graph v1". */
void cv_hash_start(cv_hash *hash, const char *purpose);
void cv_hash_add(cv_hash *hash, const void *data, size_t size);
void cv_hash_add_u64(cv_hash *hash, uint64_t number);

/* Wipes the state. */
cv_digest cv_hash_finish(cv_hash *hash);

/* In constant time. */
bool cv_digest_equal(const cv_digest *a, const cv_digest *b);

/* Lower-case hexadecimal, with a NUL. */
void cv_digest_text(const cv_digest *digest, char out[2 * CV_DIGEST_SIZE + 1]);

#endif
