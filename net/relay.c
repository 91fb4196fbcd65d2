#include "net/relay.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "crypto/random.h"
#include "net/accept.h"
#include "net/dial.h"
#include "net/splice.h"

enum {
    POLL_MS = 100,
    LINK_POLLS = 15, /* longer than an outbound-only party waits between its dials */
    MAX_POLLS = 150,
    MAX_UNREAD_A_MEMBER = 128,
};

typedef enum stage { READING, AWAITING_LINK, AWAITING_CALL, DIALLING, JOINED } stage;

/* One connection to the relay, and what is done for it. */
typedef struct passage {
    LIST_ENTRY(passage) link;
    cv_relay *relay;
    char member[CV_NAME_SIZE];
    cv_digest fingerprint;
    stage stage;
    unsigned target, polls;
    cv_id token;
    cv_timer *timer;
    cv_stream *stream; /* until it is joined */
    cv_dial *dial;
    cv_splice *splice;
    cv_note note;
} passage;

struct cv_relay {
    cv_tls *tls;
    cv_links *links;
    LIST_HEAD(, passage) passages;
};

static void end_passage(void *context) {
    passage *p = context;
    LIST_REMOVE(p, link);
    cv_timer_close(p->timer);
    cv_stream_close(p->stream);
    cv_dial_cancel(p->dial);
    cv_splice_close(p->splice);
    free(p);
}

static void refuse_if_failed(passage *p, cv_status status) {
    if (status == CV_OK)
        return;
    cv_error error = {0};
    cv_error_keep(&error, status);
    cv_log(CV_LOG_DEBUG, "did not relay for %s: %s", p->member, error.message);
    if (p->stream != NULL)
        cv_note_send(p->stream, CV_NOTE_REFUSED, error.message, strlen(error.message));
    end_passage(p);
}

static const cv_member *target_of(const passage *p) {
    return &p->relay->tls->cluster->parties[p->target];
}

static cv_status unwrap(passage *p, cv_socket **out) {
    cv_stream *stream = p->stream;
    p->stream = NULL;
    return cv_stream_unwrap(stream, out);
}

/* Takes over `far`. */
static cv_status join(passage *p, cv_socket *far) {
    cv_note_send(p->stream, CV_NOTE_JOINED, "", 0);
    cv_socket *near;
    cv_status status = unwrap(p, &near);
    if (status != CV_OK) {
        cv_socket_close(far);
        return status;
    }
    p->stage = JOINED;
    cv_log(CV_LOG_DEBUG, "relaying for %s to %s", p->member, target_of(p)->name);
    return cv_splice_start(p->relay->tls->loop, near, far, end_passage, p, &p->splice);
}

static void on_dialled(void *context, cv_socket *socket) {
    passage *p = context;
    p->dial = NULL;
    refuse_if_failed(p, socket != NULL ? join(p, socket) : CV_ERR_IO);
}

/* Goes the way that the link was made, since that way is known to be open. */
static cv_status reach_target(passage *p) {
    const cv_relay *relay = p->relay;
    const cv_member *target = target_of(p);
    if (cv_links_was_dialled_by(relay->links, p->target)) {
        p->stage = AWAITING_CALL;
        cv_random(&p->token, sizeof p->token);
        cv_links_ask_call_back(relay->links, p->target, &p->token);
        return CV_OK;
    }
    p->stage = cv_member_has_address(target) ? DIALLING : AWAITING_LINK;
    if (p->stage == AWAITING_LINK)
        return CV_OK;
    return cv_dial_start(relay->tls->loop, &target->address, cv_tls_proxy_for(relay->tls, target),
                         0, on_dialled, p, &p->dial);
}

static cv_status check_progress(passage *p) {
    CV_REQUIRE(++p->polls < MAX_POLLS, CV_ERR_IO, "%s in %d seconds",
               p->stage == READING ? "no request came" : "it did not answer",
               MAX_POLLS * POLL_MS / 1000);
    if (p->stage != AWAITING_LINK && p->stage != AWAITING_CALL)
        return CV_OK;
    const char *trouble = cv_links_trouble(p->relay->links, p->target);
    CV_REQUIRE(trouble == NULL || (p->stage == AWAITING_LINK && p->polls < LINK_POLLS), CV_ERR_IO,
               "no link: %s; check that its coveyd is running", trouble);
    return p->stage == AWAITING_LINK ? reach_target(p) : CV_OK;
}

static void on_poll(void *context) {
    passage *p = context;
    if (p->stage == JOINED)
        return;
    cv_timer_set(p->timer, POLL_MS);
    refuse_if_failed(p, check_progress(p));
}

