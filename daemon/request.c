#include "daemon/request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "executor/exchange.h"
#include "graph/codec.h"
#include "graph/visibility.h"

/* Public inputs are hashed in blocks of this size, however the client cuts them into chunks. */
enum { HASH_BLOCK = 256 << 10 };

void cv_request_free(cv_request *request) {
    free(request->visibilities);
    cv_bytes_free(&request->encoded_graph);
    cv_graph_free(request->graph);
}

/* To pass over a field would be to run another job than the client asked for. */
static cv_status refuse_unknown(const ProtobufCMessage *message) {
    CV_REQUIRE(message->n_unknown_fields == 0, CV_ERR_UNSUPPORTED,
               "this daemon does not know field %" PRIu32 " of %s; upgrade it, or leave that out",
               message->unknown_fields[0].tag, message->descriptor->short_name);
    return CV_OK;
}

static cv_status read_options(cv_request *request, const Covey__V1__JobOptions *in) {
    if (in != NULL) {
        CV_TRY(refuse_unknown(&in->base));
        request->options = (cv_job_options){
            .protocol = in->protocol[0] != 0 ? in->protocol : NULL,
            .ring_bits = in->ring_bits,
            .fraction_bits = in->fraction_bits,
            .concurrency = in->concurrency,
            .sequential = in->sequential,
            .type_check = in->type_check,
            .log_ops = in->log_ops,
        };
    }
    CV_TRY(cv_job_options_settle(&request->options, request->config->cluster.party_count));
    CV_REQUIRE(!cv_job_scheme(&request->options).protocol->is_plain, CV_ERR_UNSUPPORTED,
               "a daemon does not run the protocol %s, which keeps nothing secret",
               request->options.protocol);
    return CV_OK;
}

static cv_status read_visibility(const cv_cluster *cluster, const Covey__V1__Visibility *in,
                                 cv_visibility *out) {
    CV_TRY(refuse_unknown(&in->base));
    if (in->kind == COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE) {
        unsigned party;
        CV_TRY(cv_cluster_party_named(cluster, in->party, &party));
        *out = (cv_visibility)party;
        return CV_OK;
    }
    bool is_public = in->kind == COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC;
    CV_REQUIRE(is_public || in->kind == COVEY__V1__VISIBILITY__KIND__KIND_SECRET, CV_ERR_INPUT,
               "its visibility must be public, private or secret");
    CV_REQUIRE(in->party[0] == 0, CV_ERR_INPUT, "it names a party, but is not private");
    *out = is_public ? CV_PUBLIC : CV_SECRET;
    return CV_OK;
}

static cv_status read_input_spec(const cv_cluster *cluster, const Covey__V1__InputSpec *in,
                                 cv_visibility *out) {
    CV_TRY(refuse_unknown(&in->base));
    CV_REQUIRE(in->visibility != NULL, CV_ERR_INPUT, "it has no visibility");
    return read_visibility(cluster, in->visibility, out);
}

static cv_status read_input_specs(cv_request *request, const Covey__V1__RunHeader *header) {
    request->input_count = header->n_inputs;
    request->visibilities = calloc(header->n_inputs + 1, sizeof *request->visibilities);
    CV_REQUIRE_MEMORY(request->visibilities);
    for (size_t i = 0; i < header->n_inputs; i++)
        CV_TRY(cv_annotate(read_input_spec(&request->config->cluster, header->inputs[i],
                                           &request->visibilities[i]),
                           "input %zu", i));
    return CV_OK;
}

cv_status cv_request_read_header(cv_request *request, const Covey__V1__RunHeader *header) {
    size_t limit = request->config->limits.graph_bytes;
    CV_TRY(refuse_unknown(&header->base));
    CV_REQUIRE(header->graph_size > 0, CV_ERR_INPUT, "the header gives no graph_size");
    CV_REQUIRE(header->graph_size <= limit, CV_ERR_LIMIT,
               "the graph has %" PRIu64 " bytes, and the daemon's limits.graph_bytes is %zu; pass "
               "large constants as public inputs, or have the limit raised",
               header->graph_size, limit);
    request->graph_size = header->graph_size;
    CV_TRY(read_options(request, header->options));
    return read_input_specs(request, header);
}

