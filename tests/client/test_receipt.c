/* What the client does with a party's replies to Wait, those it should not send included. */
#include <math.h>
#include <stdio.h>

#include "client/caller.h"
#include "client/receipt.h"
#include "graph/type_message.h"
#include "net/visibility_message.h"
#include "tests/support/public.h"

enum { COUNT = 1000, SIZE = 4 * COUNT, PARTIES = 3 };

/* One result of COUNT integers is expected. */
typedef struct fixture {
    covey_program *program;
    covey_cluster *cluster;
    cv_report report;
    cv_audience audience;
    cv_receipt receipts[PARTIES], *receipt;
    cv_weight weight;
    char logged[64];
    cv_arena arena;
} fixture;

/* What a party says of that result. */
typedef struct claim {
    cv_visibility visibility;
    uint64_t size, bytes;
    int64_t count;
    unsigned ring_bits;
    double seconds;
    bool has_two;
} claim;

static uint8_t elements[SIZE];
static const cv_id id = {{7}};
static const claim honest = {.visibility = CV_PUBLIC, .size = SIZE, .count = COUNT};

static void record_line(void *context, const char *party, const char *line) {
    fixture *f = context;
    (void)snprintf(f->logged, sizeof f->logged, "%s: %s", party, line);
}

static int set_up(void **state) {
    static fixture f;
    cv_test_fill(elements, SIZE);
    f = (fixture){.program = cv_product_program("1000xi32"),
                  .audience = {.log = record_line, .log_context = &f},
                  .receipt = &f.receipts[1]};
    assert_covey_ok(covey_cluster_throwaway(NULL, &f.cluster));
    cv_draft draft = {.program = f.program, .stores = (const char *[]){""}};
    assert_ok(cv_report_expect(&f.report, &draft));
    for (unsigned k = 0; k < PARTIES; k++)
        f.receipts[k] =
            (cv_receipt){&f.cluster->members, k, &id, &f.audience, .expected = &f.report};
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    for (unsigned k = 0; k < PARTIES; k++)
        cv_receipt_clear(&f->receipts[k]);
    cv_report_free(&f->report);
    cv_arena_free(&f->arena);
    covey_program_free(f->program);
    return covey_cluster_close(f->cluster);
}

static cv_status hear(fixture *f, Covey__V1__WaitResponse__PartCase part, void *message) {
    Covey__V1__WaitResponse response = COVEY__V1__WAIT_RESPONSE__INIT;
    response.part_case = part;
    response.job = message; /* the parts share one place */
    ProtobufCBinaryData packed;
    assert_ok(cv_message_pack(&response.base, &f->arena, &packed));
    return cv_receipt_hear(f->receipt, packed.data, packed.len, &f->weight);
}

static cv_status hear_job(fixture *f, covey_state state) {
    Covey__V1__JobInfo job = COVEY__V1__JOB_INFO__INIT;
    job.job_id = cv_id_field(&id);
    job.state = (Covey__V1__JobState)state;
    return hear(f, COVEY__V1__WAIT_RESPONSE__PART_JOB, &job);
}

static cv_status hear_outcome(fixture *f, claim said) {
    Covey__V1__Piece piece = COVEY__V1__PIECE__INIT;
    piece.size = said.size;
    assert_ok(cv_type_message(&(cv_type){CV_I32, 1, {said.count}}, &f->arena, &piece.type));
    assert_ok(
        cv_visibility_message(&f->cluster->members, said.visibility, &f->arena, &piece.visibility));
    Covey__V1__JobOptions options = COVEY__V1__JOB_OPTIONS__INIT;
    options.ring_bits = said.ring_bits;
    Covey__V1__JobStats stats = COVEY__V1__JOB_STATS__INIT;
    stats.seconds = said.seconds;
    stats.bytes = said.bytes;
    Covey__V1__Outcome outcome = COVEY__V1__OUTCOME__INIT;
    outcome.options = &options;
    outcome.stats = &stats;
    outcome.results = (Covey__V1__Piece *[]){&piece, &piece};
    outcome.n_results = 1 + said.has_two;
    return hear(f, COVEY__V1__WAIT_RESPONSE__PART_OUTCOME, &outcome);
}

static cv_status hear_result(fixture *f, uint32_t index, size_t start, size_t size) {
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = index;
    chunk.data = cv_field_of(elements + start, size);
    return hear(f, COVEY__V1__WAIT_RESPONSE__PART_RESULT_CHUNK, &chunk);
}

static void replies_count_only_in_their_turn_and_size(void **state) {
    fixture *f = *state;
    assert_fails(hear_job(f, COVEY_STATE_FAILED), CV_ERR_PEER, "without a cause");
    assert_ok(hear_job(f, COVEY_STATE_RUNNING));
    assert_fails(hear_outcome(f, honest), CV_ERR_PEER, "p1 broke the protocol");
    assert_ok(hear_job(f, COVEY_STATE_DONE));
    assert_fails(hear_job(f, COVEY_STATE_RUNNING), CV_ERR_PEER, "had ended");
    assert_fails(hear_result(f, 0, 0, 8), CV_ERR_PEER, "out of turn");
    assert_ok(hear_outcome(f, honest));
    assert_fails(hear_outcome(f, honest), CV_ERR_PEER, "out of turn");
    assert_fails(hear_result(f, 1, 0, 8), CV_ERR_PEER, "out of turn");
    assert_fails(hear_result(f, 0, 0, 0), CV_ERR_PEER, "wrong size");
    assert_ok(hear_result(f, 0, 0, 7));
    assert_fails(hear_result(f, 0, 0, SIZE - 6), CV_ERR_PEER, "wrong size");
    assert_false(cv_receipt_is_complete(f->receipt));
    assert_ok(hear_result(f, 0, 7, SIZE - 7));
    assert_fails(hear_result(f, 1, 0, 8), CV_ERR_PEER, "out of turn");
    assert_true(cv_receipt_is_complete(f->receipt));
    assert_memory_equal(f->receipt->pieces[0].data, elements, SIZE);
}

