/* A TLS session on a socket, with its time-outs. For threads and callbacks see net/tls.h. */
#ifndef CV_NET_STREAM_H
#define CV_NET_STREAM_H

#include "net/handle.h"
#include "net/session.h"

typedef struct cv_stream cv_stream;

typedef struct cv_stream_events {
    /* The handshake is over, and the stream may be written. */
    void (*established)(void *context);

    /* The callee must call cv_stream_read until it gives 0. */
    void (*readable)(void *context);

    /* The backlog has shrunk. May be NULL. */
    void (*writable)(void *context);

    /* Nothing was sent for half a second: the time for a keep-alive. May be NULL. */
    void (*idle)(void *context);

    /* The last event. The callee closes the stream. The message calls the other end "it". */
    void (*failed)(void *context, const cv_error *error);

    /* Once established, the other end may be silent, or not read, for as long as it likes. */
    bool is_patient;
} cv_stream_events;

typedef struct cv_destination {
    unsigned party;
    cv_purpose purpose;
    int route;            /* see net/tls.h */
    unsigned patience_ms; /* see net/dial.h */
} cv_destination;

/* All three borrow `events`. */
cv_status cv_stream_dial(cv_tls *tls, const cv_destination *to, const cv_stream_events *events,
                         void *context, cv_stream **out);

/* Takes over `socket`, even on failure. */
cv_status cv_stream_accept(cv_tls *tls, cv_socket *socket, const cv_stream_events *events,
                           void *context, cv_stream **out);

/* Gives the stream a new owner. */
void cv_stream_hand_over(cv_stream *stream, const cv_stream_events *events, void *context);

/* Says who is at the other end, and for what. */
const cv_tls_session *cv_stream_session(const cv_stream *stream);

/* Decrypts up to `size` bytes, which is not 0, into `out`. Returns how many. */
size_t cv_stream_read(cv_stream *stream, void *out, size_t size);

/* Copies or encrypts the bytes. They leave at the next flush, or once CV_BATCH_SIZE wait. */
void cv_stream_write(cv_stream *stream, const void *data, size_t size);
void cv_stream_flush(cv_stream *stream);

/* Encrypted bytes that the socket has not yet taken. */
size_t cv_stream_backlog(const cv_stream *stream);

/* Whether any byte came within the last second. */
bool cv_stream_has_heard(const cv_stream *stream);

/* If `status` is a failure, stops reading and writing. `failed` follows with the thread's
 * message, unless an earlier failure is on its way. */
void cv_stream_fail(cv_stream *stream, cv_status status);

/* False once it has failed or is closed. A closed stream may be asked until the loop runs on, so
 * its owner can tell whether a callback has closed both. */
bool cv_stream_is_open(const cv_stream *stream);

/* Fails every stream whose other end the cluster no longer lists. */
void cv_streams_readmit(cv_tls *tls);

/* Closes the stream, even on failure, and gives its socket for another use. The other end must
 * do the same at this very byte, and send nothing until it knows that we have. */
cv_status cv_stream_unwrap(cv_stream *stream, cv_socket **out);

/* No event follows. What was written gets up to a second to leave. Accepts NULL. */
void cv_stream_close(cv_stream *stream);

#endif
