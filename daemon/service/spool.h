/* An upload on its way into a sealed file, in the layout that holdings.h gives.
 *
 * The loop's thread adds chunks to one queue while a worker drains another. All but cv_spool_drain
 * belongs to the loop's thread, and while that runs only cv_spool_add and cv_spool_lacks may. */
#ifndef CV_DAEMON_SERVICE_SPOOL_H
#define CV_DAEMON_SERVICE_SPOOL_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "covey/v1/service.pb-c.h"
#include "daemon/service/spans.h"
#include "daemon/store/vault.h"
#include "net/queue.h"

/* Starts zeroed. The caller fills `graph`. */
typedef struct cv_spool {
    cv_bytes graph;
    cv_vault *vault; /* NULL if nothing is kept */
    size_t size;     /* of the file, or 0 if there is nothing to put in one */
    cv_spans inputs;
    Covey__V1__InputSpec *const *specs;

    cv_place received;
    cv_queue waiting;

    cv_queue taken;
    cv_place drained;
    bool is_last; /* `taken` has the last byte */
    EVP_MD_CTX *hash;
    cv_sealer *sealer;
    bool has_file; /* which is finished, and still the spool's to erase */
    cv_id file;
} cv_spool;

/* The SHA-256 of each chosen input goes to the `digest` of its spec, which has room for it. Borrows
 * all its arguments. */
void cv_spool_start(cv_spool *spool, cv_vault *vault, cv_spans inputs,
                    Covey__V1__InputSpec *const *specs);

/* Whether more chunks are due. */
bool cv_spool_lacks(cv_spool *spool);

/* Copies an untrusted chunk, while more are due. */
cv_status cv_spool_add(cv_spool *spool, const Covey__V1__TensorChunk *chunk);

/* Hands what waits to cv_spool_drain, which blocks, and after the last byte finishes the file. */
void cv_spool_take(cv_spool *spool);
cv_status cv_spool_drain(cv_spool *spool);

/* Of a finished spool, as cv_sealer_slip gives it. */
ProtobufCBinaryData cv_spool_slip(const cv_spool *spool);

void cv_spool_free(cv_spool *spool);

#endif
