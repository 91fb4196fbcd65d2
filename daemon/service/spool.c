#include "daemon/service/spool.h"

#include <inttypes.h>
#include <string.h>

enum { CHUNK_SIZE = 64 << 10 };

void cv_spool_start(cv_spool *spool, cv_vault *vault, cv_spans inputs,
                    Covey__V1__InputSpec *const *specs) {
    size_t content = spool->graph.size + cv_spans_size(inputs);
    spool->size = content > 0 ? sizeof(uint64_t) + content : 0;
    spool->vault = content > 0 ? vault : NULL;
    spool->inputs = inputs;
    spool->specs = specs;
    spool->waiting.chunk_size = spool->taken.chunk_size = CHUNK_SIZE;
}

bool cv_spool_lacks(cv_spool *spool) {
    return cv_place_settle(&spool->received, spool->inputs) > 0;
}

cv_status cv_spool_add(cv_spool *spool, const Covey__V1__TensorChunk *chunk) {
    size_t left = cv_place_settle(&spool->received, spool->inputs);
    size_t index = spool->received.index, size = spool->received.offset + left;
    CV_REQUIRE(chunk->index == index, CV_ERR_INPUT,
               "a chunk of input %" PRIu32 " came while input %zu has %zu of its %zu bytes",
               chunk->index, index, spool->received.offset, size);
    CV_REQUIRE(chunk->data.len > 0, CV_ERR_INPUT, "a chunk of input %zu is empty", index);
    CV_REQUIRE(chunk->data.len <= left, CV_ERR_INPUT, "input %zu is longer than its %zu bytes",
               index, size);
    uint8_t *room;
    CV_TRY(cv_queue_extend(&spool->waiting, chunk->data.len, &room));
    memcpy(room, chunk->data.data, chunk->data.len);
    spool->received.offset += chunk->data.len;
    return CV_OK;
}

void cv_spool_take(cv_spool *spool) {
    cv_queue empty = spool->taken;
    spool->taken = spool->waiting;
    spool->waiting = empty;
    spool->is_last = !cv_spool_lacks(spool);
}

static cv_status start_file(cv_spool *spool) {
    uint64_t graph_size = spool->graph.size;
    CV_TRY(cv_sealer_new_or_slip(spool->vault, spool->size, &spool->sealer));
    CV_TRY(cv_sealer_write(spool->sealer, &graph_size, sizeof graph_size));
    return graph_size > 0 ? cv_sealer_write(spool->sealer, spool->graph.data, graph_size) : CV_OK;
}

/* The next `size` bytes of a chosen input, which may be none if it is empty. */
static cv_status hash(cv_spool *spool, const uint8_t *data, size_t size) {
    cv_place at = spool->drained;
    bool is_whole = at.offset + size == spool->inputs.at[at.index].size;
    if (spool->hash == NULL)
        spool->hash = EVP_MD_CTX_new();
    CV_REQUIRE(spool->hash != NULL &&
                   (at.offset > 0 || EVP_DigestInit_ex(spool->hash, EVP_sha256(), NULL)) &&
                   EVP_DigestUpdate(spool->hash, data, size) &&
                   (!is_whole ||
                    EVP_DigestFinal_ex(spool->hash, spool->specs[at.index]->digest.data, NULL)),
               CV_ERR_MEMORY, "out of memory");
    return CV_OK;
}

/* Drains as much of the present input as has been taken. */
static cv_status drain_input(cv_spool *spool) {
    cv_span input = spool->inputs.at[spool->drained.index];
    if (input.size == 0)
        return input.is_chosen ? hash(spool, NULL, 0) : CV_OK;
    while (spool->drained.offset < input.size && spool->taken.size > 0) {
        size_t size;
        const uint8_t *data = cv_queue_front(&spool->taken, &size);
        size = CV_MIN(size, input.size - spool->drained.offset);
        if (input.is_chosen)
            CV_TRY(hash(spool, data, size));
        if (spool->sealer != NULL)
            CV_TRY(cv_sealer_write(spool->sealer, data, size));
        cv_queue_consume(&spool->taken, size);
        spool->drained.offset += size;
    }
    return CV_OK;
}

cv_status cv_spool_drain(cv_spool *spool) {
    if (spool->vault != NULL && spool->sealer == NULL)
        CV_TRY(start_file(spool));
    cv_bytes_free(&spool->graph);
    for (cv_place *at = &spool->drained; at->index < spool->inputs.count;) {
        CV_TRY(drain_input(spool));
        if (at->offset < spool->inputs.at[at->index].size)
            return CV_OK;
        *at = (cv_place){.index = at->index + 1};
    }
    if (spool->sealer != NULL)
        CV_TRY(cv_sealer_finish(spool->sealer, &spool->file));
    spool->has_file = spool->sealer != NULL;
    return CV_OK;
}

ProtobufCBinaryData cv_spool_slip(const cv_spool *spool) {
    return spool->has_file ? cv_sealer_slip(spool->sealer) : (ProtobufCBinaryData){0};
}

void cv_spool_free(cv_spool *spool) {
    cv_bytes_free(&spool->graph);
    cv_queue_free(&spool->waiting);
    cv_queue_free(&spool->taken);
    EVP_MD_CTX_free(spool->hash);
    cv_sealer_free(spool->sealer);
    if (spool->has_file)
        cv_vault_erase(spool->vault, &spool->file);
}
