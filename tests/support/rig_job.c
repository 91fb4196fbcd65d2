#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "compiler/compile.h"
#include "crypto/random.h"
#include "executor/exchange.h"
#include "graph/codec.h"
#include "graph/visibility.h"
#include "tests/support/test.h"

/* Each '$' stands for the vectors' type. */
static const char program[] =
    "module @jit_turns {\n"
    "  func.func public @main(%arg0: $, %arg1: $, %arg2: tensor<i32>) -> $ {\n"
    "    %c = stablehlo.constant dense<0> : tensor<i32>\n"
    "    %0:2 = stablehlo.while(%i = %c, %x = %arg0) : tensor<i32>, $\n"
    "    cond {\n"
    "      %1 = stablehlo.compare LT, %i, %arg2, SIGNED\n"
    "          : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
    "      stablehlo.return %1 : tensor<i1>\n"
    "    } do {\n"
    "      %one = stablehlo.constant dense<1> : tensor<i32>\n"
    "      %1 = stablehlo.add %i, %one : tensor<i32>\n"
    "      %2 = stablehlo.add %x, %arg1 : $\n"
    "      %3 = stablehlo.multiply %x, %2 : $\n"
    "      stablehlo.return %1, %3 : tensor<i32>, $\n"
    "    }\n"
    "    return %0#1 : $\n"
    "  }\n"
    "}\n";

cv_bytes cv_rig_program(size_t count) {
    cv_bytes text = {0};
    for (const char *c = program; *c != 0; c++) {
        if (*c == '$')
            assert_ok(cv_bytes_printf(&text, "tensor<%zuxi64>", count));
        else
            assert_ok(cv_bytes_append(&text, c, 1));
    }
    return text;
}

static cv_job_options default_options(void) {
    cv_job_options options = {0};
    assert_ok(cv_job_options_settle(&options, CV_TRIAL_PARTIES));
    return options;
}

static void make_graph(cv_rig_job *job) {
    cv_bytes text = cv_rig_program(job->count);
    assert_ok(cv_compile("turns.mlir", (const char *)text.data, text.size, &job->graph));
    cv_bytes_free(&text);
    assert_ok(cv_graph_infer_visibility(job->graph, (cv_visibility[]){CV_SECRET, 1, CV_PUBLIC}));
    assert_ok(cv_graph_encode(job->graph, &job->encoded));
}

static void make_header(cv_rig_job *job) {
    static const Covey__V1__Visibility__Kind kinds[] = {COVEY__V1__VISIBILITY__KIND__KIND_SECRET,
                                                        COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE,
                                                        COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC};
    for (size_t i = 0; i < CV_RIG_INPUTS; i++) {
        covey__v1__visibility__init(&job->visibilities[i]);
        job->visibilities[i].kind = kinds[i];
        covey__v1__input_spec__init(&job->specs[i]);
        job->specs[i].visibility = &job->visibilities[i];
        job->spec_list[i] = &job->specs[i];
    }
    job->visibilities[1].party = "p1";
    cv_random(&job->id, sizeof job->id);
    covey__v1__job_options__init(&job->options);
    covey__v1__run_header__init(&job->header);
    job->header.job_id = (ProtobufCBinaryData){sizeof job->id, job->id.bytes};
    job->header.options = &job->options;
    job->header.inputs = job->spec_list;
    job->header.n_inputs = CV_RIG_INPUTS;
    job->header.graph_size = job->encoded.size;
}

static void split_input(cv_rig_job *job, size_t index, const void *elements) {
    cv_job_options options = default_options();
    const cv_value *argument = job->graph->main->arguments.at[index];
    uint8_t *pieces[CV_TRIAL_PARTIES];
    CV_EACH_PARTY(party) {
        assert_ok(cv_bytes_extend(&job->pieces[index][party],
                                  cv_input_size(&options, argument, party), &pieces[party]));
    }
    assert_ok(cv_input_split(&options, argument, elements, CV_TRIAL_PARTIES, pieces));
}

static uint64_t *random_vector(size_t count) {
    uint64_t *vector = calloc(count + 1, sizeof *vector);
    assert_non_null(vector);
    cv_test_fill(vector, count * sizeof *vector);
    return vector;
}

cv_rig_job *cv_rig_job_new(cv_rig *rig, size_t count, int32_t turns) {
    cv_rig_job *job = malloc(sizeof *job);
    assert_non_null(job);
    *job = (cv_rig_job){.rig = rig, .count = count, .turns = turns, .chunk_size = 256 << 10};
    job->x = random_vector(count);
    job->y = random_vector(count);
    make_graph(job);
    make_header(job);
    split_input(job, 0, job->x);
    split_input(job, 1, job->y);
    split_input(job, 2, &turns);
    return job;
}

void cv_rig_job_free(cv_rig_job *job) {
    CV_EACH_PARTY(party) {
        if (job->calls[party].call != NULL)
            cv_call_cancel(job->calls[party].call);
        cv_bytes_free(&job->calls[party].result);
        for (size_t i = 0; i < CV_RIG_INPUTS; i++)
            cv_bytes_free(&job->pieces[i][party]);
    }
    cv_bytes_free(&job->encoded);
    cv_graph_free(job->graph);
    free(job->x);
    free(job->y);
    free(job);
}

