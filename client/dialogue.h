/* What the client says to one party in a Submit call (proto/covey/v1/service.proto), and what it
 * makes of the untrusted replies. It touches no network. Not thread-safe. */
#ifndef CV_CLIENT_DIALOGUE_H
#define CV_CLIENT_DIALOGUE_H

#include "client/parcel.h"
#include "client/standing.h"

/* A place in one party's pieces of the inputs. */
typedef struct cv_progress {
    size_t index, offset;
} cv_progress;

/* Set `parcel`, which has its header, and `party`, and zero the rest. */
typedef struct cv_dialogue {
    const cv_parcel *parcel;
    unsigned party;

    bool has_sent_header;
    size_t graph_sent;
    cv_progress sent;
    bool is_accepted, is_staged;
    cv_standing standing; /* its state is known once the party's ledger has the job */
} cv_dialogue;

/* Takes a request, which lasts for the call. */
typedef cv_status cv_request_sink(void *context, const Covey__V1__SubmitRequest *request);

/* Whether all of the header and the graph, or all of the inputs, have been said. */
bool cv_dialogue_has_offered(const cv_dialogue *dialogue);
bool cv_dialogue_has_delivered(const cv_dialogue *dialogue);

bool cv_dialogue_is_entered(const cv_dialogue *dialogue);

/* Says the next request. One must be left. */
cv_status cv_dialogue_say(cv_dialogue *dialogue, cv_request_sink *sink, void *context);

/* Takes one reply. Fails, and sets `out_weight`, if it reports a failure or breaks the protocol. */
cv_status cv_dialogue_hear(cv_dialogue *dialogue, const uint8_t *data, size_t size,
                           cv_weight *out_weight);

/* Takes the end of the call, as cv_call_events gives it. Fails likewise unless all is well. */
cv_status cv_dialogue_end(const cv_dialogue *dialogue, cv_status verdict, const char *text,
                          cv_weight *out_weight);

#endif
