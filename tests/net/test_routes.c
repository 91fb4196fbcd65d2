/* Proxies, relays, and who stays admitted. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "net/grpc/channel.h"
#include "net/relay.h"
#include "net/splice.h"
#include "tests/support/network.h"
#include "tests/support/proxy.h"

enum { AN_HOUR_MS = 3600000, NOTE_SIZE = 1 + CV_NOTE_BODY_SIZE };

static cv_test_proxy proxy;
static cv_channel *channel;
static struct {
    bool is_closed;
    cv_error error;
    cv_bytes reply;
} asked;

/* Answers with the number of the party, and the request. */
static cv_status echo(void *context, const char *client, const uint8_t *request, size_t size,
                      cv_bytes *reply) {
    assert_string_equal(client, "alice");
    CV_TRY(
        cv_bytes_append(reply, &(uint8_t){(uint8_t)((cv_net_party *)context - cv_net.parties)}, 1));
    return cv_bytes_append(reply, request, size);
}

static int set_up(void **state) {
    static const cv_method method = {"/t/Echo", .unary = echo};
    cv_net_set_up(state);
    cv_net.methods = &method;
    cv_net.method_count = 1;
    for (unsigned i = 0; i < CV_NET_PARTIES; i++)
        proxy.allowed[i] = cv_net.cluster.parties[i].address.port;
    return 0;
}

static int tear_down(void **state) {
    cv_channel_close(channel);
    channel = NULL;
    cv_bytes_free(&asked.reply);
    int result = cv_net_tear_down(state);
    cv_test_proxy_stop(&proxy);
    return result;
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    (void)context;
    assert_ok(cv_bytes_append(&asked.reply, data, size));
}

static void on_closed(void *context, cv_status status, const char *text) {
    (void)context;
    asked.is_closed = true;
    cv_error_keep(&asked.error, CV_FAIL(status, "%s", text));
}

static cv_call *begin(void) {
    static const cv_call_events events = {.message = on_message, .closed = on_closed};
    cv_bytes_free(&asked.reply);
    asked.is_closed = false;
    asked.error.code = CV_OK;
    cv_call *call;
    assert_ok(cv_channel_call(channel, "/t/Echo", 0, &events, NULL, &call));
    return call;
}

static cv_status outcome(void) {
    cv_net_run_until(asked.is_closed);
    return cv_error_raise(&asked.error);
}

static cv_status ask_again(void) {
    cv_call *call = begin();
    assert_ok(cv_call_send(call, "", 0));
    cv_call_half_close(call);
    return outcome();
}

/* The client's cluster is the variant. */
static cv_status reach_as(unsigned identity, unsigned party, unsigned patience_ms) {
    static uint8_t request[1 << 20];
    cv_test_fill(request, sizeof request);
    cv_channel_close(channel);
    assert_ok(cv_channel_new(cv_net_tls(&cv_net.variant, identity), party, patience_ms, &channel));
    cv_call *call = begin();
    assert_ok(cv_call_send(call, request, sizeof request));
    cv_call_half_close(call);
    CV_TRY(outcome());
    assert_int_equal(asked.reply.size, 1 + sizeof request);
    assert_int_equal(asked.reply.data[0], party);
    assert_int_equal(memcmp(asked.reply.data + 1, request, sizeof request), 0);
    return CV_OK;
}

static cv_status reach(unsigned party) {
    return reach_as(CV_NET_CLIENT, party, 0);
}

static void go_via(unsigned party) {
    cv_net.variant.has_via = true;
    cv_net.variant.via = party;
}

static bool is_linked(unsigned one, unsigned other) {
    return cv_links_trouble(cv_net.parties[one].links, other) == NULL &&
           cv_links_trouble(cv_net.parties[other].links, one) == NULL;
}

static void start_all(void) {
    for (unsigned i = 0; i < CV_NET_PARTIES; i++)
        cv_net_start(i);
    cv_net_run_until(is_linked(0, 1) && is_linked(0, 2) && is_linked(1, 2));
}

