#include "crypto/seal.h"

#include <inttypes.h>
#include <string.h>

#include "crypto/random.h"

#define MAGIC "COVEYSLD"

_Static_assert(sizeof(cv_seal_header) == 72, "the header has no padding");
_Static_assert(CV_SEAL_TAG_SIZE == crypto_aead_xchacha20poly1305_ietf_ABYTES, "the cipher's tag");

typedef struct nonce {
    uint8_t bytes[crypto_aead_xchacha20poly1305_ietf_NPUBBYTES];
} nonce;

static nonce nonce_of(const cv_seal *seal) {
    nonce made = {0};
    memcpy(made.bytes, &seal->chunk, sizeof seal->chunk);
    return made;
}

static cv_digest derive(const char *purpose, const cv_digest *key, const void *data, size_t size) {
    cv_hash hash;
    cv_hash_start(&hash, purpose);
    cv_hash_add(&hash, key->bytes, CV_DIGEST_SIZE);
    cv_hash_add(&hash, data, size);
    return cv_hash_finish(&hash);
}

static cv_seal seal_of(const cv_digest *storage_key, const cv_seal_header *header) {
    return (cv_seal){.key = derive("covey sealed file v1", storage_key, header, sizeof *header)};
}

cv_id cv_seal_key_id(const cv_digest *storage_key) {
    cv_digest digest = derive("covey storage key id v1", storage_key, NULL, 0);
    cv_id id;
    memcpy(id.bytes, digest.bytes, CV_ID_SIZE);
    return id;
}

size_t cv_sealed_size(size_t size) {
    size_t chunks = CV_MAX((size + CV_SEAL_CHUNK_SIZE - 1) / CV_SEAL_CHUNK_SIZE, 1);
    return sizeof(cv_seal_header) + size + chunks * CV_SEAL_TAG_SIZE;
}

void cv_seal_start(const cv_digest *storage_key, const cv_id *name, size_t size,
                   cv_seal_header *out_header, cv_seal *out) {
    *out_header = (cv_seal_header){.format = CV_SEAL_FORMAT,
                                   .size = size,
                                   .name = *name,
                                   .key_id = cv_seal_key_id(storage_key)};
    memcpy(out_header->magic, MAGIC, sizeof out_header->magic);
    cv_random(&out_header->salt, sizeof out_header->salt);
    *out = seal_of(storage_key, out_header);
}

void cv_seal_chunk(cv_seal *seal, uint8_t *chunk, size_t size) {
    nonce number = nonce_of(seal);
    crypto_aead_xchacha20poly1305_ietf_encrypt(chunk, NULL, chunk, size, NULL, 0, NULL,
                                               number.bytes, seal->key.bytes);
    seal->chunk++;
}

cv_status cv_unseal_start(const cv_digest *storage_key, const cv_id *name,
                          const cv_seal_header *header, cv_seal *out) {
    CV_REQUIRE(memcmp(header->magic, MAGIC, sizeof header->magic) == 0, CV_ERR_DAMAGED,
               "it does not start as a sealed file does");
    CV_REQUIRE(header->format == CV_SEAL_FORMAT, CV_ERR_DAMAGED,
               "it has format %" PRIu64 " and not %d, so a newer covey wrote it or it was altered",
               header->format, CV_SEAL_FORMAT);
    CV_REQUIRE(cv_id_equal(&header->name, name), CV_ERR_DAMAGED,
               "it was written under another name, %s", cv_id_name(&header->name).text);
    cv_id key_id = cv_seal_key_id(storage_key);
    CV_REQUIRE(cv_id_equal(&header->key_id, &key_id), CV_ERR_DAMAGED,
               "it was sealed with another storage key");
    CV_REQUIRE(header->size <= CV_MAX_SEALED_SIZE, CV_ERR_DAMAGED, "its size was altered");
    *out = seal_of(storage_key, header);
    return CV_OK;
}

cv_status cv_unseal_chunk(cv_seal *seal, const uint8_t *chunk, size_t size, uint8_t *out) {
    nonce number = nonce_of(seal);
    int result = crypto_aead_xchacha20poly1305_ietf_decrypt(
        out, NULL, NULL, chunk, size + CV_SEAL_TAG_SIZE, NULL, 0, number.bytes, seal->key.bytes);
    CV_REQUIRE(result == 0, CV_ERR_DAMAGED, "its chunk %" PRIu64 " is not what was written",
               seal->chunk);
    seal->chunk++;
    return CV_OK;
}
