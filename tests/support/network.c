#include "tests/support/network.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/log.h"
#include "crypto/random.h"

enum { PULSE_MS = 2, HURRIED_TICK_MS = 10 };

cv_test_net cv_net;

static const char *const names[CV_NET_IDENTITIES] = {"p0", "p1", "p2", "alice", "eve"};

static void fill_cluster(cv_cluster *cluster, const cv_address *addresses) {
    for (unsigned i = 0; i < CV_NET_PARTIES; i++)
        assert_ok(cv_cluster_add_party(cluster, names[i], addresses[i].text,
                                       &cv_net.identities[i].certificate));
    assert_ok(cv_cluster_add_client(cluster, names[CV_NET_CLIENT],
                                    &cv_net.identities[CV_NET_CLIENT].certificate));
    cluster->path = strdup("here/cluster.yaml");
}

static void hurry(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_timer_t *timer = (uv_timer_t *)handle;
    if (handle->type == UV_TIMER && uv_is_active(handle) &&
        uv_timer_get_repeat(timer) > HURRIED_TICK_MS) {
        uv_timer_set_repeat(timer, HURRIED_TICK_MS);
        uv_timer_again(timer);
    }
}

static void on_pulse(uv_timer_t *pulse) {
    if (cv_net.is_hurried)
        uv_walk(pulse->loop, hurry, NULL);
}

int cv_net_set_up(void **state) {
    (void)state;
    cv_net = (cv_test_net){.log = memfd_create("log", 0), .real_stderr = dup(STDERR_FILENO)};
    unsetenv("COVEY_PROXY");
    cv_log_configure("test", CV_LOG_DEBUG);
    assert_ok(cv_crypto_init());
    assert_int_equal(uv_loop_init(&cv_net.loop), 0);
    uv_timer_init(&cv_net.loop, &cv_net.pulse);
    uv_timer_start(&cv_net.pulse, on_pulse, PULSE_MS, PULSE_MS);
    assert_ok(cv_scheduler_new(&cv_net.loop, 0, &cv_net.scheduler));
    for (unsigned i = 0; i < CV_NET_IDENTITIES; i++)
        assert_ok(cv_identity_generate(names[i], &cv_net.identities[i]));
    cv_address addresses[CV_NET_PARTIES];
    for (unsigned i = 0; i < CV_NET_PARTIES; i++)
        assert_ok(cv_address_reserve(&addresses[i], &cv_net.ports[i]));
    fill_cluster(&cv_net.cluster, addresses);
    fill_cluster(&cv_net.variant, addresses);
    dup2(cv_net.log, STDERR_FILENO);
    return 0;
}

static char *read_log(void) {
    off_t size = lseek(cv_net.log, 0, SEEK_END);
    char *text = calloc(1, (size_t)size + 1);
    if (text == NULL || pread(cv_net.log, text, (size_t)size, 0) < 0)
        cv_test_fail("cannot read the log");
    return text;
}

/* The log is passed on, since it holds cmocka's own complaints too. */
static void restore_stderr(void) {
    dup2(cv_net.real_stderr, STDERR_FILENO);
    char *text = read_log();
    (void)fputs(text, stderr);
    free(text);
    close(cv_net.real_stderr);
    close(cv_net.log);
}

int cv_net_tear_down(void **state) {
    (void)state;
    restore_stderr();
    for (unsigned i = 0; i < CV_NET_PARTIES; i++) {
        cv_net_stop(i);
        close(cv_net.ports[i]);
    }
    cv_scheduler_close(cv_net.scheduler);
    uv_unref((uv_handle_t *)&cv_net.pulse);
    cv_net_run_until(!uv_loop_alive(&cv_net.loop));
    uv_close((uv_handle_t *)&cv_net.pulse, NULL);
    uv_run(&cv_net.loop, UV_RUN_DEFAULT);
    for (unsigned i = 0; i < cv_net.end_count; i++)
        cv_tls_free(cv_net.ends[i]);
    for (unsigned i = 0; i < CV_NET_IDENTITIES; i++)
        cv_identity_free(&cv_net.identities[i]);
    cv_cluster_free(&cv_net.cluster);
    cv_cluster_free(&cv_net.variant);
    return uv_loop_close(&cv_net.loop);
}

cv_tls *cv_net_tls(const cv_cluster *cluster, unsigned identity) {
    assert_true(cv_net.end_count < CV_COUNT(cv_net.ends));
    cv_tls **end = &cv_net.ends[cv_net.end_count++];
    assert_ok(cv_tls_new(&cv_net.loop, cluster, &cv_net.identities[identity], end));
    return *end;
}

/* Checks the order of events too: `is_up` is what must have held before this one. */
static cv_net_view *view_of(cv_net_party *party, unsigned peer, bool is_up) {
    assert_non_null(party->links);
    assert_int_equal(party->of[peer].ups - party->of[peer].downs, is_up);
    return &party->of[peer];
}

static void after_event(cv_net_party *party) {
    if (party->after_event != NULL)
        party->after_event(party);
}

static void on_up(void *context, unsigned peer) {
    view_of(context, peer, false)->ups++;
    after_event(context);
}