static void put_p2_behind_the_proxy(const char *credentials) {
    proxy.credentials = "bWU6aHVudGVyMg=="; /* me:hunter2 */
    cv_test_proxy_start(&proxy);
    cv_net.cluster.parties[2].address = cv_net.variant.parties[2].address = (cv_address){0};
    cv_net.proxies[2].address = proxy.address;
    (void)snprintf(cv_net.proxies[2].credentials, CV_PROXY_CREDENTIALS_SIZE, "%s", credentials);
}

static void via_sends_all_through_one_party(void **state) {
    (void)state;
    start_all();
    go_via(1);
    for (unsigned party = 0; party < CV_NET_PARTIES; party++)
        assert_ok(reach(party));
    assert_true(cv_net_logged("relaying for alice to p0") > 0);
    assert_true(cv_net_logged("relaying for alice to p2") > 0);
}

static void an_outbound_only_party_calls_back_through_its_proxy(void **state) {
    (void)state;
    put_p2_behind_the_proxy("me:hunter2");
    start_all();
    unsigned before = proxy.granted;
    assert_ok(reach(2));
    assert_true(before >= 2 && proxy.granted > before);
    cv_net_stop(2);
    cv_net_run_until(cv_net.parties[0].of[2].downs > 0 && cv_net.parties[1].of[2].downs > 0);
    assert_fails(reach(2), CV_ERR_IO,
                 "p2 at no address (outbound-only): p0 cannot relay to it: no link");
}

static void an_outbound_only_party_relays_through_its_proxy(void **state) {
    (void)state;
    cv_address lan = cv_net.cluster.parties[2].address;
    put_p2_behind_the_proxy("me:hunter2");
    cv_net.variant.parties[2].address = lan;
    cv_net_start(0);
    cv_net_start_as(2, &cv_net.variant, 2);
    cv_net_run_until(is_linked(0, 2));
    go_via(2);
    unsigned before = proxy.granted;
    assert_ok(reach(0));
    assert_true(proxy.granted > before);
    assert_fails(reach(1), CV_ERR_IO, "p2 cannot relay to it: the proxy 127.0.0.1:");
    assert_contains(cv_message(), "\"502 Bad Gateway\"");
}

static void a_proxy_s_refusal_is_logged_without_the_password(void **state) {
    (void)state;
    put_p2_behind_the_proxy("me:hunter3");
    cv_net_start(2);
    cv_net_run_until(cv_net_logged("answered \"407 Proxy Authentication Required\"") >= 2);
    assert_true(cv_net_logged(proxy.address.text) >= 2);
    assert_int_equal(cv_net_logged("hunter") + cv_net_logged("bWU6aHVudGVy"), 0);
}

static void a_client_takes_only_its_own_proxy_variable(void **state) {
    (void)state;
    cv_net_start(0);
    cv_test_proxy_start(&proxy);
    setenv("https_proxy", proxy.address.text, 1);
    assert_ok(reach(0));
    unsetenv("https_proxy");
    assert_int_equal(proxy.granted, 0);
    setenv("COVEY_PROXY", proxy.address.text, 1);
    assert_ok(reach(0));
    assert_true(proxy.granted > 0);
}

static void bad_answers_of_a_proxy_are_named(void **state) {
    (void)state;
    static char endless[9000];
    memset(endless, 'x', sizeof endless - 1);
    const char *const cases[][2] = {
        {"SSH-2.0\r\n", "does not answer in HTTP"},
        {"", "closed the connection without an answer"},
        {"HTTP/1.1 403 No\033[2J\n\n", "answered \"403 No\" to CONNECT"},
        {endless, "has no end"}};
    for (size_t i = 0; i < CV_COUNT(cases); i++) {
        proxy.answer = cases[i][0];
        cv_test_proxy_start(&proxy);
        setenv("COVEY_PROXY", proxy.address.text, 1);
        assert_fails(reach(0), CV_ERR_IO, cases[i][1]);
        assert_contains(cv_message(), proxy.address.text);
        cv_test_proxy_stop(&proxy);
    }
}

