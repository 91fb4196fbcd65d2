#include "client/submit.h"

#include "client/dialogue.h"

enum {
    KEEP_ALIVE_MS = 1000,
    LAST_WORD_MS = 2000, /* to learn whether the job was entered, once there is cause to stop */
};

typedef struct submission submission;

typedef struct party_call {
    submission *all;
    cv_dialogue dialogue;
    cv_call *call; /* NULL once it has ended */
    bool has_failed;
} party_call;

/* No call is cancelled before the cause is chosen, so the client's own leaving is never it. */
struct submission {
    cv_lines *lines;
    const cv_parcel *parcel;
    cv_watch *watch;
    party_call parties[CV_MAX_PARTIES], *end;
    bool may_send_inputs, is_closed, is_interrupted;
    uint64_t keep_alive_at, give_up_at;
    cv_blame blame;
};

/* Of each party only the first failure counts. */
static void note_failure(party_call *party, cv_status status, cv_weight weight) {
    if (status == CV_OK || party->has_failed)
        return;
    party->has_failed = true;
    cv_blame_note(&party->all->blame, status, weight, cv_lines_now(party->all->lines));
    cv_lines_wake(party->all->lines);
}

static cv_status send_request(void *call, const Covey__V1__SubmitRequest *request) {
    return cv_call_send_message(call, &request->base);
}

static bool may_send(const party_call *party) {
    const submission *all = party->all;
    return party->call != NULL && !all->is_closed && all->blame.weight == CV_WEIGHT_NONE &&
           cv_call_is_writable(party->call);
}

/* Sends what may go now, until the call's queue is full. */
static void on_writable(void *context) {
    party_call *party = context;
    cv_dialogue *dialogue = &party->dialogue;
    while (may_send(party) && !cv_dialogue_has_delivered(dialogue) &&
           (!cv_dialogue_has_offered(dialogue) || party->all->may_send_inputs))
        note_failure(party, cv_dialogue_say(dialogue, send_request, party->call), CV_WEIGHT_CAUSE);
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    party_call *party = context;
    cv_weight weight;
    cv_status status = cv_dialogue_hear(&party->dialogue, data, size, &weight);
    note_failure(party, status, weight);
    cv_lines_wake(party->all->lines);
}

static void on_closed(void *context, cv_status verdict, const char *text) {
    party_call *party = context;
    party->call = NULL;
    cv_weight weight;
    cv_status status = cv_dialogue_end(&party->dialogue, verdict, text, &weight);
    note_failure(party, status, weight);
    cv_lines_wake(party->all->lines);
}

static void start(submission *all, unsigned number) {
    static const cv_call_events events = {
        .message = on_message, .writable = on_writable, .closed = on_closed};
    party_call *party = &all->parties[number];
    *party = (party_call){.all = all, .dialogue = {.parcel = all->parcel, .party = number}};
    cv_call_plan plan = {.method = "Submit", .events = &events, .context = party};
    note_failure(party, cv_lines_call(all->lines, number, &plan, &party->call), CV_WEIGHT_CAUSE);
    on_writable(party);
}

typedef struct tally {
    unsigned accepted, staged, entered, undecided;
} tally;

static tally count(submission *all) {
    tally sum = {0};
    for (party_call *party = all->parties; party < all->end; party++) {
        bool is_entered = cv_dialogue_is_entered(&party->dialogue);
        sum.accepted += party->dialogue.is_accepted;
        sum.staged += party->dialogue.is_staged;
        sum.entered += is_entered;
        sum.undecided += !is_entered && !party->has_failed;
    }
    return sum;
}

static void send_inputs(submission *all) {
    all->may_send_inputs = true;
    for (party_call *party = all->parties; party < all->end; party++)
        on_writable(party);
}

/* Each party reads the Wait first, so it is watching before the job can start. */
static void close_all(submission *all) {
    if (all->watch != NULL)
        cv_watch_open(all->watch);
    all->is_closed = true;
    for (party_call *party = all->parties; party < all->end; party++)
        if (party->call != NULL)
            cv_call_half_close(party->call);
}

/* A party that has all it needs may wait long for the slowest. */
static void keep_alive(submission *all, uint64_t now) {
    Covey__V1__SubmitRequest nothing = COVEY__V1__SUBMIT_REQUEST__INIT;
    all->keep_alive_at = now + KEEP_ALIVE_MS;
    for (party_call *party = all->parties; party < all->end; party++)
        if (may_send(party))
            note_failure(party, send_request(party->call, &nothing), CV_WEIGHT_CAUSE);
}

static void advance(submission *all, tally sum, uint64_t now) {
    unsigned parties = all->parcel->parties;
    if (now >= all->keep_alive_at)
        keep_alive(all, now);
    if (all->blame.weight != CV_WEIGHT_NONE)
        return;
    if (sum.accepted == parties && !all->may_send_inputs)
        send_inputs(all);
    if (sum.staged == parties && !all->is_closed)
        close_all(all);
}

static bool is_over(submission *all, tally sum, uint64_t now) {
    all->is_interrupted |= cv_lines_take_interruption(all->lines);
    bool must_stop = all->is_interrupted || cv_blame_is_settled(&all->blame, now);
    if (sum.undecided == 0)
        return true;
    if (!all->is_closed) /* an entry can only be that of an earlier submission */
        return must_stop || (sum.entered > 0 && all->blame.weight == CV_WEIGHT_NONE);
    if (must_stop && all->give_up_at == CV_NEVER)
        all->give_up_at = now + LAST_WORD_MS;
    return (must_stop && sum.entered > 0) || now >= all->give_up_at;
}

static uint64_t next_moment(const submission *all, uint64_t now) {
    uint64_t moment = CV_MIN(all->keep_alive_at, all->give_up_at);
    return all->blame.settled_at > now ? CV_MIN(moment, all->blame.settled_at) : moment;
}

/* Once one party has entered the job, it exists whatever became of the calls to the others. */
static cv_status conclude(submission *all, cv_submitted *out) {
    *out = (cv_submitted){.may_exist = all->is_closed};
    for (party_call *party = all->parties; party < all->end; party++)
        if (party->dialogue.standing.state > out->standing.state)
            *out = (cv_submitted){true, party->dialogue.standing};
    if (out->standing.state != COVEY_STATE_UNKNOWN && out->standing.state != COVEY_STATE_FAILED) {
        if (all->is_interrupted && all->watch != NULL)
            cv_lines_interrupt(all->lines); /* for the wait that follows */
        return CV_OK;
    }
    CV_REQUIRE(all->blame.weight != CV_WEIGHT_NONE, CV_ERR_CANCELLED,
               "the submission was interrupted");
    return cv_error_raise(&all->blame.cause);
}

cv_status cv_submit(cv_lines *lines, const cv_parcel *parcel, cv_watch *watch, cv_submitted *out) {
    submission all = {.lines = lines,
                      .parcel = parcel,
                      .watch = watch,
                      .keep_alive_at = cv_lines_now(lines) + KEEP_ALIVE_MS,
                      .give_up_at = CV_NEVER};
    all.end = all.parties + parcel->parties;
    for (unsigned party = 0; party < parcel->parties; party++)
        start(&all, party);
    for (uint64_t now = cv_lines_now(lines); !is_over(&all, count(&all), now);
         now = cv_lines_now(lines)) {
        advance(&all, count(&all), now);
        cv_lines_run(lines, next_moment(&all, now));
    }
    for (party_call *party = all.parties; party < all.end; party++)
        cv_call_abandon(&party->call);
    return conclude(&all, out);
}
