/* What the client sends to one party, and what it does with replies that a daemon should not send.
 */
#include <math.h>
#include <stdio.h>

#include "client/cluster.h"
#include "client/dialogue.h"
#include "tests/support/public.h"

enum { COUNT = 100000, SIZE = 4 * COUNT };

/* Both arguments, and so the result, are private to p1. */
typedef struct fixture {
    covey_program *program;
    covey_cluster *cluster;
    covey_tensor *input;
    cv_parcel parcel;
    cv_dialogue dialogue;
    cv_weight weight;
    cv_bytes inputs_sent;
    char logged[64];
} fixture;

static uint8_t elements[SIZE];

static void record_line(void *context, const char *party, const char *line) {
    fixture *f = context;
    (void)snprintf(f->logged, sizeof f->logged, "%s: %s", party, line);
}

static int set_up(void **state) {
    static fixture f;
    cv_test_fill(elements, SIZE);
    f = (fixture){.program = cv_product_program("100000xi32"),
                  .input = cv_vector(COVEY_INT32, COUNT, elements)};
    assert_covey_ok(covey_cluster_throwaway(NULL, &f.cluster));
    f.parcel = (cv_parcel){.program = f.program,
                           .cluster = &f.cluster->members,
                           .log = record_line,
                           .log_context = &f};
    cv_given_input input = {.visibility = "p1", .tensor = f.input};
    assert_ok(cv_parcel_prepare(&f.parcel, (cv_given_input[]){input, input}));
    f.dialogue = (cv_dialogue){.parcel = &f.parcel, .party = 1};
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    cv_parcel_free(&f->parcel);
    cv_bytes_free(&f->inputs_sent);
    covey_tensor_free(f->input);
    covey_program_free(f->program);
    return covey_cluster_close(f->cluster);
}

static cv_status record_request(void *context, const Covey__V1__RunRequest *request) {
    fixture *f = context;
    if (request->part_case != COVEY__V1__RUN_REQUEST__PART_INPUT_CHUNK)
        return CV_OK;
    const Covey__V1__TensorChunk *chunk = request->input_chunk;
    assert_int_equal(chunk->index, f->inputs_sent.size / SIZE);
    assert_in_range(chunk->data.len, 1, 256 << 10);
    return cv_bytes_append(&f->inputs_sent, chunk->data.data, chunk->data.len);
}

static void say_all(fixture *f) {
    while (!cv_dialogue_has_delivered(&f->dialogue))
        assert_ok(cv_dialogue_say(&f->dialogue, record_request, f));
}

static cv_status hear(fixture *f, Covey__V1__RunResponse__PartCase part, void *message) {
    static uint8_t packed[SIZE + 64];
    Covey__V1__RunResponse response = COVEY__V1__RUN_RESPONSE__INIT;
    response.part_case = part;
    response.accepted = message; /* the parts share one place */
    size_t size = covey__v1__run_response__pack(&response, packed);
    return cv_dialogue_hear(&f->dialogue, packed, size, &f->weight);
}

static cv_status hear_accepted(fixture *f, size_t input_count, uint64_t size) {
    Covey__V1__Piece piece = COVEY__V1__PIECE__INIT;
    Covey__V1__Accepted accepted = COVEY__V1__ACCEPTED__INIT;
    piece.size = size;
    accepted.inputs = accepted.results = (Covey__V1__Piece *[]){&piece, &piece};
    accepted.n_inputs = input_count;
    accepted.n_results = 1;
    return hear(f, COVEY__V1__RUN_RESPONSE__PART_ACCEPTED, &accepted);
}

static cv_status hear_result(fixture *f, uint32_t index, size_t start, size_t size) {
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = index;
    chunk.data = (ProtobufCBinaryData){size, elements + start};
    return hear(f, COVEY__V1__RUN_RESPONSE__PART_RESULT_CHUNK, &chunk);
}

static cv_status hear_stats(fixture *f, double seconds, uint64_t bytes) {
    Covey__V1__JobStats stats = COVEY__V1__JOB_STATS__INIT;
    stats.seconds = seconds;
    stats.bytes = bytes;
    return hear(f, COVEY__V1__RUN_RESPONSE__PART_STATS, &stats);
}

static cv_status hear_failure(fixture *f, Covey__V1__Failure__Code code, const char *party) {
    Covey__V1__Failure failure = COVEY__V1__FAILURE__INIT;
    failure.code = code;
    failure.party = (char *)party;
    failure.message = "it\nbroke";
    return hear(f, COVEY__V1__RUN_RESPONSE__PART_FAILURE, &failure);
}

static void a_private_input_goes_to_its_owner_alone(void **state) {
    fixture *f = *state;
    for (unsigned party = 0; party < 3; party += 2) {
        f->dialogue = (cv_dialogue){.parcel = &f->parcel, .party = party};
        say_all(f);
        assert_int_equal(f->inputs_sent.size, 0);
    }
    f->dialogue = (cv_dialogue){.parcel = &f->parcel, .party = 1};
    say_all(f);
    assert_int_equal(f->inputs_sent.size, 2 * SIZE);
    assert_memory_equal(f->inputs_sent.data + SIZE, elements, SIZE);
}