static void on_down(void *context, unsigned peer, const char *reason) {
    cv_net_view *view = view_of(context, peer, true);
    view->downs++;
    (void)snprintf(view->reason, sizeof view->reason, "%s", reason);
    after_event(context);
}

static void on_frame(void *context, unsigned peer, const uint8_t *head, size_t head_size,
                     void *body, size_t body_size) {
    cv_net_view *view = view_of(context, peer, true);
    view->frames++;
    assert_ok(
        cv_bytes_append(&view->received, (size_t[]){head_size, body_size}, 2 * sizeof(size_t)));
    assert_ok(cv_bytes_append(&view->received, head, head_size));
    assert_ok(cv_bytes_append(&view->received, body, body_size));
    cv_buffer_free(body);
    after_event(context);
}

void cv_net_start_as(unsigned party, const cv_cluster *cluster, unsigned identity) {
    static const cv_link_events events = {on_up, on_down, on_frame};
    cv_net_party *p = &cv_net.parties[party];
    cv_tls *tls = p->tls = cv_net_tls(cluster, identity);
    cv_tls_set_proxy(tls, &cv_net.proxies[party]);
    assert_ok(cv_links_start(tls, cv_net.scheduler, party, &events, p, &p->links));
    assert_ok(cv_server_new(tls, cv_net.methods, cv_net.method_count, p, &p->server));
    const cv_member *own = &cluster->parties[party];
    assert_ok(cv_listener_open(tls, cv_member_has_address(own) ? &own->address : NULL, p->links,
                               p->server, &p->listener));
}

void cv_net_start(unsigned party) {
    cv_net_start_as(party, &cv_net.cluster, party);
}

void cv_net_stop(unsigned party) {
    cv_net_party *p = &cv_net.parties[party];
    cv_listener_close(p->listener);
    cv_server_close(p->server);
    cv_links_close(p->links);
    for (unsigned i = 0; i < CV_NET_PARTIES; i++)
        cv_bytes_free(&p->of[i].received);
    *p = (cv_net_party){0};
}

void cv_net_turn(void) {
    uv_run(&cv_net.loop, UV_RUN_ONCE);
}

void cv_net_run_for(unsigned milliseconds) {
    for (uint64_t end = uv_hrtime() + milliseconds * UINT64_C(1000000); uv_hrtime() < end;)
        cv_net_turn();
}

unsigned cv_net_logged(const char *text) {
    char *log = read_log();
    unsigned count = 0;
    for (const char *at = log; (at = strstr(at, text)) != NULL; at++)
        count++;
    free(log);
    return count;
}

const char *cv_net_fingerprint(unsigned identity) {
    static char text[2 * CV_DIGEST_SIZE + 1];
    cv_digest_text(&cv_net.identities[identity].certificate.fingerprint, text);
    return text;
}

int cv_net_connect(unsigned party) {
    const cv_address *address = &cv_net.cluster.parties[party].address;
    struct sockaddr_in place;
    assert_int_equal(uv_ip4_addr(address->host, address->port, &place), 0);
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&place, sizeof place) != 0)
        cv_test_fail("cannot connect: %s", strerror(errno));
    assert_int_equal(fcntl(descriptor, F_SETFL, O_NONBLOCK), 0);
    return descriptor;
}

static bool has_ended(int descriptor) {
    char bytes[4096];
    ssize_t got = recv(descriptor, bytes, sizeof bytes, 0);
    return got == 0 || (got < 0 && errno != EAGAIN);
}

void cv_net_await_end(int descriptor) {
    cv_net_run_until(has_ended(descriptor));
    close(descriptor);
}

static bool is_settled(const SSL *ssl, int result) {
    int error = SSL_get_error(ssl, result);
    ERR_clear_error();
    return error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE;
}

SSL *cv_net_bare_open(unsigned party, const cv_identity *identity, const char *alpn, int version) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    assert_true(SSL_set_max_proto_version(ssl, version));
    if (identity != NULL)
        assert_true(SSL_use_cert_and_key(ssl, identity->x509, identity->key, NULL, 1));
    if (alpn != NULL) {
        char list[64];
        int size = snprintf(list, sizeof list, "%c%s", (char)strlen(alpn), alpn);
        assert_int_equal(SSL_set_alpn_protos(ssl, (uint8_t *)list, (unsigned)size), 0);
    }
    assert_true(SSL_set_fd(ssl, cv_net_connect(party)));
    cv_net_run_until(is_settled(ssl, SSL_connect(ssl)));
    return ssl;
}

void cv_net_bare_write(SSL *ssl, const void *data, size_t size) {
    size_t written = 0;
    cv_net_run_until(is_settled(ssl, SSL_write_ex(ssl, data, size, &written)));
    assert_int_equal(written, size);
}

bool cv_net_bare_read(SSL *ssl, void *out, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t got = 0;
        cv_net_run_until(is_settled(ssl, SSL_read_ex(ssl, (char *)out + done, size - done, &got)));
        if (got == 0)
            return false;
        done += got;
    }
    return true;
}

void cv_net_bare_close(SSL *ssl) {
    close(SSL_get_fd(ssl));
    SSL_free(ssl);
}
