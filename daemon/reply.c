#include "daemon/reply.h"

#include <inttypes.h>
#include <stdio.h>

#include "executor/exchange.h"
#include "executor/options_message.h"
#include "net/grpc/server.h"

enum { CHUNK_SIZE = 256 << 10 };

/* A RunResponse that holds `pointer` as its `field`. */
#define RESPONSE(CASE, field, pointer)                                                            \
    (&(Covey__V1__RunResponse){.base =                                                            \
                                   PROTOBUF_C_MESSAGE_INIT(&covey__v1__run_response__descriptor), \
                               .part_case = COVEY__V1__RUN_RESPONSE__PART_##CASE,                 \
                               .field = (pointer)})

static cv_status respond(cv_reply *reply, const Covey__V1__RunResponse *response) {
    uint8_t *out;
    CV_TRY(cv_call_reserve(reply->call, covey__v1__run_response__get_packed_size(response), &out));
    covey__v1__run_response__pack(response, out);
    return CV_OK;
}

static void finish(cv_reply *reply, cv_status status, const char *text) {
    cv_call_finish(reply->call, status, text);
    reply->call = NULL;
}

static Covey__V1__Visibility describe_visibility(const cv_config *config, cv_visibility seen_by) {
    Covey__V1__Visibility out = COVEY__V1__VISIBILITY__INIT;
    if (cv_is_private(seen_by)) {
        out.kind = COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE;
        out.party = (char *)cv_party_name(config, (unsigned)seen_by);
    } else {
        out.kind = seen_by == CV_PUBLIC ? COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC
                                        : COVEY__V1__VISIBILITY__KIND__KIND_SECRET;
    }
    return out;
}

typedef size_t piece_size(const cv_job_options *options, const cv_value *value, unsigned party);

static cv_status describe_pieces(const cv_request *request, cv_values values, piece_size *size_of,
                                 cv_arena *arena, Covey__V1__Piece ***out) {
    Covey__V1__Piece **list = cv_arena_alloc(arena, values.count + 1, sizeof(Covey__V1__Piece *));
    Covey__V1__Piece *pieces = cv_arena_alloc(arena, values.count + 1, sizeof *pieces);
    Covey__V1__Visibility *seen_by = cv_arena_alloc(arena, values.count + 1, sizeof *seen_by);
    CV_REQUIRE(list != NULL && pieces != NULL && seen_by != NULL, CV_ERR_MEMORY, "out of memory");
    for (size_t i = 0; i < values.count; i++) {
        seen_by[i] = describe_visibility(request->config, values.at[i]->visibility);
        covey__v1__piece__init(&pieces[i]);
        pieces[i].visibility = &seen_by[i];
        pieces[i].size = size_of(&request->options, values.at[i], request->config->party);
        list[i] = &pieces[i];
    }
    *out = list;
    return CV_OK;
}

static cv_status send_accepted(cv_reply *reply, cv_arena *arena) {
    const cv_request *request = reply->request;
    const cv_block *block = request->graph->main;
    Covey__V1__JobOptions options = cv_job_options_message(&request->options);
    Covey__V1__Accepted accepted = COVEY__V1__ACCEPTED__INIT;
    accepted.options = &options;
    accepted.n_inputs = block->arguments.count;
    accepted.n_results = block->results.count;
    CV_TRY(describe_pieces(request, block->arguments, cv_input_size, arena, &accepted.inputs));
    CV_TRY(describe_pieces(request, block->results, cv_result_size, arena, &accepted.results));
    return respond(reply, RESPONSE(ACCEPTED, accepted, &accepted));
}

cv_status cv_reply_accept(cv_reply *reply) {
    cv_arena arena = {0};
    cv_status status = send_accepted(reply, &arena);
    cv_arena_free(&arena);
    return status;
}

static cv_status send_line(cv_reply *reply, const char *line) {
    char text[CV_MESSAGE_SIZE];
    cv_copy_printable(text, line);
    Covey__V1__LogLine log = COVEY__V1__LOG_LINE__INIT;
    log.text = text;
    return respond(reply, RESPONSE(LOG, log, &log));
}

static cv_status report_missed_lines(cv_reply *reply) {
    if (reply->missed_lines == 0)
        return CV_OK;
    char line[80];
    (void)snprintf(line, sizeof line, "(%" PRIu64 " lines left out, since the client was behind)",
                   reply->missed_lines);
    CV_TRY(send_line(reply, line));
    reply->missed_lines = 0;
    return CV_OK;
}

void cv_reply_log(cv_reply *reply, const char *line) {
    bool was_sent = reply->call != NULL && cv_call_is_writable(reply->call) &&
                    report_missed_lines(reply) == CV_OK && send_line(reply, line) == CV_OK;
    reply->missed_lines += !was_sent;
}

/* Sends the next chunk of the present result, or moves on if it has none left. */
static cv_status send_chunk(cv_reply *reply, const cv_job *job) {
    const cv_request *request = reply->request;
    const cv_value *result = request->graph->main->results.at[reply->result];
    size_t left = cv_result_size(&request->options, result, request->config->party) - reply->sent;
    if (left == 0) {
        reply->result++;
        reply->sent = 0;
        return CV_OK;
    }
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = (uint32_t)reply->result;
    chunk.data.data = (uint8_t *)cv_job_result(job, reply->result) + reply->sent;
    chunk.data.len = CV_MIN(left, CHUNK_SIZE);
    reply->sent += chunk.data.len;
    return respond(reply, RESPONSE(RESULT_CHUNK, result_chunk, &chunk));
}

static cv_status send_stats(cv_reply *reply, cv_job_stats measured) {
    Covey__V1__JobStats stats = COVEY__V1__JOB_STATS__INIT;
    stats.seconds = measured.seconds;
    stats.rounds = measured.rounds;
    stats.bytes = measured.bytes;
    return respond(reply, RESPONSE(STATS, stats, &stats));
}

cv_status cv_reply_results(cv_reply *reply, const cv_job *job) {
    CV_TRY(report_missed_lines(reply));
    while (reply->result < reply->request->graph->main->results.count) {
        if (!cv_call_is_writable(reply->call))
            return CV_OK;
        CV_TRY(send_chunk(reply, job));
    }
    CV_TRY(send_stats(reply, cv_job_measure(job)));
    finish(reply, CV_OK, "");
    return CV_OK;
}

void cv_reply_fail(cv_reply *reply, const cv_failure *failure) {
    if (reply->call == NULL)
        return;
    Covey__V1__Failure message = cv_failure_encode(reply->request->config, failure);
    char text[CV_NAME_SIZE + CV_MESSAGE_SIZE + 2];
    (void)snprintf(text, sizeof text, "%s: %s", message.party, message.message);
    if (respond(reply, RESPONSE(FAILURE, failure, &message)) != CV_OK)
        cv_log(CV_LOG_WARNING, "a client gets a failure as a status alone: %s", cv_message());
    finish(reply, failure->error.code, text);
}
