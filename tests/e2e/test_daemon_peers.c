/* Two real daemons, and the test in the place of p2. */
#include <stdlib.h>

#include "base/buffer.h"
#include "daemon/frames.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

/* It heeds p0 alone. */
typedef struct mock {
    cv_rig *rig;
    cv_config config;
    cv_scheduler *scheduler;
    cv_tls *tls;
    cv_links *links;
    bool has[CV_CONTROL_DONE + 1];
    cv_control last[CV_CONTROL_DONE + 1];
    unsigned aborts;
    cv_rig_job *job;
} mock;

static void on_up(void *context, unsigned peer) {
    (void)context, (void)peer;
}

static void on_down(void *context, unsigned peer, const char *reason) {
    (void)context, (void)peer, (void)reason;
}

static void on_frame(void *context, unsigned peer, const uint8_t *head, size_t head_size,
                     void *body, size_t body_size) {
    mock *p2 = context;
    (void)head;
    if (peer == 0 && head_size == 0) {
        cv_control control = {0};
        assert_ok(cv_control_read(&p2->config, body, body_size, &control));
        p2->has[control.kind] = true;
        p2->last[control.kind] = control;
        p2->aborts += control.kind == CV_CONTROL_ABORT;
    }
    cv_buffer_free(body);
}

static void link_up(mock *p2) {
    static const cv_link_events events = {.up = on_up, .down = on_down, .frame = on_frame};
    cv_rig *rig = p2->rig;
    assert_ok(cv_config_load(cv_path_in(&rig->trial.folder, "p2.yaml").text, &p2->config));
    assert_ok(cv_scheduler_new(&rig->loop, 1, &p2->scheduler));
    assert_ok(cv_tls_new(&rig->loop, &p2->config.cluster, &p2->config.identity, &p2->tls));
    assert_ok(cv_links_start(p2->tls, p2->scheduler, 2, &events, p2, &p2->links));
    cv_rig_await_links(rig, 0);
    cv_rig_await_links(rig, 1);
}

/* Ends with a job that p0 and p1 have accepted. */
static int setup(void **state) {
    cv_rig_setup(state);
    mock *p2 = calloc(1, sizeof *p2);
    assert_non_null(p2);
    p2->rig = *state;
    *state = p2;
    cv_log_configure("mock", CV_LOG_ERROR);
    cv_rig_configure(p2->rig, 0, "timeouts: {idle: 3}");
    cv_trial_start(&p2->rig->trial, 0);
    cv_trial_start(&p2->rig->trial, 1);
    link_up(p2);
    p2->job = cv_rig_job_new(p2->rig, 5, 2);
    cv_rig_propose(p2->job, 1);
    cv_rig_propose(p2->job, 0);
    cv_rig_await(p2->rig, &p2->has[CV_CONTROL_NOTICE]);
    return 0;
}

static int teardown(void **state) {
    mock *p2 = *state;
    cv_rig_job_free(p2->job);
    cv_links_close(p2->links);
    cv_scheduler_close(p2->scheduler);
    cv_rig_teardown((void **)&p2->rig);
    cv_tls_free(p2->tls);
    cv_config_free(&p2->config);
    free(p2);
    return 0;
}

static void tell(mock *p2, unsigned peer, cv_control control) {
    control.id = p2->job->id;
    cv_control_send(p2->links, &p2->config, peer, &control);
}

/* Gives p0 the whole job, and returns its offer. */
static cv_control draw_offer(mock *p2) {
    tell(p2, 0, (cv_control){.kind = CV_CONTROL_NOTICE});
    cv_rig_send_inputs(p2->job, 0);
    cv_rig_await(p2->rig, &p2->has[CV_CONTROL_OFFER]);
    return p2->last[CV_CONTROL_OFFER];
}

static void send_data(mock *p2, uint32_t tag) {
    uint8_t head[CV_FRAME_HEAD_SIZE];
    memset(head, 0xff, sizeof head);
    cv_data_send(p2->links, 0, tag, head, "data", 4);
}

static void expect_failure(mock *p2, const char *text) {
    cv_rig_expect_failure(p2->job, 0, CV_CODE(PEER), text);
    cv_rig_expect_failure(p2->job, 1, CV_CODE(PEER), text);
}

