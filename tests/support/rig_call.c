#include "tests/support/rig.h"

#include <stdio.h>

#include "crypto/random.h"
#include "crypto/signature.h"
#include "tests/support/test.h"

static void *unpack(const cv_rig_call *call, const uint8_t *data, size_t size, cv_arena *arena) {
    void *message;
    assert_ok(cv_message_unpack_exactly(call->method->output, data, size, arena, (void *)&message));
    return message;
}

static void record_chunk(cv_rig_call *call, const Covey__V1__TensorChunk *chunk) {
    assert_true(chunk->data.len > 0 && chunk->index < 32 && call->indices >> chunk->index <= 1);
    assert_ok(cv_bytes_append(&call->tensors, chunk->data.data, chunk->data.len));
    call->indices |= 1u << chunk->index;
}

static void record_submit(cv_rig_call *call, const Covey__V1__SubmitResponse *response) {
    call->is_accepted |= response->part_case == COVEY__V1__SUBMIT_RESPONSE__PART_ACCEPTED;
    call->is_staged |= response->part_case == COVEY__V1__SUBMIT_RESPONSE__PART_STAGED;
    if (response->part_case == COVEY__V1__SUBMIT_RESPONSE__PART_JOB)
        call->job = response->job;
    if (response->part_case == COVEY__V1__SUBMIT_RESPONSE__PART_FAILURE)
        call->failure = response->failure;
}

/* Chunks and lines are many, so only the other messages stay in the rig's arena. */
static void record_wait(cv_rig_call *call, const uint8_t *data, size_t size, cv_arena *scratch) {
    const Covey__V1__WaitResponse *response = unpack(call, data, size, scratch);
    if (response->part_case == COVEY__V1__WAIT_RESPONSE__PART_RESULT_CHUNK) {
        assert_non_null(call->outcome);
        record_chunk(call, response->result_chunk);
    } else if (response->part_case == COVEY__V1__WAIT_RESPONSE__PART_LOG) {
        call->log_lines++;
        call->gaps_in_log += strstr(response->log->text, "lines left out") != NULL;
    } else {
        response = unpack(call, data, size, &call->rig->arena);
        if (response->part_case == COVEY__V1__WAIT_RESPONSE__PART_JOB)
            call->job = response->job;
        else
            call->outcome = response->outcome;
    }
}

static void record_inspect(cv_rig_call *call, const Covey__V1__InspectResponse *response) {
    if (response->part_case == COVEY__V1__INSPECT_RESPONSE__PART_INPUT_CHUNK)
        record_chunk(call, response->input_chunk);
    else
        assert_ok(
            cv_bytes_append(&call->graph, response->graph_chunk.data, response->graph_chunk.len));
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    cv_rig_call *call = context;
    cv_arena scratch = {0};
    if (call->method->output == &covey__v1__submit_response__descriptor)
        record_submit(call, unpack(call, data, size, &call->rig->arena));
    else if (call->method->output == &covey__v1__wait_response__descriptor)
        record_wait(call, data, size, &scratch);
    else if (call->method->output == &covey__v1__inspect_response__descriptor)
        record_inspect(call, unpack(call, data, size, &scratch));
    else
        call->response = unpack(call, data, size, &call->rig->arena);
    cv_arena_free(&scratch);
}

static void on_closed(void *context, cv_status status, const char *text) {
    cv_rig_call *call = context;
    cv_error_keep(&call->verdict, CV_FAIL(status, "%s", text));
    LIST_REMOVE(call, link);
    call->call = NULL;
    call->is_closed = true;
}

void cv_rig_open(cv_rig *rig, unsigned party, const char *method, cv_rig_call *call) {
    static const cv_call_events events = {.message = on_message, .closed = on_closed};
    cv_channel **channel = &rig->client->channels[party];
    if (*channel == NULL)
        assert_ok(cv_channel_new(rig->client->tls, party, 1000, channel));
    char path[64];
    (void)snprintf(path, sizeof path, "/covey.v1.Daemon/%s", method);
    cv_rig_forget(call);
    call->rig = rig;
    call->method =
        protobuf_c_service_descriptor_get_method_by_name(&covey__v1__daemon__descriptor, method);
    assert_non_null(call->method);
    assert_ok(cv_channel_call(*channel, path, 0, &events, call, &call->call));
    LIST_INSERT_HEAD(&rig->calls, call, link);
}

