/* What stands between sites, on loopback: an HTTP CONNECT proxy on threads of its own, and a port
 * that drops packets. Each function fails the running test if it cannot do its work. */
#ifndef CV_TESTS_SUPPORT_PROXY_H
#define CV_TESTS_SUPPORT_PROXY_H

#include <pthread.h>
#include <stdatomic.h>

#include "net/address.h"

typedef struct cv_test_tunnel {
    struct cv_test_proxy *proxy;
    pthread_t thread;
    int socket;
} cv_test_tunnel;

typedef struct cv_test_proxy {
    /* Set before it starts. It connects only to these ports of 127.0.0.1, whatever host is named.
     */
    uint16_t allowed[4];
    const char *credentials; /* in base64, or NULL */
    const char *answer;      /* given to every request in place of a tunnel, or NULL */

    cv_address address;
    atomic_uint granted;
    atomic_long fuse; /* if set, the tunnel that carries the last of this many more bytes is cut */

    int listener, stop[2];
    pthread_t thread;
    cv_test_tunnel tunnels[1024];
    unsigned tunnel_count;
} cv_test_proxy;

void cv_test_proxy_start(cv_test_proxy *proxy);

/* Once its users have stopped. Leaves it zeroed, and accepts a zeroed one. */
void cv_test_proxy_stop(cv_test_proxy *proxy);

/* Makes a port that never answers: a listener whose queue is full. The caller closes both. */
cv_address cv_test_filtered_port(int out_sockets[2]);

#endif