static void an_abort_is_cleaned_and_passed_on(void **state) {
    cv_failure cause = {2, {CV_ERR_PEER, "caf\xc3\xa9 \x1b[2J\xff"}};
    tell(*state, 0, (cv_control){.kind = CV_CONTROL_ABORT, .failure = cause});
    expect_failure(*state, "p2: caf\xc3\xa9 ?[2J?");
}

static void a_malformed_control_message_costs_the_link(void **state) {
    mock *p2 = *state;
    cv_links_send(p2->links, 0, "", 0, "\x0a\x7f", 2);
    expect_failure(p2, "lost party p2 (it broke the protocol: a malformed control message)");
    cv_rig_await_links(p2->rig, 0);
}

static void a_malformed_head_costs_the_link(void **state) {
    mock *p2 = *state;
    cv_links_send(p2->links, 0, "abc", 3, "", 0);
    expect_failure(p2, "a head of 3 bytes");
}

static void an_offer_needs_a_notice(void **state) {
    tell(*state, 0, (cv_control){.kind = CV_CONTROL_OFFER, .offer.window = 1});
    expect_failure(*state, "p2 sent an offer before its notice");
}

static void a_second_offer_fails_the_job(void **state) {
    cv_control offer = draw_offer(*state);
    tell(*state, 0, offer);
    tell(*state, 0, offer);
    expect_failure(*state, "p2 offered the job twice");
}

static void an_early_done_fails_the_job(void **state) {
    tell(*state, 0, (cv_control){.kind = CV_CONTROL_DONE});
    expect_failure(*state, "p2 said out of turn");
}

static void early_data_fails_the_job(void **state) {
    send_data(*state, draw_offer(*state).offer.tag);
    expect_failure(*state, "p2 sent data before the job was agreed");
}

static void data_that_the_job_refuses_fails_it(void **state) {
    cv_control offer = draw_offer(*state);
    tell(*state, 0, offer);
    send_data(*state, offer.offer.tag);
    expect_failure(*state, "p2");
}

static void data_for_another_use_of_the_slot_is_dropped(void **state) {
    uint32_t tag = draw_offer(*state).offer.tag;
    send_data(*state, tag - CV_MAX_JOBS);
    send_data(*state, tag + CV_MAX_JOBS);
    send_data(*state, UINT32_MAX);
    tell(*state, 0, (cv_control){.kind = CV_CONTROL_DONE});
    expect_failure(*state, "p2 said out of turn");
}

static void late_notices_get_one_answer(void **state) {
    mock *p2 = *state;
    tell(p2, 0, (cv_control){.kind = CV_CONTROL_DONE});
    for (unsigned k = 0; k < 100; k++)
        tell(p2, 0, (cv_control){.kind = CV_CONTROL_NOTICE});
    expect_failure(p2, "p2 said out of turn");
    cv_rig_pause(p2->rig, 300);
    assert_in_range(p2->aborts, 1, 2);
}

/* The mock never confirms, so the job ends by p0's time limit, and not by the lost link. */
static void a_party_that_is_done_may_go(void **state) {
    mock *p2 = *state;
    cv_control offer = draw_offer(p2);
    cv_rig_send_inputs(p2->job, 1);
    tell(p2, 1, (cv_control){.kind = CV_CONTROL_NOTICE});
    for (unsigned peer = 0; peer < 2; peer++) {
        tell(p2, peer, offer);
        cv_rig_await_log(p2->rig, peer, "started", 1);
        tell(p2, peer, (cv_control){.kind = CV_CONTROL_DONE});
    }
    cv_links_close(p2->links);
    p2->links = NULL;
    expect_failure(p2, "p0: the job has not ended 3 s after a peer said it had");
}

#define MOCK_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        MOCK_TEST(an_abort_is_cleaned_and_passed_on),
        MOCK_TEST(a_malformed_control_message_costs_the_link),
        MOCK_TEST(a_malformed_head_costs_the_link),
        MOCK_TEST(an_offer_needs_a_notice),
        MOCK_TEST(a_second_offer_fails_the_job),
        MOCK_TEST(an_early_done_fails_the_job),
        MOCK_TEST(early_data_fails_the_job),
        MOCK_TEST(data_that_the_job_refuses_fails_it),
        MOCK_TEST(data_for_another_use_of_the_slot_is_dropped),
        MOCK_TEST(late_notices_get_one_answer),
        MOCK_TEST(a_party_that_is_done_may_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
