/* One job's messages to and from one peer. Each has a tag of its own, so they may be sent and
 * received in any order.
 *
 * The receiver grants a window of bytes that may arrive before they are asked for. A message that
 * does not fit is held by its sender, who only announces it; it leaves when credit returns, or when
 * a fiber of the receiver waits for it and pulls it past the window. So memory is bounded, links
 * are always read, and whatever work a party admits can get its messages.
 *
 * Everything here belongs to the loop's thread. */
#ifndef CV_MPC_MAILBOX_H
#define CV_MPC_MAILBOX_H

#include <sys/queue.h>

#include "mpc/tag_table.h"
#include "mpc/transport.h"
#include "runtime/fiber.h"

/* A frame's head is its kind (1 byte), a tag (16) and a clock (4). */
typedef enum cv_frame_kind {
    CV_FRAME_DATA,   /* a message, within the window */
    CV_FRAME_HELD,   /* this message is waiting at its sender */
    CV_FRAME_PULL,   /* send this held message now */
    CV_FRAME_PULLED, /* a message, outside the window */
    CV_FRAME_CREDIT, /* the tag's low half is a number of bytes given back to the window */
    CV_FRAME_END,    /* the sender has finished well; the tag is its digest of public values */
} cv_frame_kind;

typedef struct cv_message_label {
    cv_block128 tag;
    uint32_t clock; /* the length of the chain of messages that ends with this one */
} cv_message_label;

/* Counts one sender's messages that are still held. */
typedef struct cv_backlog {
    size_t held;
    cv_fiber *waiter; /* woken when none is left */
} cv_backlog;

typedef struct cv_mailbox {
    const cv_transport *transport;
    unsigned peer;
    const char *peer_name;
    bool is_shut;

    cv_tag_table incoming;
    size_t window, buffered, owed; /* `owed` has been used but not yet given back */
    size_t announced;

    cv_tag_table outgoing;
    TAILQ_HEAD(, cv_held_message) queue;
    size_t peer_window, credit;

    bool peer_has_ended;
    cv_block128 peer_digest;
    cv_fiber *awaits_end;
} cv_mailbox;

/* `transport` and `peer_name` must outlive it. Free it even on failure. */
cv_status cv_mailbox_init(cv_mailbox *mailbox, const cv_transport *transport, unsigned peer,
                          const char *peer_name, size_t window);

/* Accepts a zeroed one. No fiber may be waiting on it. */
void cv_mailbox_free(cv_mailbox *mailbox);

/* Takes note of the window that the peer grants. Call before the first send. */
void cv_mailbox_grant(cv_mailbox *mailbox, size_t peer_window);

/* Copies the message and never waits. `backlog` must stay until its count is back at 0. */
cv_status cv_mailbox_send(cv_mailbox *mailbox, cv_message_label label, const void *body,
                          size_t size, cv_backlog *backlog);

/* Waits for the message with `label->tag`, which must have `size` bytes, and sets its clock. The
 * caller frees `*out_body`, a cv_buffer. */
cv_status cv_mailbox_receive(cv_mailbox *mailbox, cv_message_label *label, size_t size,
                             void **out_body);

/* Takes an untrusted frame, and its body even on failure. */
cv_status cv_mailbox_deliver(cv_mailbox *mailbox, const uint8_t head[CV_FRAME_HEAD_SIZE],
                             void *body, size_t size);

/* Tells the peer that this party has sent everything and finished well. */
void cv_mailbox_end(cv_mailbox *mailbox, cv_block128 digest);

/* Waits until the peer has done the same. */
cv_status cv_mailbox_await_end(cv_mailbox *mailbox, cv_block128 *out_digest);

/* Drops held messages and makes every wait, now or later, fail with CV_ERR_CANCELLED. */
void cv_mailbox_shut(cv_mailbox *mailbox);

#endif
