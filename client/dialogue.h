/* What the client says to one party in a Run call (proto/covey/v1/service.proto), and what it
 * makes of the untrusted replies. It touches no network. Not thread-safe. */
#ifndef CV_CLIENT_DIALOGUE_H
#define CV_CLIENT_DIALOGUE_H

#include "client/parcel.h"
#include "covey/v1/service.pb-c.h"
#include "executor/job.h"

/* How much a failure says about why a job failed, least first. */
typedef enum cv_weight {
    CV_WEIGHT_NONE,
    CV_WEIGHT_RELAYED_CANCEL,
    CV_WEIGHT_CANCEL, /* often only the echo of a failure elsewhere */
    CV_WEIGHT_RELAYED_PEER,
    CV_WEIGHT_PEER, /* a party misses or blames another, which may know better */
    CV_WEIGHT_RELAYED_CAUSE,
    CV_WEIGHT_CAUSE, /* a party's own failure, or what the client saw itself */
} cv_weight;

/* A place in one party's pieces of the inputs or the results. */
typedef struct cv_progress {
    size_t index, offset;
} cv_progress;

/* Set `parcel` and `party`, and zero the rest. */
typedef struct cv_dialogue {
    cv_parcel *parcel;
    unsigned party;

    bool has_sent_header;
    size_t graph_sent;
    cv_progress sent, received;
    bool is_accepted;
    bool is_complete; /* all results have come, and `stats` */
    cv_job_stats stats;
} cv_dialogue;

/* Takes a request, which lasts for the call. */
typedef cv_status cv_request_sink(void *context, const Covey__V1__RunRequest *request);

/* Whether all of the header and the graph, or all of the inputs, have been said. */
bool cv_dialogue_has_offered(const cv_dialogue *dialogue);
bool cv_dialogue_has_delivered(const cv_dialogue *dialogue);

/* Says the next request. One must be left. */
cv_status cv_dialogue_say(cv_dialogue *dialogue, cv_request_sink *sink, void *context);

/* Takes one reply. Fails, and sets `out_weight`, if it reports a failure or breaks the protocol. */
cv_status cv_dialogue_hear(cv_dialogue *dialogue, const uint8_t *data, size_t size,
                           cv_weight *out_weight);

/* Takes the end of the call, as cv_call_events gives it. Fails likewise unless all is well. */
cv_status cv_dialogue_end(const cv_dialogue *dialogue, cv_status status, const char *text,
                          cv_weight *out_weight);

#endif
