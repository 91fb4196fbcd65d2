#include <unistd.h>

#include "tests/support/network.h"

static void assert_refused(const cv_identity *identity, const char *alpn, int version,
                           const char *logged) {
    unsigned before = cv_net_logged(logged);
    SSL *ssl = cv_net_bare_open(0, identity, alpn, version);
    uint8_t byte;
    assert_false(cv_net_bare_read(ssl, &byte, 1));
    cv_net_run_until(cv_net_logged(logged) > before);
    cv_net_bare_close(ssl);
}

static SSL *open_served(void) {
    SSL *ssl = cv_net_bare_open(0, &cv_net.identities[CV_NET_CLIENT], "h2", TLS1_3_VERSION);
    uint8_t header[9];
    assert_true(cv_net_bare_read(ssl, header, sizeof header));
    assert_int_equal(header[3], 4); /* HTTP/2's SETTINGS */
    return ssl;
}

static void a_client_gets_aes_128_and_no_ticket(void **state) {
    (void)state;
    cv_net_start(0);
    SSL *ssl = open_served();
    assert_string_equal(SSL_get_cipher_name(ssl), "TLS_AES_128_GCM_SHA256");
    assert_false(SSL_SESSION_is_resumable(SSL_get0_session(ssl)));
    assert_int_equal(X509_cmp(SSL_get0_peer_certificate(ssl), cv_net.identities[0].x509), 0);
    cv_net_bare_close(ssl);
}

static void only_tls_1_3_with_a_known_protocol_is_served(void **state) {
    (void)state;
    cv_net_start(0);
    const cv_identity *alice = &cv_net.identities[CV_NET_CLIENT];
    assert_refused(alice, "h2", TLS1_2_VERSION,
                   "(unsupported protocol); covey speaks only TLS 1.3");
    assert_refused(alice, NULL, TLS1_3_VERSION, "named no protocol with ALPN");
    assert_refused(alice, "http/1.1", TLS1_3_VERSION, "no application protocol");
    assert_refused(NULL, "h2", TLS1_3_VERSION, "showed no certificate");
}

static void a_certificate_counts_only_for_its_own_role(void **state) {
    (void)state;
    cv_net_start(0);
    assert_refused(&cv_net.identities[1], "h2", TLS1_3_VERSION, "under \"clients\"");
    assert_refused(&cv_net.identities[CV_NET_CLIENT], "covey-link", TLS1_3_VERSION,
                   "under \"parties\"");
    assert_refused(&cv_net.identities[0], "covey-link", TLS1_3_VERSION, "our own certificate");
}

static void a_known_name_on_another_key_is_refused(void **state) {
    (void)state;
    cv_net_start(0);
    cv_identity impostor;
    assert_ok(cv_identity_generate("alice", &impostor));
    for (unsigned i = 0; i < 3; i++)
        assert_refused(&impostor, "h2", TLS1_3_VERSION, "unknown certificate (/CN=alice");
    assert_int_equal(cv_net_logged("warning"), 1);
    cv_identity_free(&impostor);
}

static void garbage_ends_the_connection(void **state) {
    (void)state;
    cv_net_start(0);
    for (unsigned i = 0; i < 40; i++) {
        uint8_t bytes[205] = {22, 3, 1, 0, 200, 1, 0, 0, 196};
        size_t kept = i % 2 == 0 ? 0 : 9; /* every other one starts as a ClientHello does */
        cv_test_fill(bytes + kept, sizeof bytes - kept);
        int descriptor = cv_net_connect(0);
        assert_int_equal(write(descriptor, bytes, sizeof bytes), sizeof bytes);
        shutdown(descriptor, SHUT_WR);
        cv_net_await_end(descriptor);
    }
    cv_net_bare_close(open_served());
}

static void silent_and_dawdling_handshakes_time_out(void **state) {
    (void)state;
    cv_net.is_hurried = true;
    cv_net_start(0);
    cv_net_await_end(cv_net_connect(0));
    assert_int_equal(cv_net_logged("silent for 3 seconds"), 1);
    int descriptor = cv_net_connect(0);
    uint8_t record[5000] = {22, 3, 1, 63, 0};
    for (size_t i = 0; i < sizeof record && send(descriptor, &record[i], 1, MSG_NOSIGNAL) == 1; i++)
        cv_net_run_for(2);
    assert_int_equal(cv_net_logged("did not finish the handshake in 10 seconds"), 1);
    close(descriptor);
}

static void idle_connections_make_way_for_a_client(void **state) {
    (void)state;
    cv_net_start(0);
    int idle[200];
    for (size_t i = 0; i < CV_COUNT(idle); i++) {
        idle[i] = cv_net_connect(0);
        uv_run(&cv_net.loop, UV_RUN_NOWAIT);
    }
    cv_net_bare_close(open_served());
    cv_net_await_end(idle[0]);
    assert_int_equal(cv_net_logged("silent"), 0);
    for (size_t i = 1; i < CV_COUNT(idle); i++)
        close(idle[i]);
}

static void a_client_has_a_bounded_number_of_connections(void **state) {
    (void)state;
    cv_net_start(0);
    SSL *held[128];
    for (size_t i = 0; i < CV_COUNT(held); i++)
        held[i] = open_served();
    assert_refused(&cv_net.identities[CV_NET_CLIENT], "h2", TLS1_3_VERSION,
                   "alice has 128 connections already");
    for (size_t i = 0; i < CV_COUNT(held); i++)
        cv_net_bare_close(held[i]);
}

static void a_port_in_use_is_named(void **state) {
    (void)state;
    cv_net_start(0);
    const cv_address *address = &cv_net.cluster.parties[0].address;
    cv_listener *listener;
    assert_fails(cv_listener_open(cv_net_tls(&cv_net.cluster, 0), address, NULL, NULL, &listener),
                 CV_ERR_IO, "already in use");
    assert_contains(cv_message(), address->text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cv_net_test(a_client_gets_aes_128_and_no_ticket),
        cv_net_test(only_tls_1_3_with_a_known_protocol_is_served),
        cv_net_test(a_certificate_counts_only_for_its_own_role),
        cv_net_test(a_known_name_on_another_key_is_refused),
        cv_net_test(garbage_ends_the_connection),
        cv_net_test(silent_and_dawdling_handshakes_time_out),
        cv_net_test(idle_connections_make_way_for_a_client),
        cv_net_test(a_client_has_a_bounded_number_of_connections),
        cv_net_test(a_port_in_use_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
