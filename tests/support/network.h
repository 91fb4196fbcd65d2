/* A cluster's network on loopback, all on one loop, and a bare TLS client that can say anything. */
#ifndef CV_TESTS_SUPPORT_NETWORK_H
#define CV_TESTS_SUPPORT_NETWORK_H

#include <openssl/ssl.h>

#include "net/listener.h"
#include "tests/support/test.h"

enum { CV_NET_PARTIES = 3, CV_NET_CLIENT = CV_NET_PARTIES, CV_NET_STRANGER, CV_NET_IDENTITIES };

/* What a party has seen of one peer. */
typedef struct cv_net_view {
    unsigned ups, downs, frames;
    char reason[CV_MESSAGE_SIZE];
    cv_bytes received; /* each frame's head size and body size as size_t, its head and its body */
} cv_net_view;

typedef struct cv_net_party {
    cv_tls *tls;
    cv_links *links;
    cv_server *server;
    cv_listener *listener;
    cv_net_view of[CV_NET_PARTIES];
    void (*after_event)(struct cv_net_party *party); /* may be NULL */
} cv_net_party;

/* The parties are p0, p1 and p2, the client is alice, and the cluster does not list eve. */
typedef struct cv_test_net {
    uv_loop_t loop;
    uv_timer_t pulse;
    cv_scheduler *scheduler;
    cv_identity identities[CV_NET_IDENTITIES];
    cv_cluster cluster, variant; /* alike at first; a test may change the variant */
    int ports[CV_NET_PARTIES];
    cv_net_party parties[CV_NET_PARTIES];
    cv_proxy proxies[CV_NET_PARTIES]; /* that each party is started with */
    const cv_method *methods;
    size_t method_count;
    bool is_hurried; /* streams tick 25 times as fast, so their time-outs come that much sooner */
    cv_tls *ends[64];
    unsigned end_count;
    int log, real_stderr;
} cv_test_net;

extern cv_test_net cv_net;

int cv_net_set_up(void **state);
int cv_net_tear_down(void **state);
#define cv_net_test(test) cmocka_unit_test_setup_teardown(test, cv_net_set_up, cv_net_tear_down)

/* Lasts until the test ends. */
cv_tls *cv_net_tls(const cv_cluster *cluster, unsigned identity);

/* A party without an address opens no port. */
void cv_net_start(unsigned party);
void cv_net_start_as(unsigned party, const cv_cluster *cluster, unsigned identity);
void cv_net_stop(unsigned party);

/* Runs the loop once, for at most a few milliseconds. */
void cv_net_turn(void);
void cv_net_run_for(unsigned milliseconds);

#define cv_net_run_until(condition)                                                          \
    for (uint64_t cv_end = uv_hrtime() + UINT64_C(30000000000); !(condition); cv_net_turn()) \
        if (uv_hrtime() > cv_end)                                                            \
    cv_test_fail("gave up waiting for %s", #condition)

/* How often `text` was logged since the test began. */
unsigned cv_net_logged(const char *text);

/* The fingerprint of an identity, good until the next call. */
const char *cv_net_fingerprint(unsigned identity);

/* A TCP connection that does not block. */
int cv_net_connect(unsigned party);

/* Runs the loop until the other end closes the connection, and then closes it too. */
void cv_net_await_end(int descriptor);

/* Ends the handshake or fails to. `identity` and `alpn` may be NULL. Checks no certificate. */
SSL *cv_net_bare_open(unsigned party, const cv_identity *identity, const char *alpn, int version);
void cv_net_bare_write(SSL *ssl, const void *data, size_t size);

/* Returns false if the connection ends first. */
bool cv_net_bare_read(SSL *ssl, void *out, size_t size);
void cv_net_bare_close(SSL *ssl);

#endif
