#include "mpc/mailbox.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/limits.h"

enum {
    RECORD_COST = 128,       /* of the window, so that tiny messages are bounded too */
    MAX_ANNOUNCED = 1 << 20, /* more than all the fibers of an honest peer can hold */
};

/* A message that is awaited, announced or here. */
typedef struct incoming {
    cv_tag_entry entry;
    cv_fiber *waiter;
    bool is_announced, has_arrived;
    uint32_t clock;
    void *body;
    size_t size, cost;
} incoming;

typedef struct cv_held_message {
    cv_tag_entry entry;
    TAILQ_ENTRY(cv_held_message) link;
    cv_backlog *backlog;
    uint32_t clock;
    size_t size;
    uint8_t body[];
} held_message;

static void post(cv_mailbox *mailbox, cv_frame_kind kind, cv_message_label label, const void *body,
                 size_t size) {
    uint8_t head[CV_FRAME_HEAD_SIZE] = {(uint8_t)kind};
    memcpy(head + 1, &label.tag, sizeof label.tag);
    memcpy(head + 1 + sizeof label.tag, &label.clock, sizeof label.clock);
    mailbox->transport->send(mailbox->transport->self, mailbox->peer, head, body, size);
}

static void notify(cv_mailbox *mailbox, cv_frame_kind kind, cv_block128 tag) {
    post(mailbox, kind, (cv_message_label){.tag = tag}, NULL, 0);
}

static cv_status check_open(const cv_mailbox *mailbox) {
    CV_REQUIRE(!mailbox->is_shut, CV_ERR_CANCELLED, "the job was cancelled");
    return CV_OK;
}

static cv_status diverged(const cv_mailbox *mailbox) {
    return CV_FAIL(CV_ERR_PEER, "%s took another path through the program", mailbox->peer_name);
}

cv_status cv_mailbox_init(cv_mailbox *mailbox, const cv_transport *transport, unsigned peer,
                          const char *peer_name, size_t window) {
    *mailbox = (cv_mailbox){
        .transport = transport, .peer = peer, .peer_name = peer_name, .window = window};
    TAILQ_INIT(&mailbox->queue);
    CV_TRY(cv_tag_table_init(&mailbox->incoming));
    return cv_tag_table_init(&mailbox->outgoing);
}

static void free_incoming(cv_tag_entry *entry) {
    cv_buffer_free(((incoming *)entry)->body);
    free(entry);
}

void cv_mailbox_free(cv_mailbox *mailbox) {
    cv_tag_each(&mailbox->incoming, free_incoming);
    cv_tag_table_free(&mailbox->incoming);
    cv_tag_table_free(&mailbox->outgoing);
}

void cv_mailbox_grant(cv_mailbox *mailbox, size_t peer_window) {
    mailbox->peer_window = mailbox->credit = peer_window;
}

/* Sending */

static bool spend_credit(cv_mailbox *mailbox, size_t size) {
    if (size + RECORD_COST > mailbox->credit)
        return false;
    mailbox->credit -= size + RECORD_COST;
    return true;
}

static cv_status hold(cv_mailbox *mailbox, cv_message_label label, const void *body, size_t size,
                      cv_backlog *backlog) {
    held_message *held = cv_buffer_new(sizeof *held + size);
    CV_REQUIRE_MEMORY(held);
    *held = (held_message){
        .entry.tag = label.tag, .backlog = backlog, .clock = label.clock, .size = size};
    memcpy(held->body, body, size);
    cv_tag_insert(&mailbox->outgoing, &held->entry);
    TAILQ_INSERT_TAIL(&mailbox->queue, held, link);
    backlog->held++;
    notify(mailbox, CV_FRAME_HELD, label.tag);
    return CV_OK;
}

cv_status cv_mailbox_send(cv_mailbox *mailbox, cv_message_label label, const void *body,
                          size_t size, cv_backlog *backlog) {
    CV_TRY(check_open(mailbox));
    CV_REQUIRE(size <= CV_MAX_FRAME_BODY, CV_ERR_INTERNAL, "a message of %zu bytes is too large",
               size);
    if (mailbox->peer_has_ended)
        return diverged(mailbox);
    if (!TAILQ_EMPTY(&mailbox->queue) || !spend_credit(mailbox, size))
        return hold(mailbox, label, body, size, backlog);
    post(mailbox, CV_FRAME_DATA, label, body, size);
    return CV_OK;
}