static void an_outcome_gets_only_the_room_that_was_expected(void **state) {
    fixture *f = *state;
    const struct {
        claim said;
        const char *why;
    } cases[] = {
        {{CV_PUBLIC, UINT64_C(1) << 40, .count = COUNT}, "wrong size"},
        {{CV_PUBLIC, UINT64_C(4) << 30, .count = 1 << 30}, "wrong type"},
        {{0, SIZE, .count = COUNT}, "wrong size"}, /* p1 has no piece of what p0 alone sees */
        {{CV_PUBLIC, SIZE, .count = COUNT, .has_two = true}, "wrong number"},
        {{CV_PUBLIC, SIZE, .count = COUNT, .ring_bits = 96}, "options"},
        {{CV_PUBLIC, SIZE, .count = COUNT, .seconds = NAN}, "impossible"},
        {{CV_PUBLIC, SIZE, .count = COUNT, .seconds = -1}, "impossible"},
        {{CV_PUBLIC, SIZE, .count = COUNT, .bytes = UINT64_MAX}, "impossible"},
    };
    for (size_t k = 0; k < CV_COUNT(cases); k++) {
        cv_receipt_clear(f->receipt);
        assert_ok(hear_job(f, COVEY_STATE_DONE));
        assert_fails(hear_outcome(f, cases[k].said), CV_ERR_PEER, cases[k].why);
        assert_false(cv_receipt_is_complete(f->receipt));
    }
}

static cv_status combine_with_last(fixture *f, claim last) {
    const cv_receipt *all[PARTIES];
    for (unsigned k = 0; k < PARTIES; k++) {
        all[k] = f->receipt = &f->receipts[k];
        cv_receipt_clear(f->receipt);
        assert_ok(hear_job(f, COVEY_STATE_DONE));
        assert_ok(hear_outcome(f, k + 1 < PARTIES ? honest : last));
        assert_ok(hear_result(f, 0, 0, SIZE));
    }
    return cv_receipts_combine(all, PARTIES, &f->report);
}

static void parties_must_agree_on_options_and_visibilities(void **state) {
    fixture *f = *state;
    assert_fails(combine_with_last(f, (claim){2, SIZE, .count = COUNT}), CV_ERR_PEER,
                 "p0 and p2 disagree");
    assert_fails(combine_with_last(f, (claim){CV_PUBLIC, SIZE, .count = COUNT, .ring_bits = 128}),
                 CV_ERR_PEER, "p0 and p2 disagree");
    assert_ok(combine_with_last(f, honest));
    assert_memory_equal(covey_tensor_elements(f->report.results[0].tensor), elements, SIZE);
}

static void a_call_that_fetches_nothing_takes_no_result(void **state) {
    fixture *f = *state;
    f->receipt->expected = NULL;
    assert_ok(hear_job(f, COVEY_STATE_DONE));
    assert_ok(hear_outcome(f, honest));
    assert_true(cv_receipt_is_complete(f->receipt));
    assert_fails(hear_result(f, 0, 0, 8), CV_ERR_PEER, "out of turn");
}

static void log_lines_cannot_steer_a_terminal(void **state) {
    fixture *f = *state;
    Covey__V1__LogLine line = COVEY__V1__LOG_LINE__INIT;
    line.text = "a\033[2J\r\np0: b\xc2\x9b \xc3\xa9";
    assert_ok(hear(f, COVEY__V1__WAIT_RESPONSE__PART_LOG, &line));
    assert_string_equal(f->logged, "p1: a?[2J? p0: b?? \xc3\xa9");
}

static void noise_never_completes_a_job(void **state) {
    fixture *f = *state;
    assert_ok(hear_job(f, COVEY_STATE_DONE));
    for (int trial = 0; trial < 20000; trial++) {
        uint8_t noise[16];
        cv_test_fill(noise, sizeof noise);
        noise[0] = (uint8_t)((1 + noise[0] % 5) << 3 | 2);
        noise[1] %= sizeof noise - 1;
        if (cv_receipt_hear(f->receipt, noise, 2 + noise[1], &f->weight) != CV_OK)
            assert_contains(cv_message(), "p1");
    }
    assert_false(cv_receipt_is_complete(f->receipt));
}

#define receipt_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        receipt_test(replies_count_only_in_their_turn_and_size),
        receipt_test(an_outcome_gets_only_the_room_that_was_expected),
        receipt_test(parties_must_agree_on_options_and_visibilities),
        receipt_test(a_call_that_fetches_nothing_takes_no_result),
        receipt_test(log_lines_cannot_steer_a_terminal),
        receipt_test(noise_never_completes_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
