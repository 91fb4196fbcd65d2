/* Who a daemon or client is: an ECDSA P-256 key and its certificate. Others pin the certificate
 * itself, so the names and dates in it decide nothing. Any thread may call. */
#ifndef CV_CRYPTO_IDENTITY_H
#define CV_CRYPTO_IDENTITY_H

#include <openssl/types.h>

#include "crypto/hash.h"

enum { CV_CERTIFICATE_PEM_SIZE = 4096 };

/* The public half. A plain value. */
typedef struct cv_certificate {
    cv_digest fingerprint; /* SHA-256 of the DER form */
    char pem[CV_CERTIFICATE_PEM_SIZE];
} cv_certificate;

/* Reads one PEM certificate for a P-256 key. */
cv_status cv_certificate_parse(const char *pem, cv_certificate *out);

cv_status cv_certificate_fingerprint(const X509 *x509, cv_digest *out);

/* Owns `key` and `x509`. A zeroed one is empty. */
typedef struct cv_identity {
    EVP_PKEY *key;
    X509 *x509;
    cv_certificate certificate;
} cv_identity;

/* A fresh key with a self-signed certificate whose subject and DNS name are `name`. */
cv_status cv_identity_generate(const char *name, cv_identity *out);

/* One PEM file holds the key and the certificate. It is written with mode 0600. Both block. */
cv_status cv_identity_load(const char *path, cv_identity *out);
cv_status cv_identity_save(const cv_identity *identity, const char *path);

/* Wipes the key and leaves the identity empty, as a failure of the functions above does. */
void cv_identity_free(cv_identity *identity);

#endif