void cv_rig_send_bytes(cv_rig_call *call, const void *data, size_t size) {
    if (call->call != NULL)
        assert_ok(cv_call_send(call->call, data, size));
}

void cv_rig_send(cv_rig_call *call, const ProtobufCMessage *message) {
    uint8_t *out;
    if (call->call == NULL)
        return;
    assert_ok(cv_call_reserve(call->call, protobuf_c_message_get_packed_size(message), &out));
    protobuf_c_message_pack(message, out);
}

void cv_rig_half_close(cv_rig_call *call) {
    if (call->call != NULL)
        cv_call_half_close(call->call);
}

cv_status cv_rig_verdict(cv_rig_call *call) {
    cv_rig_until(call->rig, call->is_closed);
    return cv_error_raise(&call->verdict);
}

void cv_rig_forget(cv_rig_call *call) {
    if (call->call != NULL) {
        cv_call_cancel(call->call);
        LIST_REMOVE(call, link);
    }
    cv_bytes_free(&call->graph);
    cv_bytes_free(&call->tensors);
    *call = (cv_rig_call){0};
}

cv_status cv_rig_ask(cv_rig *rig, unsigned party, const char *method,
                     const ProtobufCMessage *request, void *out) {
    cv_rig_call *call = cv_arena_alloc(&rig->arena, 1, sizeof *call);
    assert_non_null(call);
    cv_rig_open(rig, party, method, call);
    cv_rig_send(call, request);
    cv_rig_half_close(call);
    CV_TRY(cv_rig_verdict(call));
    assert_non_null(call->response);
    if (out != NULL)
        memcpy(out, (const void *)&call->response, sizeof call->response);
    return CV_OK;
}

cv_status cv_rig_describe(cv_rig *rig, unsigned party, Covey__V1__DescribeResponse **out) {
    Covey__V1__DescribeRequest request = COVEY__V1__DESCRIBE_REQUEST__INIT;
    return cv_rig_ask(rig, party, "Describe", &request.base, (void *)out);
}

unsigned cv_rig_audited(cv_rig *rig, unsigned party, const char *event, const char *text) {
    Covey__V1__ReadAuditRequest request = COVEY__V1__READ_AUDIT_REQUEST__INIT;
    unsigned count = 0;
    do {
        Covey__V1__ReadAuditResponse *page;
        assert_ok(cv_rig_ask(rig, party, "ReadAudit", &request.base, (void *)&page));
        for (size_t i = 0; i < page->n_records; i++)
            count += strcmp(page->records[i]->event, event) == 0 &&
                     strstr(page->records[i]->text, text) != NULL;
        request.after = page->next;
    } while (request.after != 0);
    return count;
}

Covey__V1__SignedStatement *cv_rig_sign(cv_rig *rig, Covey__V1__Statement *statement) {
    Covey__V1__DescribeResponse *description;
    assert_ok(cv_rig_describe(rig, rig->cluster.sequencer, &description));
    cv_id *nonce = cv_arena_alloc(&rig->arena, 1, sizeof *nonce);
    cv_signature *signature = cv_arena_alloc(&rig->arena, 1, sizeof *signature);
    assert_true(nonce != NULL && signature != NULL);
    cv_random(nonce, sizeof *nonce);
    statement->ledger_id = description->ledger->id;
    statement->signer = rig->client->name;
    statement->nonce = cv_id_field(nonce);
    Covey__V1__SignedStatement *out;
    assert_ok(cv_message_new(&covey__v1__signed_statement__descriptor, &rig->arena, (void *)&out));
    assert_ok(cv_message_pack(&statement->base, &rig->arena, &out->statement));
    assert_ok(cv_signature_make(&rig->client->identity, CV_STATEMENT_PURPOSE, out->statement.data,
                                out->statement.len, signature));
    out->signature = cv_field_of(signature->bytes, signature->size);
    return out;
}

cv_status cv_rig_declare(cv_rig *rig, const Covey__V1__SignedStatement *statement) {
    CV_EACH_PARTY(step) {
        unsigned party = (rig->cluster.sequencer + step) % CV_TRIAL_PARTIES;
        CV_TRY(cv_rig_ask(rig, party, "Declare", &statement->base, NULL));
    }
    return CV_OK;
}
