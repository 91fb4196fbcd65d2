/* A client's connections to the parties, and the event loop that they run on. The loop runs only
 * inside a call to the library, so an idle handle needs no thread. Not thread-safe, but for
 * cv_lines_interrupt. */
#ifndef CV_CLIENT_LINES_H
#define CV_CLIENT_LINES_H

#include <protobuf-c/protobuf-c.h>

#include "net/grpc/channel.h"

#define CV_NEVER UINT64_MAX

typedef struct cv_lines cv_lines;

/* Connects to nobody yet. Borrows both, and reads them only once it is entered. */
cv_status cv_lines_new(const cv_cluster *cluster, const cv_identity *identity, cv_lines **out);

/* Gives errands a moment to end. Accepts NULL. */
void cv_lines_close(cv_lines *lines);

/* Calls are made and the loop is run only between these two. Entering forgets the connections that
 * died meanwhile. Whoever leaves has ended its calls. */
cv_status cv_lines_enter(cv_lines *lines);
void cv_lines_leave(cv_lines *lines);

/* A call to a method of covey.v1.Daemon, such as "Wait". */
typedef struct cv_call_plan {
    const char *method;
    const ProtobufCMessage *request; /* the only one; NULL if the caller streams its own */
    unsigned timeout_ms;             /* or 0 */
    const cv_call_events *events;
    void *context;
} cv_call_plan;

cv_status cv_lines_call(cv_lines *lines, unsigned party, const cv_call_plan *plan, cv_call **out);

/* For a party that is known to be down, and has no call open: until the lines are next entered, a
 * call to it makes one try to connect instead of many. */
void cv_lines_redial_once(cv_lines *lines, unsigned party);

/* Sends a request whose answer nobody waits for, and whose failure nobody hears of. */
void cv_lines_send_errand(cv_lines *lines, unsigned party, const char *method,
                          const ProtobufCMessage *request);

cv_status cv_call_send_message(cv_call *call, const ProtobufCMessage *message);

/* Ends a call unless it is NULL, and sets it to NULL. */
void cv_call_abandon(cv_call **call);

/* Milliseconds on a clock that never steps. */
uint64_t cv_lines_now(cv_lines *lines);

/* When a party last gave a sign of life on its present line, or 0. */
uint64_t cv_lines_heard_at(const cv_lines *lines, unsigned party);

/* Runs the loop until a callback calls cv_lines_wake, an interruption comes or it is `until`. It
 * may also return for no reason. */
void cv_lines_run(cv_lines *lines, uint64_t until);
void cv_lines_wake(cv_lines *lines);

/* Any thread or signal handler may interrupt. The request stands until it is taken. */
void cv_lines_interrupt(cv_lines *lines);
bool cv_lines_take_interruption(cv_lines *lines);

/* The failure that a call's `closed` event stands for, in printable words that name the party.
 * CV_ERR_IO means that the party is out of reach. */
cv_status cv_call_failure(const cv_member *party, cv_status verdict, const char *text);

/* Text from a daemon as one printable line: printf("%s", cv_line_of(text).text). */
typedef struct cv_line {
    char text[CV_MESSAGE_SIZE];
} cv_line;
cv_line cv_line_of(const char *text);

#endif