static void a_relay_does_not_wait_for_the_direct_way_to_fail(void **state) {
    (void)state;
    start_all();
    int port;
    assert_ok(cv_address_reserve(&cv_net.variant.parties[2].address, &port));
    assert_ok(reach_as(CV_NET_CLIENT, 2, AN_HOUR_MS));
    close(port);
}

static void a_daemon_that_is_down_is_named_plainly(void **state) {
    (void)state;
    cv_net_start(0);
    assert_fails(reach(2), CV_ERR_IO, "connection refused; check that its coveyd is running");
    assert_contains(cv_message(), cv_net.cluster.parties[2].address.text);
    assert_null(strstr(cv_message(), "relay"));
}

static void the_relay_cannot_stand_in_for_the_party(void **state) {
    (void)state;
    cv_net.cluster.parties[2].address = cv_net.cluster.parties[0].address;
    cv_net_start(0);
    go_via(0);
    assert_fails(reach(2), CV_ERR_DENIED, "unknown certificate (/CN=p0");
}

static SSL *send_note(unsigned identity, uint8_t kind, const char *text) {
    char note[NOTE_SIZE] = {(char)kind};
    (void)snprintf(note + 1, sizeof note - 1, "%s", text);
    SSL *ssl = cv_net_bare_open(0, &cv_net.identities[identity], "covey-relay", TLS1_3_VERSION);
    cv_net_bare_write(ssl, note, sizeof note);
    return ssl;
}

static void assert_note_refused(uint8_t kind, const char *text, const char *reason) {
    char answer[NOTE_SIZE + 1] = "";
    SSL *ssl = send_note(CV_NET_CLIENT, kind, text);
    assert_true(cv_net_bare_read(ssl, answer, NOTE_SIZE));
    assert_int_equal(answer[0], CV_NOTE_REFUSED);
    assert_contains(answer, reason);
    assert_false(cv_net_bare_read(ssl, answer, 1));
    cv_net_bare_close(ssl);
}

static void it_relays_only_for_members_and_to_parties(void **state) {
    (void)state;
    start_all();
    cv_address elsewhere;
    int port;
    assert_ok(cv_address_reserve(&elsewhere, &port));
    assert_int_equal(listen(port, 1), 0);
    assert_note_refused(CV_NOTE_REACH, elsewhere.text, "no party is called");
    assert_note_refused(CV_NOTE_REACH, cv_net.cluster.parties[1].address.text,
                        "no party is called");
    assert_note_refused(CV_NOTE_REACH, "alice", "no party is called");
    assert_note_refused(CV_NOTE_REACH, "p0", "to itself");
    assert_note_refused(CV_NOTE_JOINED, "p1", "no known kind");
    assert_true(accept(port, NULL, NULL) < 0 && errno == EAGAIN);
    close(port);
    SSL *unasked = send_note(1, CV_NOTE_CALLING_BACK, "sixteen letters!");
    assert_false(cv_net_bare_read(unasked, &(char){0}, 1));
    cv_net_bare_close(unasked);
    go_via(0);
    assert_fails(reach_as(CV_NET_STRANGER, 1, 0), CV_ERR_DENIED, "its relay p0 at");
    assert_contains(cv_message(), cv_net_fingerprint(CV_NET_STRANGER));
    assert_int_equal(cv_net_logged("relaying for"), 0);
}

static void connections_and_relays_are_bounded(void **state) {
    (void)state;
    start_all();
    cv_tls_limit_connections(cv_net.parties[0].tls, 1);
    for (unsigned party = 0; party < 2; party++) {
        go_via(0);
        assert_ok(reach(party));
        cv_channel *held = channel;
        channel = NULL;
        assert_fails(reach(party), CV_ERR_IO, "limits.connections");
        cv_channel_close(held);
        cv_net_run_until(ask_again() == CV_OK);
    }
}