static void forget(cv_mailbox *mailbox, held_message *held) {
    cv_tag_remove(&mailbox->outgoing, &held->entry);
    TAILQ_REMOVE(&mailbox->queue, held, link);
    if (--held->backlog->held == 0 && held->backlog->waiter != NULL)
        cv_fiber_wake(held->backlog->waiter);
    cv_buffer_free(held);
}

static void release(cv_mailbox *mailbox, held_message *held, cv_frame_kind kind) {
    post(mailbox, kind, (cv_message_label){held->entry.tag, held->clock}, held->body, held->size);
    forget(mailbox, held);
}

static void release_what_fits(cv_mailbox *mailbox) {
    held_message *held;
    while ((held = TAILQ_FIRST(&mailbox->queue)) != NULL && spend_credit(mailbox, held->size))
        release(mailbox, held, CV_FRAME_DATA);
}

static cv_status on_credit(cv_mailbox *mailbox, uint64_t bytes) {
    CV_REQUIRE(bytes <= mailbox->peer_window - mailbox->credit, CV_ERR_PEER,
               "%s gave back more credit than was used", mailbox->peer_name);
    mailbox->credit += bytes;
    release_what_fits(mailbox);
    return CV_OK;
}

/* The message may have left on credit while the request was on its way. */
static void on_pull(cv_mailbox *mailbox, cv_block128 tag) {
    held_message *held = (held_message *)cv_tag_find(&mailbox->outgoing, tag);
    if (held != NULL)
        release(mailbox, held, CV_FRAME_PULLED);
    release_what_fits(mailbox);
}

/* Receiving */

static cv_status find_or_add(cv_mailbox *mailbox, cv_block128 tag, incoming **out) {
    *out = (incoming *)cv_tag_find(&mailbox->incoming, tag);
    if (*out != NULL)
        return CV_OK;
    *out = malloc(sizeof **out);
    CV_REQUIRE_MEMORY(*out);
    **out = (incoming){.entry.tag = tag};
    cv_tag_insert(&mailbox->incoming, &(*out)->entry);
    return CV_OK;
}

static void wake_receiver(cv_tag_entry *entry) {
    if (((incoming *)entry)->waiter != NULL)
        cv_fiber_wake(((incoming *)entry)->waiter);
}

static cv_status await(cv_mailbox *mailbox, incoming *message) {
    if (message->is_announced)
        notify(mailbox, CV_FRAME_PULL, message->entry.tag);
    message->waiter = cv_fiber_self();
    while (!message->has_arrived && !mailbox->is_shut && !mailbox->peer_has_ended)
        cv_fiber_park();
    message->waiter = NULL;
    CV_TRY(check_open(mailbox));
    return message->has_arrived ? CV_OK : diverged(mailbox);
}

static void give_back(cv_mailbox *mailbox, size_t cost) {
    mailbox->owed += cost;
    if (mailbox->owed <= mailbox->window / 4 || mailbox->peer_has_ended)
        return;
    notify(mailbox, CV_FRAME_CREDIT, (cv_block128){.low = mailbox->owed});
    mailbox->buffered -= mailbox->owed;
    mailbox->owed = 0;
}

cv_status cv_mailbox_receive(cv_mailbox *mailbox, cv_message_label *label, size_t size,
                             void **out_body) {
    incoming *message;
    CV_TRY(find_or_add(mailbox, label->tag, &message));
    CV_TRY(await(mailbox, message));
    CV_REQUIRE(message->size == size, CV_ERR_PEER, "%s sent %zu bytes, expected %zu",
               mailbox->peer_name, message->size, size);
    label->clock = message->clock;
    *out_body = message->body;
    give_back(mailbox, message->cost);
    cv_tag_remove(&mailbox->incoming, &message->entry);
    free(message);
    return CV_OK;
}

