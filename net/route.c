#include "net/route.h"

#include <stdlib.h>
#include <string.h>

#include "net/dial.h"
#include "net/relay.h"

enum { HEAD_START_MS = 250, ANSWER_MS = 20000 };

typedef struct attempt {
    cv_route *route;
    int via; /* a party, or CV_ROUTE_DIRECT */
    cv_dial *dial;
    cv_stream *stream; /* to the relay */
    cv_timer *deadline;
    cv_note answer;
    bool was_refused; /* the relay was reached, and said why it could not help */
    cv_error error;
} attempt;

struct cv_route {
    cv_tls *tls;
    cv_destination to;
    cv_routed *done;
    void *context;
    cv_timer *timer; /* starts the next attempt */
    unsigned count, started, failed;
    attempt attempts[];
};

static const cv_member *party_of(const cv_route *route, unsigned party) {
    return &route->tls->cluster->parties[party];
}

static void stop(attempt *a) {
    cv_dial_cancel(a->dial);
    cv_stream_close(a->stream);
    cv_timer_close(a->deadline);
    a->dial = NULL;
    a->stream = NULL;
    a->deadline = NULL;
}

void cv_route_cancel(cv_route *route) {
    if (route == NULL)
        return;
    for (unsigned i = 0; i < route->started; i++)
        stop(&route->attempts[i]);
    cv_timer_close(route->timer);
    free(route);
}

static void finish(cv_route *route, cv_status status, cv_socket *socket) {
    cv_routed *done = route->done;
    void *context = route->context;
    cv_route_cancel(route);
    done(context, status, socket);
}

static void describe_relay(const attempt *a, const char *before) {
    const cv_member *relay = party_of(a->route, (unsigned)a->via);
    if (a->was_refused)
        cv_set_message("%s%s cannot relay to it: %s", before, relay->name, a->error.message);
    else
        cv_set_message("%sits relay %s at %s: %s", before, relay->name, relay->address.text,
                       a->error.message);
}

/* The first way's failure is the cause. What a relay saw is added only where it tells more: the
 * party may be down, and hidden from us besides. */
static cv_status explain(const cv_route *route) {
    const attempt *first = &route->attempts[0], *witness = NULL;
    for (unsigned i = route->count; i-- > 0;)
        if (route->attempts[i].was_refused)
            witness = &route->attempts[i];
    if (first->via != CV_ROUTE_DIRECT) {
        first = witness != NULL ? witness : first;
        describe_relay(first, "");
        return first->error.code;
    }
    cv_status status = cv_error_raise(&first->error);
    if (witness != NULL && strcmp(witness->error.message, first->error.message) != 0) {
        cv_set_message("%s. And ", cv_message());
        describe_relay(witness, cv_message());
    }
    return status;
}

static void fail(attempt *a, cv_status status) {
    cv_route *route = a->route;
    cv_error_keep(&a->error, status);
    stop(a);
    if (++route->failed == route->count)
        finish(route, explain(route), NULL);
    else
        cv_timer_set(route->timer, 0);
}

static void on_dialled(void *context, cv_socket *socket) {
    attempt *a = context;
    a->dial = NULL;
    if (socket != NULL)
        finish(a->route, CV_OK, socket);
    else
        fail(a, CV_ERR_IO);
}

static void on_established(void *context) {
    attempt *a = context;
    const char *name = party_of(a->route, a->route->to.party)->name;
    cv_note_send(a->stream, CV_NOTE_REACH, name, strlen(name));
    cv_timer_set(a->deadline, ANSWER_MS);
}

static cv_status take_answer(attempt *a, cv_socket **out) {
    char text[CV_NOTE_BODY_SIZE + 1];
    cv_note_text(&a->answer, text);
    a->was_refused = a->answer.bytes[0] != CV_NOTE_JOINED;
    CV_REQUIRE(!a->was_refused, CV_ERR_IO, "%s", text);
    cv_stream *stream = a->stream;
    a->stream = NULL;
    return cv_stream_unwrap(stream, out);
}