cv_status cv_request_add_graph(cv_request *request, ProtobufCBinaryData chunk) {
    CV_REQUIRE(chunk.len > 0, CV_ERR_INPUT, "a graph chunk is empty");
    CV_REQUIRE(chunk.len <= request->graph_size - request->encoded_graph.size, CV_ERR_INPUT,
               "the graph is longer than the header's graph_size of %zu", request->graph_size);
    return cv_bytes_append(&request->encoded_graph, chunk.data, chunk.len);
}

bool cv_request_has_graph(const cv_request *request) {
    return request->encoded_graph.size == request->graph_size;
}

static size_t input_size(const cv_request *request, size_t index) {
    return cv_input_size(&request->options, request->graph->main->arguments.at[index],
                         request->config->party);
}

static cv_status check_input_bytes(const cv_request *request) {
    size_t total = 0, limit = request->config->limits.input_bytes;
    for (size_t i = 0; i < request->input_count; i++)
        total += input_size(request, i);
    CV_REQUIRE(total <= limit, CV_ERR_LIMIT,
               "the inputs take %zu bytes here, and the daemon's limits.input_bytes is %zu; use "
               "smaller inputs, or have the limit raised",
               total, limit);
    return CV_OK;
}

static void hash_options(cv_hash *hash, const cv_job_options *options) {
    const uint64_t numbers[] = {options->ring_bits,  options->fraction_bits, options->concurrency,
                                options->sequential, options->type_check,    options->log_ops};
    cv_hash_add(hash, options->protocol, strlen(options->protocol));
    cv_hash_add(hash, numbers, sizeof numbers);
}

static void start_digest(cv_request *request) {
    const cv_digest parts[] = {cv_cluster_digest(&request->config->cluster),
                               request->client->certificate.fingerprint,
                               cv_graph_digest(request->graph)};
    cv_hash_start(&request->hash, "covey job v1");
    cv_hash_add(&request->hash, parts, sizeof parts);
    hash_options(&request->hash, &request->options);
    cv_hash_add(&request->hash, request->visibilities,
                request->input_count * sizeof *request->visibilities);
}

static void skip_filled_inputs(cv_request *request) {
    while (!cv_request_has_inputs(request) &&
           request->filled == input_size(request, request->input)) {
        request->input++;
        request->filled = request->hashed = 0;
    }
}

cv_status cv_request_check(cv_request *request) {
    CV_TRY(cv_graph_decode(request->encoded_graph.data, request->graph_size, &request->graph));
    cv_bytes_free(&request->encoded_graph);
    size_t arguments = request->graph->main->arguments.count;
    CV_REQUIRE(request->input_count == arguments, CV_ERR_INPUT,
               "the graph takes %zu inputs, but the header lists %zu", arguments,
               request->input_count);
    CV_TRY(cv_graph_infer_visibility(request->graph, request->visibilities));
    CV_TRY(cv_job_check(request->graph));
    CV_TRY(check_input_bytes(request));
    start_digest(request);
    skip_filled_inputs(request);
    return CV_OK;
}

static void hash_filled_blocks(cv_request *request, const uint8_t *input, size_t size) {
    while (request->hashed < size) {
        size_t block = CV_MIN(size - request->hashed, HASH_BLOCK);
        if (request->hashed + block > request->filled)
            return;
        cv_hash_add(&request->hash, input + request->hashed, block);
        request->hashed += block;
    }
}

cv_status cv_request_add_input(cv_request *request, cv_job *job,
                               const Covey__V1__TensorChunk *chunk) {
    size_t index = request->input, size = input_size(request, index);
    CV_TRY(refuse_unknown(&chunk->base));
    CV_REQUIRE(chunk->index == index, CV_ERR_INPUT,
               "a chunk of input %" PRIu32 " came while input %zu has %zu of its %zu bytes",
               chunk->index, index, request->filled, size);
    CV_REQUIRE(chunk->data.len > 0, CV_ERR_INPUT, "a chunk of input %zu is empty", index);
    CV_REQUIRE(chunk->data.len <= size - request->filled, CV_ERR_INPUT,
               "input %zu is longer than its %zu bytes", index, size);
    uint8_t *input = cv_job_input(job, index);
    memcpy(input + request->filled, chunk->data.data, chunk->data.len);
    request->filled += chunk->data.len;
    if (request->visibilities[index] == CV_PUBLIC)
        hash_filled_blocks(request, input, size);
    skip_filled_inputs(request);
    return CV_OK;
}

bool cv_request_has_inputs(const cv_request *request) {
    return request->input == request->input_count;
}

cv_digest cv_request_digest(cv_request *request) {
    return cv_hash_finish(&request->hash);
}
