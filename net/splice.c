#include "net/splice.h"

#include <errno.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 64 << 10, HALF_OPEN_MS = 5000 };

/* The bytes from one socket to the other. */
typedef struct flow {
    cv_socket *from;
    bool has_ended;
    size_t start, end;
    uint8_t buffer[BUFFER_SIZE];
} flow;

struct cv_splice {
    void (*ended)(void *context);
    void *context;
    cv_timer *timer;
    flow flows[2];
};

static bool must_wait(ssize_t result) {
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

/* Moves one buffer at most, so that a fast flow leaves the loop to others. Returns whether
 * anything happened. */
static bool advance(flow *f, const cv_socket *to) {
    if (f->has_ended)
        return false;
    bool has_read = f->start == f->end;
    if (has_read) {
        ssize_t got = recv(f->from->descriptor, f->buffer, sizeof f->buffer, 0);
        if (must_wait(got))
            return false;
        if (got <= 0) {
            (void)shutdown(to->descriptor, SHUT_WR);
            f->has_ended = true;
            return true;
        }
        f->start = 0;
        f->end = (size_t)got;
    }
    ssize_t sent = send(to->descriptor, f->buffer + f->start, f->end - f->start, MSG_NOSIGNAL);
    if (must_wait(sent))
        return has_read;
    f->start += sent > 0 ? (size_t)sent : 0;
    f->has_ended = sent <= 0;
    return true;
}

static void watch(cv_splice *splice) {
    for (unsigned i = 0; i < 2; i++) {
        const flow *out = &splice->flows[i], *in = &splice->flows[1 - i];
        cv_socket_watch(out->from, (!out->has_ended && out->start == out->end ? UV_READABLE : 0) |
                                       (!in->has_ended && in->start < in->end ? UV_WRITABLE : 0));
    }
}

static void on_ready(void *context, int events) {
    (void)events;
    cv_splice *splice = context;
    flow *flows = splice->flows;
    bool has_moved = advance(&flows[0], flows[1].from);
    has_moved |= advance(&flows[1], flows[0].from);
    watch(splice);
    if (flows[0].has_ended && flows[1].has_ended)
        splice->ended(splice->context);
    else if (has_moved && (flows[0].has_ended || flows[1].has_ended))
        cv_timer_set(splice->timer, HALF_OPEN_MS);
}

cv_status cv_splice_start(uv_loop_t *loop, cv_socket *one, cv_socket *other,
                          void (*ended)(void *context), void *context, cv_splice **out) {
    cv_splice *splice = calloc(1, sizeof *splice);
    if (splice == NULL || cv_timer_new(loop, ended, context, &splice->timer) != CV_OK) {
        cv_socket_close(one);
        cv_socket_close(other);
        free(splice);
        return CV_FAIL(CV_ERR_MEMORY, "out of memory");
    }
    splice->ended = ended;
    splice->context = context;
    for (unsigned i = 0; i < 2; i++) {
        cv_socket *socket = splice->flows[i].from = i == 0 ? one : other;
        socket->ready = on_ready;
        socket->context = splice;
        cv_socket_tune(socket);
    }
    watch(splice);
    *out = splice;
    return CV_OK;
}

void cv_splice_close(cv_splice *splice) {
    if (splice == NULL)
        return;
    cv_socket_close(splice->flows[0].from);
    cv_socket_close(splice->flows[1].from);
    cv_timer_close(splice->timer);
    free(splice);
}