static void a_reload_ends_what_is_no_longer_admitted(void **state) {
    (void)state;
    start_all();
    go_via(0);
    for (unsigned party = 0; party < 2; party++) {
        cv_member *alice = cv_net.cluster.clients;
        assert_ok(reach(party));
        cv_call *call = begin();
        cv_listener_readmit(cv_net.parties[0].listener);
        assert_ok(cv_call_send(call, "", 0));
        cv_call_half_close(call);
        assert_ok(outcome());

        begin();
        cv_net.cluster.clients = NULL;
        cv_net.cluster.client_count = 0;
        cv_listener_readmit(cv_net.parties[0].listener);
        assert_int_equal(outcome(), CV_ERR_IO);
        assert_fails(reach(party), CV_ERR_DENIED, "does not know our certificate");
        cv_net.cluster.clients = alice;
        cv_net.cluster.client_count = 1;
    }
}

static void a_party_changes_its_key_while_the_files_differ(void **state) {
    (void)state;
    const cv_certificate *next = &cv_net.identities[CV_NET_STRANGER].certificate;
    cv_net.cluster.parties[1].next_certificate = *next;
    cv_net.variant.parties[1].certificate = *next;
    cv_net_start(0);
    cv_net_start_as(1, &cv_net.variant, CV_NET_STRANGER);
    cv_net_run_until(is_linked(0, 1));
    cv_net.cluster.parties[1].next_certificate = (cv_certificate){0};
    cv_listener_readmit(cv_net.parties[0].listener);
    cv_net_run_until(cv_net.parties[0].of[1].downs > 0);
    assert_contains(cv_net.parties[0].of[1].reason, "no longer lists its certificate");
}

static void on_spliced(void *context) {
    cv_splice **splice = context;
    cv_splice_close(*splice);
    *splice = NULL;
}

/* Returns how much was taken before the splice stopped reading. */
static size_t fill(int socket) {
    static const uint8_t block[1 << 16];
    size_t total = 0;
    for (unsigned idle_turns = 0; idle_turns < 10; cv_net_turn()) {
        ssize_t sent = send(socket, block, sizeof block, MSG_NOSIGNAL);
        idle_turns = sent > 0 ? 0 : idle_turns + 1;
        total += sent > 0 ? (size_t)sent : 0;
        assert_true(total < 32 << 20);
    }
    return total;
}

static bool has_drained(int socket, size_t *total) {
    static uint8_t block[1 << 16];
    ssize_t got = recv(socket, block, sizeof block, 0);
    *total += got > 0 ? (size_t)got : 0;
    return got == 0;
}

static void a_splice_pushes_back_and_passes_each_end_on(void **state) {
    (void)state;
    int pairs[2][2];
    cv_socket *inner[2];
    size_t sent[2];
    for (unsigned i = 0; i < 2; i++) {
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pairs[i]), 0);
        assert_ok(cv_socket_new(&cv_net.loop, pairs[i][1], &inner[i]));
    }
    cv_splice *splice;
    assert_ok(cv_splice_start(&cv_net.loop, inner[0], inner[1], on_spliced, &splice, &splice));
    for (unsigned i = 0; i < 2; i++)
        sent[i] = fill(pairs[i][0]);
    for (unsigned i = 0; i < 2; i++) {
        size_t got = 0;
        assert_non_null(splice);
        shutdown(pairs[i][0], SHUT_WR);
        cv_net_run_until(has_drained(pairs[1 - i][0], &got));
        assert_int_equal(got, sent[i]);
    }
    assert_null(splice);
    close(pairs[0][0]);
    close(pairs[1][0]);
}

#define route_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        route_test(via_sends_all_through_one_party),
        route_test(an_outbound_only_party_calls_back_through_its_proxy),
        route_test(an_outbound_only_party_relays_through_its_proxy),
        route_test(a_proxy_s_refusal_is_logged_without_the_password),
        route_test(a_client_takes_only_its_own_proxy_variable),
        route_test(bad_answers_of_a_proxy_are_named),
        route_test(a_relay_does_not_wait_for_the_direct_way_to_fail),
        route_test(a_daemon_that_is_down_is_named_plainly),
        route_test(the_relay_cannot_stand_in_for_the_party),
        route_test(it_relays_only_for_members_and_to_parties),
        route_test(connections_and_relays_are_bounded),
        route_test(a_reload_ends_what_is_no_longer_admitted),
        route_test(a_party_changes_its_key_while_the_files_differ),
        route_test(a_splice_pushes_back_and_passes_each_end_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