static void on_readable(void *context) {
    attempt *a = context;
    if (!cv_note_read(&a->answer, a->stream))
        return;
    cv_socket *socket = NULL;
    cv_status status = take_answer(a, &socket);
    if (status == CV_OK)
        finish(a->route, CV_OK, socket);
    else
        fail(a, status);
}

static void on_failed(void *context, const cv_error *error) {
    fail(context, cv_error_raise(error));
}

static void on_deadline(void *context) {
    fail(context, CV_FAIL(CV_ERR_IO, "it did not answer in %d seconds", ANSWER_MS / 1000));
}

static cv_status begin(attempt *a) {
    static const cv_stream_events events = {.established = on_established,
                                            .readable = on_readable,
                                            .failed = on_failed,
                                            .is_patient = true};
    cv_tls *tls = a->route->tls;
    const cv_destination *to = &a->route->to;
    if (a->via == CV_ROUTE_DIRECT) {
        const cv_member *party = party_of(a->route, to->party);
        CV_REQUIRE(cv_member_has_address(party), CV_ERR_IO,
                   "it has no address in the cluster file");
        return cv_dial_start(tls->loop, &party->address, cv_tls_proxy_for(tls, party),
                             to->patience_ms, on_dialled, a, &a->dial);
    }
    CV_TRY(cv_timer_new(tls->loop, on_deadline, a, &a->deadline));
    bool is_only_hope = a->route->attempts[0].via != CV_ROUTE_DIRECT;
    cv_destination relay = {(unsigned)a->via, CV_PURPOSE_RELAY, CV_ROUTE_DIRECT,
                            is_only_hope ? to->patience_ms : 0};
    return cv_stream_dial(tls, &relay, &events, a, &a->stream);
}

static void begin_next(void *context) {
    cv_route *route = context;
    if (route->started == route->count)
        return;
    attempt *a = &route->attempts[route->started++];
    cv_timer_set(route->timer, HEAD_START_MS);
    cv_status status = begin(a);
    if (status != CV_OK)
        fail(a, status);
}

static void add(cv_route *route, int via) {
    route->attempts[route->count].route = route;
    route->attempts[route->count++].via = via;
}

static void add_relays(cv_route *route, bool are_our_own) {
    const cv_cluster *cluster = route->tls->cluster;
    const cv_member *us =
        cv_member_find(cluster->clients, cluster->client_count, &route->tls->fingerprint);
    for (unsigned i = 0; i < cluster->party_count; i++) {
        const cv_member *party = &cluster->parties[i];
        bool is_our_own = us != NULL && strcmp(us->organisation, party->organisation) == 0;
        if (i != route->to.party && cv_member_has_address(party) && is_our_own == are_our_own)
            add(route, (int)i);
    }
}

static void plan(cv_route *route) {
    const cv_cluster *cluster = route->tls->cluster;
    int via = route->to.route;
    if (via == CV_ROUTE_ANY && cluster->has_via)
        via = cluster->via == route->to.party ? CV_ROUTE_DIRECT : (int)cluster->via;
    if (via == CV_ROUTE_ANY) {
        if (cv_member_has_address(party_of(route, route->to.party)))
            add(route, CV_ROUTE_DIRECT);
        add_relays(route, true);
        add_relays(route, false);
    }
    if (route->count == 0)
        add(route, via == CV_ROUTE_ANY ? CV_ROUTE_DIRECT : via);
}

cv_status cv_route_start(cv_tls *tls, const cv_destination *to, cv_routed *done, void *context,
                         cv_route **out) {
    size_t most = to->route == CV_ROUTE_ANY ? tls->cluster->party_count : 1;
    cv_route *route = calloc(1, sizeof *route + most * sizeof(attempt));
    CV_REQUIRE_MEMORY(route);
    *route = (cv_route){.tls = tls, .to = *to, .done = done, .context = context};
    plan(route);
    cv_status status = cv_timer_new(tls->loop, begin_next, route, &route->timer);
    if (status != CV_OK) {
        free(route);
        return status;
    }
    cv_timer_set(route->timer, 0);
    *out = route;
    return CV_OK;
}
