/* Flow control, against a peer that the test plays frame by frame. */
#include "base/buffer.h"
#include "crypto/random.h"
#include "mpc/mailbox.h"
#include "tests/support/test.h"

enum { WINDOW = 1000, SIZE = 300 }; /* two messages fit, with what their records cost */

static cv_mailbox mailbox;
static char sent[64]; /* a letter for each frame's kind */
static const uint8_t message[SIZE];

static void record(void *self, unsigned peer, const uint8_t head[CV_FRAME_HEAD_SIZE],
                   const void *body, size_t size) {
    (void)self, (void)peer, (void)body, (void)size;
    sent[strlen(sent)] = "DHPOCE"[head[0]];
}

static int set_up(void **state) {
    (void)state;
    static const cv_transport transport = {.send = record};
    memset(sent, 0, sizeof sent);
    assert_ok(cv_crypto_init());
    assert_ok(cv_mailbox_init(&mailbox, &transport, 1, "p1", WINDOW));
    cv_mailbox_grant(&mailbox, WINDOW);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    cv_mailbox_free(&mailbox);
    return 0;
}

static cv_status deliver(uint8_t kind, uint64_t tag, size_t size) {
    uint8_t head[CV_FRAME_HEAD_SIZE] = {kind};
    memcpy(head + 1, &tag, sizeof tag);
    return cv_mailbox_deliver(&mailbox, head, size > 0 ? cv_buffer_new(size) : NULL, size);
}

static cv_status receive(uint64_t tag, size_t size) {
    void *body = NULL;
    cv_status status =
        cv_mailbox_receive(&mailbox, &(cv_message_label){.tag.low = tag}, size, &body);
    cv_buffer_free(body);
    return status;
}

static void what_does_not_fit_waits_for_credit_or_a_pull(void **state) {
    (void)state;
    cv_backlog backlog = {0};
    for (uint64_t tag = 1; tag <= 5; tag++)
        assert_ok(
            cv_mailbox_send(&mailbox, (cv_message_label){.tag.low = tag}, message, SIZE, &backlog));
    assert_string_equal(sent, "DDHHH");
    assert_ok(deliver(CV_FRAME_PULL, 4, 0));
    assert_ok(deliver(CV_FRAME_CREDIT, 428, 0));
    assert_ok(deliver(CV_FRAME_PULL, 3, 0));
    assert_string_equal(sent, "DDHHHOD");
    assert_int_equal(backlog.held, 1);
    assert_fails(deliver(CV_FRAME_END, 0, 0), CV_ERR_PEER, "p1 took another path");
    cv_mailbox_shut(&mailbox);
    assert_int_equal(backlog.held, 0);
    assert_fails(receive(9, SIZE), CV_ERR_CANCELLED, "cancelled");
}

static void using_a_message_gives_credit_back(void **state) {
    (void)state;
    for (uint64_t tag = 1; tag <= 9; tag += 2) {
        assert_ok(deliver(CV_FRAME_DATA, tag, SIZE));
        assert_ok(deliver(CV_FRAME_DATA, tag + 1, SIZE));
        assert_ok(receive(tag + 1, SIZE));
        assert_ok(receive(tag, SIZE));
    }
    assert_string_equal(sent, "CCCCCCCCCC");
}

static void a_peer_that_breaks_the_rules_is_named(void **state) {
    (void)state;
    assert_ok(deliver(CV_FRAME_DATA, 1, SIZE));
    assert_fails(deliver(CV_FRAME_DATA, 1, 8), CV_ERR_PEER, "p1 sent a message twice");
    assert_fails(deliver(CV_FRAME_HELD, 1, 0), CV_ERR_PEER, "p1 announced a message twice");
    assert_fails(deliver(CV_FRAME_DATA, 2, 2 * (size_t)SIZE), CV_ERR_PEER, "more than its window");
    assert_fails(deliver(CV_FRAME_PULLED, 3, SIZE), CV_ERR_PEER, "not asked for");
    assert_fails(deliver(CV_FRAME_CREDIT, 1, 0), CV_ERR_PEER, "more credit than was used");
    assert_fails(deliver(200, 4, 8), CV_ERR_PEER, "unknown kind 200");
    assert_fails(receive(1, 8), CV_ERR_PEER, "p1 sent 300 bytes, expected 8");
}

static void a_peer_that_ends_early_is_not_waited_for(void **state) {
    (void)state;
    cv_block128 digest;
    assert_ok(deliver(CV_FRAME_DATA, 1, SIZE));
    assert_ok(deliver(CV_FRAME_END, 0, 0));
    assert_fails(cv_mailbox_await_end(&mailbox, &digest), CV_ERR_PEER, "another path");
    assert_fails(receive(2, SIZE), CV_ERR_PEER, "another path");
    assert_fails(deliver(CV_FRAME_DATA, 2, SIZE), CV_ERR_PEER, "after its last");
}

static void announcements_are_bounded(void **state) {
    (void)state;
    uint64_t tag = 0;
    while (tag < 1 << 21 && deliver(CV_FRAME_HELD, tag, 0) == CV_OK)
        tag++;
    assert_int_equal(tag, 1 << 20);
    assert_contains(cv_message(), "p1 announced too many");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(what_does_not_fit_waits_for_credit_or_a_pull),
        TEST(using_a_message_gives_credit_back),
        TEST(a_peer_that_breaks_the_rules_is_named),
        TEST(a_peer_that_ends_early_is_not_waited_for),
        TEST(announcements_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
