/* ECDSA P-256 signatures by an identity, and SHA-256, as any language's libraries make them. Any
 * thread may call. */
#ifndef CV_CRYPTO_SIGNATURE_H
#define CV_CRYPTO_SIGNATURE_H

#include "crypto/identity.h"

enum { CV_MAX_SIGNATURE_SIZE = 72 };

/* In DER. A plain value. */
typedef struct cv_signature {
    uint8_t bytes[CV_MAX_SIGNATURE_SIZE];
    size_t size;
} cv_signature;

/* What is signed is `purpose`, a zero byte and the data, so that no signature serves another
 * purpose, a TLS handshake included. */
cv_status cv_signature_make(const cv_identity *identity, const char *purpose, const void *data,
                            size_t size, cv_signature *out);

/* Fails with CV_ERR_DENIED unless the untrusted signature is the certificate holder's. */
cv_status cv_signature_check(const cv_certificate *certificate, const char *purpose,
                             const void *data, size_t size, const void *signature,
                             size_t signature_size);

cv_digest cv_sha256(const void *data, size_t size);

#endif
