#include "tests/support/proxy.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/test.h"

static int connect_to(uint16_t port) {
    struct sockaddr_in place = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&place, sizeof place) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

/* Returns the socket that can be read, or -1 once the proxy stops. `other` may be -1. */
static int await(const cv_test_proxy *proxy, int one, int other) {
    struct pollfd watched[] = {{proxy->stop[0], POLLIN, 0}, {one, POLLIN, 0}, {other, POLLIN, 0}};
    while (poll(watched, CV_COUNT(watched), -1) < 0)
        continue;
    return watched[0].revents != 0 ? -1 : watched[1].revents != 0 ? one : other;
}

static bool blows_fuse(cv_test_proxy *proxy, long size) {
    long left = proxy->fuse > 0 ? (proxy->fuse -= size) + size : 0;
    return left > 0 && left <= size;
}

static void copy(cv_test_proxy *proxy, int near, int far) {
    char buffer[1 << 16];
    for (int from; (from = await(proxy, near, far)) >= 0;) {
        ssize_t got = recv(from, buffer, sizeof buffer, 0);
        if (got <= 0 || blows_fuse(proxy, got) ||
            send(from == near ? far : near, buffer, (size_t)got, MSG_NOSIGNAL) != got)
            return;
    }
}

static const char *judge(const cv_test_proxy *proxy, const char *head, int *out_far) {
    if (proxy->answer != NULL)
        return proxy->answer;
    const char *colon = strchr(head, ':');
    if (strncmp(head, "CONNECT ", strlen("CONNECT ")) != 0 || colon == NULL)
        return "HTTP/1.1 400 Bad Request\r\n\r\n";
    char line[256];
    (void)snprintf(line, sizeof line, "\r\nProxy-Authorization: Basic %s\r\n",
                   proxy->credentials != NULL ? proxy->credentials : "");
    if (proxy->credentials != NULL && strstr(head, line) == NULL)
        return "HTTP/1.1 407 Proxy Authentication Required\r\n\r\n";
    uint16_t port = (uint16_t)strtoul(colon + 1, NULL, 10);
    for (size_t i = 0; i < CV_COUNT(proxy->allowed) && port != 0; i++) {
        if (proxy->allowed[i] != port)
            continue;
        *out_far = connect_to(port);
        return *out_far >= 0 ? "HTTP/1.0 200 Connection established\r\nVia: test\r\n\r\n"
                             : "HTTP/1.1 502 Bad Gateway\r\n\r\n";
    }
    return "HTTP/1.1 403 Forbidden\r\n\r\n";
}

static void *serve(void *context) {
    cv_test_tunnel *tunnel = context;
    char head[2048] = "";
    for (size_t size = 0; size + 1 < sizeof head && strstr(head, "\r\n\r\n") == NULL; size++)
        if (await(tunnel->proxy, tunnel->socket, -1) < 0 ||
            recv(tunnel->socket, &head[size], 1, 0) != 1)
            break;
    int far = -1;
    const char *answer = judge(tunnel->proxy, head, &far);
    tunnel->proxy->granted += far >= 0;
    (void)send(tunnel->socket, answer, strlen(answer), MSG_NOSIGNAL);
    if (far >= 0) {
        copy(tunnel->proxy, tunnel->socket, far);
        close(far);
    }
    close(tunnel->socket);
    return NULL;
}

static void *accept_all(void *context) {
    cv_test_proxy *proxy = context;
    while (proxy->tunnel_count < CV_COUNT(proxy->tunnels) &&
           await(proxy, proxy->listener, -1) >= 0) {
        cv_test_tunnel *tunnel = &proxy->tunnels[proxy->tunnel_count];
        tunnel->proxy = proxy;
        tunnel->socket = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC);
        if (tunnel->socket >= 0 && pthread_create(&tunnel->thread, NULL, serve, tunnel) == 0)
            proxy->tunnel_count++;
    }
    return NULL;
}

void cv_test_proxy_start(cv_test_proxy *proxy) {
    assert_ok(cv_address_reserve(&proxy->address, &proxy->listener));
    assert_int_equal(listen(proxy->listener, SOMAXCONN), 0);
    assert_int_equal(pipe2(proxy->stop, O_CLOEXEC), 0);
    assert_int_equal(pthread_create(&proxy->thread, NULL, accept_all, proxy), 0);
}

void cv_test_proxy_stop(cv_test_proxy *proxy) {
    if (proxy->address.port != 0) {
        assert_int_equal(write(proxy->stop[1], "", 1), 1);
        pthread_join(proxy->thread, NULL);
        for (unsigned i = 0; i < proxy->tunnel_count; i++)
            pthread_join(proxy->tunnels[i].thread, NULL);
        close(proxy->listener);
        close(proxy->stop[0]);
        close(proxy->stop[1]);
    }
    memset(proxy, 0, sizeof *proxy);
}

cv_address cv_test_filtered_port(int out_sockets[2]) {
    cv_address address;
    assert_ok(cv_address_reserve(&address, &out_sockets[0]));
    assert_int_equal(listen(out_sockets[0], 0), 0);
    out_sockets[1] = connect_to(address.port);
    assert_int_equal(poll(&(struct pollfd){out_sockets[0], POLLIN, 0}, 1, -1), 1);
    return address;
}