static cv_status check_room(const passage *p) {
    unsigned total = 0, own = 0;
    const passage *other;
    LIST_FOREACH (other, &p->relay->passages, link) {
        total += other->stage != READING;
        own += other->stage != READING && strcmp(other->member, p->member) == 0;
    }
    CV_REQUIRE(own < CV_MAX_CONNECTIONS_A_CLIENT, CV_ERR_LIMIT,
               "it relays %u connections for %s already", own, p->member);
    CV_REQUIRE(total < p->relay->tls->max_connections, CV_ERR_LIMIT,
               "it relays %u connections already, which is its limits.connections", total);
    return CV_OK;
}

static cv_status take_request(passage *p) {
    const cv_tls *tls = p->relay->tls;
    char name[CV_NOTE_BODY_SIZE + 1];
    cv_note_text(&p->note, name);
    CV_REQUIRE(p->note.bytes[0] == CV_NOTE_REACH, CV_ERR_PEER, "the request is of no known kind");
    CV_TRY(cv_cluster_party_named(tls->cluster, name, &p->target));
    CV_REQUIRE(cv_member_certificate(target_of(p), &tls->fingerprint) == NULL, CV_ERR_INPUT,
               "a party does not relay to itself");
    CV_TRY(check_room(p));
    return reach_target(p);
}

/* Only the party that was asked can answer, whoever else learns the token. */
static passage *find_caller(const passage *answer) {
    passage *p;
    LIST_FOREACH (p, &answer->relay->passages, link)
        if (p->stage == AWAITING_CALL &&
            (int)p->target == cv_stream_session(answer->stream)->party &&
            sodium_memcmp(&p->token, answer->note.bytes + 1, sizeof p->token) == 0)
            return p;
    return NULL;
}

static void take_call_back(passage *answer) {
    passage *caller = find_caller(answer);
    cv_socket *far;
    if (caller != NULL) {
        cv_status status = unwrap(answer, &far);
        refuse_if_failed(caller, status == CV_OK ? join(caller, far) : status);
    }
    end_passage(answer);
}

static void on_readable(void *context) {
    passage *p = context;
    if (!cv_note_read(&p->note, p->stream))
        return;
    if (p->note.bytes[0] == CV_NOTE_CALLING_BACK)
        take_call_back(p);
    else
        refuse_if_failed(p, take_request(p));
}

static void on_failed(void *context, const cv_error *error) {
    (void)error;
    end_passage(context);
}

static cv_status new_passage(cv_relay *relay, const cv_tls_session *session, passage **out) {
    unsigned unread = 0;
    passage *p;
    LIST_FOREACH (p, &relay->passages, link)
        unread += p->stage == READING && strcmp(p->member, session->remote->name) == 0;
    CV_REQUIRE(unread < MAX_UNREAD_A_MEMBER, CV_ERR_LIMIT,
               "%s has %u connections to the relay that ask for nothing", session->remote->name,
               unread);
    p = *out = calloc(1, sizeof *p);
    CV_REQUIRE_MEMORY(p);
    p->relay = relay;
    p->fingerprint = session->shown;
    memcpy(p->member, session->remote->name, sizeof p->member);
    LIST_INSERT_HEAD(&relay->passages, p, link);
    cv_status status = cv_timer_new(relay->tls->loop, on_poll, p, &p->timer);
    if (status != CV_OK)
        end_passage(p);
    return status;
}

cv_status cv_relay_accept(cv_relay *relay, cv_stream *stream) {
    static const cv_stream_events events = {
        .readable = on_readable, .failed = on_failed, .is_patient = true};
    passage *p;
    cv_status status = new_passage(relay, cv_stream_session(stream), &p);
    if (status != CV_OK) {
        cv_stream_close(stream);
        return status;
    }
    p->stream = stream;
    cv_stream_hand_over(stream, &events, p);
    cv_timer_set(p->timer, POLL_MS);
    return CV_OK;
}

cv_status cv_relay_new(cv_tls *tls, cv_links *links, cv_relay **out) {
    *out = malloc(sizeof **out);
    CV_REQUIRE_MEMORY(*out);
    **out = (cv_relay){.tls = tls, .links = links};
    return CV_OK;
}

void cv_relay_readmit(cv_relay *relay) {
    for (passage *p = LIST_FIRST(&relay->passages), *next; p != NULL; p = next) {
        next = LIST_NEXT(p, link);
        if (cv_tls_check_listed(relay->tls, p->member, &p->fingerprint) != CV_OK)
            end_passage(p);
    }
}

void cv_relay_close(cv_relay *relay) {
    if (relay == NULL)
        return;
    for (passage *p = LIST_FIRST(&relay->passages), *next; p != NULL; p = next) {
        next = LIST_NEXT(p, link);
        end_passage(p);
    }
    free(relay);
}