/* On success the message owns `*body`, which becomes NULL. */
static cv_status on_message(cv_mailbox *mailbox, cv_message_label label, bool is_pulled,
                            void **body, size_t size) {
    size_t cost = is_pulled ? 0 : size + RECORD_COST;
    CV_REQUIRE(cost <= mailbox->window - mailbox->buffered, CV_ERR_PEER,
               "%s sent more than its window allows", mailbox->peer_name);
    incoming *message;
    CV_TRY(find_or_add(mailbox, label.tag, &message));
    CV_REQUIRE(!message->has_arrived, CV_ERR_PEER, "%s sent a message twice", mailbox->peer_name);
    CV_REQUIRE(!is_pulled || (message->is_announced && message->waiter != NULL), CV_ERR_PEER,
               "%s sent a message outside its window that was not asked for", mailbox->peer_name);
    mailbox->buffered += cost;
    mailbox->announced -= message->is_announced;
    *message =
        (incoming){message->entry, message->waiter, .has_arrived = true, .clock = label.clock,
                   .body = *body,  .size = size,    .cost = cost};
    *body = NULL;
    wake_receiver(&message->entry);
    return CV_OK;
}

static cv_status on_held(cv_mailbox *mailbox, cv_block128 tag) {
    CV_REQUIRE(mailbox->announced < MAX_ANNOUNCED, CV_ERR_PEER, "%s announced too many messages",
               mailbox->peer_name);
    incoming *message;
    CV_TRY(find_or_add(mailbox, tag, &message));
    CV_REQUIRE(!message->has_arrived && !message->is_announced, CV_ERR_PEER,
               "%s announced a message twice", mailbox->peer_name);
    message->is_announced = true;
    mailbox->announced++;
    if (message->waiter != NULL)
        notify(mailbox, CV_FRAME_PULL, tag);
    return CV_OK;
}

/* Ending */

static void wake_all(cv_mailbox *mailbox) {
    cv_tag_each(&mailbox->incoming, wake_receiver);
    if (mailbox->awaits_end != NULL)
        cv_fiber_wake(mailbox->awaits_end);
}

static cv_status on_end(cv_mailbox *mailbox, cv_block128 digest) {
    if (!TAILQ_EMPTY(&mailbox->queue))
        return diverged(mailbox);
    mailbox->peer_has_ended = true;
    mailbox->peer_digest = digest;
    wake_all(mailbox);
    return CV_OK;
}

void cv_mailbox_end(cv_mailbox *mailbox, cv_block128 digest) {
    notify(mailbox, CV_FRAME_END, digest);
}

cv_status cv_mailbox_await_end(cv_mailbox *mailbox, cv_block128 *out_digest) {
    mailbox->awaits_end = cv_fiber_self();
    while (!mailbox->peer_has_ended && !mailbox->is_shut)
        cv_fiber_park();
    mailbox->awaits_end = NULL;
    CV_TRY(check_open(mailbox));
    *out_digest = mailbox->peer_digest;
    return mailbox->incoming.count == 0 ? CV_OK : diverged(mailbox);
}

void cv_mailbox_shut(cv_mailbox *mailbox) {
    mailbox->is_shut = true;
    while (!TAILQ_EMPTY(&mailbox->queue))
        forget(mailbox, TAILQ_FIRST(&mailbox->queue));
    wake_all(mailbox);
}

static cv_status on_frame(cv_mailbox *mailbox, uint8_t kind, cv_message_label label, void **body,
                          size_t size) {
    CV_REQUIRE(!mailbox->peer_has_ended, CV_ERR_PEER, "%s sent a frame after its last",
               mailbox->peer_name);
    switch (kind) {
    case CV_FRAME_DATA:
    case CV_FRAME_PULLED:
        return on_message(mailbox, label, kind == CV_FRAME_PULLED, body, size);
    case CV_FRAME_HELD:
        return on_held(mailbox, label.tag);
    case CV_FRAME_PULL:
        on_pull(mailbox, label.tag);
        return CV_OK;
    case CV_FRAME_CREDIT:
        return on_credit(mailbox, label.tag.low);
    case CV_FRAME_END:
        return on_end(mailbox, label.tag);
    default:
        return CV_FAIL(CV_ERR_PEER, "%s sent a frame of unknown kind %u", mailbox->peer_name, kind);
    }
}

cv_status cv_mailbox_deliver(cv_mailbox *mailbox, const uint8_t head[CV_FRAME_HEAD_SIZE],
                             void *body, size_t size) {
    cv_message_label label;
    memcpy(&label.tag, head + 1, sizeof label.tag);
    memcpy(&label.clock, head + 1 + sizeof label.tag, sizeof label.clock);
    cv_status status = mailbox->is_shut ? CV_OK : on_frame(mailbox, head[0], label, &body, size);
    cv_buffer_free(body);
    return status;
}