static void replies_count_only_in_their_turn_and_size(void **state) {
    fixture *f = *state;
    assert_fails(hear_accepted(f, 2, SIZE), CV_ERR_PEER, "p1 broke the protocol");
    say_all(f);
    assert_fails(hear_result(f, 0, 0, 8), CV_ERR_PEER, "out of turn");
    assert_fails(hear_accepted(f, 1, SIZE), CV_ERR_PEER, "other sizes");
    assert_fails(hear_accepted(f, 2, SIZE + 1), CV_ERR_PEER, "other sizes");
    assert_ok(hear_accepted(f, 2, SIZE));
    assert_fails(hear_accepted(f, 2, SIZE), CV_ERR_PEER, "out of turn");
    assert_fails(hear_result(f, 1, 0, 8), CV_ERR_PEER, "out of turn");
    assert_fails(hear_result(f, 0, 0, 0), CV_ERR_PEER, "wrong size");
    assert_ok(hear_result(f, 0, 0, 7));
    assert_fails(hear_result(f, 0, 0, SIZE - 6), CV_ERR_PEER, "wrong size");
    assert_fails(hear_stats(f, 1, 1), CV_ERR_PEER, "out of turn");
    assert_ok(hear_result(f, 0, 7, SIZE - 7));
    assert_fails(hear_result(f, 1, 0, 8), CV_ERR_PEER, "out of turn");
    assert_fails(hear_stats(f, NAN, 1), CV_ERR_PEER, "impossible");
    assert_fails(hear_stats(f, -1, 1), CV_ERR_PEER, "impossible");
    assert_fails(hear_stats(f, 1, UINT64_MAX), CV_ERR_PEER, "impossible");
    assert_fails(cv_dialogue_end(&f->dialogue, CV_OK, "", &f->weight), CV_ERR_PEER, "too early");
    assert_ok(hear_stats(f, 1, 1));
    assert_fails(hear_stats(f, 1, 1), CV_ERR_PEER, "out of turn");
    assert_ok(cv_dialogue_end(&f->dialogue, CV_OK, "", &f->weight));
    assert_memory_equal(f->parcel.results[0].data[1], elements, SIZE);
}

static void a_cause_outweighs_its_echoes(void **state) {
    fixture *f = *state;
    assert_fails(hear_failure(f, COVEY__V1__FAILURE__CODE__CODE_CANCELLED, "p1"), CV_ERR_PEER,
                 "p1: it broke");
    cv_weight cancel = f->weight;
    assert_fails(hear_failure(f, COVEY__V1__FAILURE__CODE__CODE_PEER, "p1"), CV_ERR_PEER, "p1: ");
    cv_weight peer = f->weight;
    assert_fails(hear_failure(f, COVEY__V1__FAILURE__CODE__CODE_LIMIT, "p2"), CV_ERR_PEER,
                 "p1 reports: p2: it broke");
    cv_weight relayed = f->weight;
    assert_fails(hear_failure(f, COVEY__V1__FAILURE__CODE__CODE_INPUT, "p1"), CV_ERR_INPUT, "p1: ");
    assert_true(cancel < peer && peer < relayed && relayed < f->weight);
    assert_fails(cv_dialogue_end(&f->dialogue, CV_ERR_IO, "p1 is gone", &f->weight), CV_ERR_PEER,
                 "p1 is gone");
    assert_true(relayed < f->weight);
}

static void log_lines_cannot_steer_a_terminal(void **state) {
    fixture *f = *state;
    Covey__V1__LogLine line = COVEY__V1__LOG_LINE__INIT;
    line.text = "a\033[2J\r\np0: b\xc2\x9b \xc3\xa9";
    assert_ok(hear(f, COVEY__V1__RUN_RESPONSE__PART_LOG, &line));
    assert_string_equal(f->logged, "p1: a?[2J? p0: b?? \xc3\xa9");
}

static void noise_never_completes_a_job(void **state) {
    fixture *f = *state;
    say_all(f);
    assert_ok(hear_accepted(f, 2, SIZE));
    for (int trial = 0; trial < 20000; trial++) {
        uint8_t noise[16];
        cv_test_fill(noise, sizeof noise);
        noise[0] = (uint8_t)((1 + noise[0] % 6) << 3 | 2);
        noise[1] %= sizeof noise - 1;
        if (cv_dialogue_hear(&f->dialogue, noise, 2 + noise[1], &f->weight) != CV_OK)
            assert_contains(cv_message(), "p1");
    }
    assert_false(f->dialogue.is_complete);
}

#define dialogue_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        dialogue_test(a_private_input_goes_to_its_owner_alone),
        dialogue_test(replies_count_only_in_their_turn_and_size),
        dialogue_test(a_cause_outweighs_its_echoes),
        dialogue_test(log_lines_cannot_steer_a_terminal),
        dialogue_test(noise_never_completes_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