static void record(cv_rig_call *call, const Covey__V1__RunResponse *response) {
    switch (response->part_case) {
    case COVEY__V1__RUN_RESPONSE__PART_ACCEPTED:
        call->is_accepted = call->is_answered = true;
        break;
    case COVEY__V1__RUN_RESPONSE__PART_LOG:
        call->log_lines++;
        break;
    case COVEY__V1__RUN_RESPONSE__PART_RESULT_CHUNK:
        assert_ok(cv_bytes_append(&call->result, response->result_chunk->data.data,
                                  response->result_chunk->data.len));
        break;
    case COVEY__V1__RUN_RESPONSE__PART_STATS:
        call->rounds = response->stats->rounds;
        break;
    case COVEY__V1__RUN_RESPONSE__PART_FAILURE:
        call->failure_code = response->failure->code;
        (void)snprintf(call->failure_party, CV_NAME_SIZE, "%s", response->failure->party);
        break;
    default:
        cv_test_fail("a response is empty");
    }
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    Covey__V1__RunResponse *response = covey__v1__run_response__unpack(NULL, size, data);
    assert_non_null(response);
    record(context, response);
    covey__v1__run_response__free_unpacked(response, NULL);
}

static void on_closed(void *context, cv_status status, const char *text) {
    cv_rig_call *call = context;
    cv_error_keep(&call->verdict, CV_FAIL(status, "%s", text));
    call->call = NULL;
    call->is_closed = call->is_answered = true;
}

void cv_rig_send_bytes(cv_rig_job *job, unsigned party, const void *data, size_t size) {
    static const cv_call_events events = {.message = on_message, .closed = on_closed};
    cv_rig_call *call = &job->calls[party];
    if (call->is_closed)
        return;
    if (call->call == NULL)
        assert_ok(cv_channel_call(job->rig->channels[party], "/covey.v1.Daemon/Run", 0, &events,
                                  call, &call->call));
    assert_ok(cv_call_send(call->call, data, size));
}

static void send_request(cv_rig_job *job, unsigned party, const Covey__V1__RunRequest *request) {
    cv_bytes packed = {0};
    uint8_t *out;
    assert_ok(cv_bytes_extend(&packed, covey__v1__run_request__get_packed_size(request), &out));
    covey__v1__run_request__pack(request, out);
    cv_rig_send_bytes(job, party, packed.data, packed.size);
    cv_bytes_free(&packed);
}

void cv_rig_send_header(cv_rig_job *job, unsigned party) {
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_HEADER;
    request.header = &job->header;
    send_request(job, party, &request);
}

void cv_rig_send_graph_chunk(cv_rig_job *job, unsigned party, const void *data, size_t size) {
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_GRAPH_CHUNK;
    request.graph_chunk = (ProtobufCBinaryData){size, (uint8_t *)data};
    send_request(job, party, &request);
}

void cv_rig_send_input_chunk(cv_rig_job *job, unsigned party, uint32_t index, const void *data,
                             size_t size) {
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = index;
    chunk.data = (ProtobufCBinaryData){size, (uint8_t *)data};
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_INPUT_CHUNK;
    request.input_chunk = &chunk;
    send_request(job, party, &request);
}

void cv_rig_propose(cv_rig_job *job, unsigned party) {
    const cv_bytes *graph = &job->encoded;
    cv_rig_send_header(job, party);
    for (size_t at = 0; at < graph->size; at += job->chunk_size)
        cv_rig_send_graph_chunk(job, party, graph->data + at,
                                CV_MIN(job->chunk_size, graph->size - at));
    cv_rig_await(job->rig, &job->calls[party].is_answered);
}

void cv_rig_send_inputs(cv_rig_job *job, unsigned party) {
    for (uint32_t index = 0; index < CV_RIG_INPUTS; index++) {
        const cv_bytes *piece = &job->pieces[index][party];
        for (size_t at = 0; at < piece->size; at += job->chunk_size)
            cv_rig_send_input_chunk(job, party, index, piece->data + at,
                                    CV_MIN(job->chunk_size, piece->size - at));
    }
}

void cv_rig_submit(cv_rig_job *job) {
    CV_EACH_PARTY(party) {
        cv_rig_propose(job, party);
    }
    CV_EACH_PARTY(party) {
        cv_rig_send_inputs(job, party);
    }
}

static uint64_t in_the_clear(uint64_t x, uint64_t y, int32_t turns) {
    for (int32_t turn = 0; turn < turns; turn++)
        x *= x + y;
    return x;
}

void cv_rig_expect_result(cv_rig_job *job) {
    cv_job_options options = default_options();
    const cv_value *result = job->graph->main->results.at[0];
    const uint8_t *pieces[CV_TRIAL_PARTIES];
    CV_EACH_PARTY(party) {
        cv_rig_await(job->rig, &job->calls[party].is_closed);
        assert_ok(cv_error_raise(&job->calls[party].verdict));
        assert_int_equal(job->calls[party].result.size, cv_result_size(&options, result, party));
        pieces[party] = job->calls[party].result.data;
    }
    uint64_t *got = random_vector(job->count);
    assert_ok(cv_result_combine(&options, result, CV_TRIAL_PARTIES, pieces, got));
    for (size_t i = 0; i < job->count; i++)
        assert_int_equal(got[i], in_the_clear(job->x[i], job->y[i], job->turns));
    free(got);
}

void cv_rig_expect_failure(cv_rig_job *job, unsigned party, Covey__V1__Failure__Code code,
                           const char *text) {
    const cv_rig_call *call = &job->calls[party];
    cv_rig_await(job->rig, &call->is_closed);
    assert_contains(call->verdict.message, text);
    assert_int_equal(call->failure_code, code);
    assert_int_equal(call->result.size, 0);
}

void cv_rig_expect_service(cv_rig *rig) {
    cv_rig_job *job = cv_rig_job_new(rig, 5, 3);
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}
