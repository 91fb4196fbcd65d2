#include "net/call_back.h"

#include <stdlib.h>

#include "base/log.h"
#include "net/accept.h"
#include "net/relay.h"

enum { MAX_DIALS_A_PEER = 128 };

typedef struct call_back {
    LIST_ENTRY(call_back) link;
    cv_call_backs *all;
    unsigned peer;
    cv_id token;
    cv_stream *stream;
} call_back;

struct cv_call_backs {
    cv_tls *tls;
    cv_links *links;
    cv_adopt *adopt;
    void *context;
    LIST_HEAD(, call_back) dials;
    unsigned counts[CV_MAX_PARTIES];
};

static void log_failure(const cv_call_backs *all, unsigned peer, const char *text) {
    cv_log(CV_LOG_INFO, "cannot call %s back for a client: %s",
           all->tls->cluster->parties[peer].name, text);
}

static void forget(call_back *c) {
    LIST_REMOVE(c, link);
    c->all->counts[c->peer]--;
    cv_stream_close(c->stream);
    free(c);
}

static void on_established(void *context) {
    call_back *c = context;
    cv_note_send(c->stream, CV_NOTE_CALLING_BACK, &c->token, sizeof c->token);
    cv_socket *socket;
    cv_status status = cv_stream_unwrap(c->stream, &socket);
    c->stream = NULL;
    if (status == CV_OK)
        status = c->all->adopt(c->all->context, c->peer, socket);
    if (status != CV_OK)
        log_failure(c->all, c->peer, cv_message());
    forget(c);
}

static void on_failed(void *context, const cv_error *error) {
    call_back *c = context;
    log_failure(c->all, c->peer, error->message);
    forget(c);
}

static cv_status dial(cv_call_backs *all, unsigned peer, const cv_id *token) {
    static const cv_stream_events events = {.established = on_established, .failed = on_failed};
    call_back *c = malloc(sizeof *c);
    CV_REQUIRE_MEMORY(c);
    *c = (call_back){.all = all, .peer = peer, .token = *token};
    LIST_INSERT_HEAD(&all->dials, c, link);
    all->counts[peer]++;
    cv_destination to = {peer, CV_PURPOSE_RELAY, CV_ROUTE_DIRECT, 0};
    cv_status status = cv_stream_dial(all->tls, &to, &events, c, &c->stream);
    if (status != CV_OK)
        forget(c);
    return status;
}

/* A request past the bound is dropped, and times out at the peer. */
static void on_asked(void *context, unsigned peer, const cv_id *token) {
    cv_call_backs *all = context;
    if (all->counts[peer] < MAX_DIALS_A_PEER && dial(all, peer, token) != CV_OK)
        log_failure(all, peer, cv_message());
}

cv_status cv_call_backs_new(cv_tls *tls, cv_links *links, cv_adopt *adopt, void *context,
                            cv_call_backs **out) {
    *out = malloc(sizeof **out);
    CV_REQUIRE_MEMORY(*out);
    **out = (cv_call_backs){.tls = tls, .links = links, .adopt = adopt, .context = context};
    cv_links_on_call_back(links, on_asked, *out);
    return CV_OK;
}

void cv_call_backs_close(cv_call_backs *all) {
    if (all == NULL)
        return;
    cv_links_on_call_back(all->links, NULL, NULL);
    for (call_back *c = LIST_FIRST(&all->dials), *next; c != NULL; c = next) {
        next = LIST_NEXT(c, link);
        forget(c);
    }
    free(all);
}
