/* A trial cluster with clients that tests steer message by message, rightly or wrongly.
 *
 * Each function fails the running test if it cannot do its work. Messages leave and arrive only
 * while the test waits in a function of this header.
 *
 * No time limit of a daemon runs out unless a test shortens it, and a test does that only for a
 * daemon that has nothing else to finish: if need be it restarts the daemon first. */
#ifndef CV_TESTS_SUPPORT_RIG_H
#define CV_TESTS_SUPPORT_RIG_H

#include <sys/queue.h>
#include <time.h>

#include "covey/v1/service.pb-c.h"
#include "daemon/ledger/ledger.h"
#include "net/grpc/channel.h"
#include "tests/support/process.h"

/* One identity, with its connections. */
typedef struct cv_rig_client {
    char name[CV_NAME_SIZE];
    cv_identity identity;
    cv_tls *tls;
    cv_channel *channels[CV_TRIAL_PARTIES];
} cv_rig_client;

typedef enum { CV_LINK, CV_REQUEST, CV_IDLE, CV_RESULTS, CV_DRAIN, CV_TIMEOUTS } cv_rig_timeout;
enum { CV_NEVER = 600 }; /* seconds */

typedef struct cv_rig {
    cv_trial trial;
    uv_loop_t loop;
    uv_timer_t tick;
    cv_cluster cluster;
    cv_rig_client clients[8], *client; /* the one that calls now */
    LIST_HEAD(, cv_rig_call) calls;    /* that are open */
    cv_bytes configs[CV_TRIAL_PARTIES];
    unsigned timeouts[CV_TRIAL_PARTIES][CV_TIMEOUTS];
    cv_arena arena; /* holds every message that a test is handed */
} cv_rig;

/* cmocka fixtures. The state is a cv_rig whose daemons have not started, and "analyst" calls. */
int cv_rig_setup(void **state);
int cv_rig_teardown(void **state);
#define CV_RIG_TEST(test) cmocka_unit_test_setup_teardown(test, cv_rig_setup, cv_rig_teardown)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that it declares
#define CV_EACH_PARTY(party) for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)

/* These change a party's config for its next start. The lines must not hold `timeouts`. */
void cv_rig_configure(cv_rig *rig, unsigned party, const char *lines);
void cv_rig_set_timeout(cv_rig *rig, unsigned party, cv_rig_timeout timeout, unsigned seconds);

/* Starts the three daemons, and waits until they are in step. */
void cv_rig_start(cv_rig *rig);

/* The three daemons must stop cleanly on this signal. */
void cv_rig_stop(cv_rig *rig, int signal_number);

/* Stops one daemon cleanly and starts it again, with a new log. Closes every call. */
void cv_rig_restart(cv_rig *rig, unsigned party);

/* Closes every call and connection, as is due after a daemon has gone. */
void cv_rig_disconnect(cv_rig *rig);

/* New calls come from the holder of NAME.pem in the trial's folder. Open ones go on. */
void cv_rig_become(cv_rig *rig, const char *name);

/* Runs the loop for a moment. Once a wait has lasted too long, prints the logs and fails. */
void cv_rig_turn(cv_rig *rig, time_t start, const char *awaited);
#define cv_rig_until(rig, condition)                  \
    for (time_t cv_start = time(NULL); !(condition);) \
    cv_rig_turn(rig, cv_start, #condition)

/* How often a party's log holds `text`, and a wait until that is `times` or more. */
unsigned cv_rig_logged(cv_rig *rig, unsigned party, const char *text);
void cv_rig_await_log(cv_rig *rig, unsigned party, const char *text, unsigned times);

/* Waits until a party has both its links, and a ledger that is in step. */
void cv_rig_await_links(cv_rig *rig, unsigned party);

/* How many sealed files and slips a party has. If `damages`, the end of each is changed. */
unsigned cv_rig_sealed_files(cv_rig *rig, unsigned party, bool damages);

/* ---- Calls ---- */

/* One call, and what came of it. A zeroed one has not been opened. */
typedef struct cv_rig_call {
    LIST_ENTRY(cv_rig_call) link;
    cv_rig *rig;
    const ProtobufCMethodDescriptor *method;
    cv_call *call; /* while it is open */
    bool is_closed;
    cv_error verdict; /* its gRPC status */

    void *response; /* of a method that has one */
    bool is_accepted, is_staged;
    Covey__V1__Failure *failure;
    Covey__V1__JobInfo *job; /* as last told */
    Covey__V1__Outcome *outcome;
    size_t log_lines, gaps_in_log;
    cv_bytes graph, tensors; /* all chunks of each kind */
    uint32_t indices;        /* a bit for each tensor that had a chunk */
} cv_rig_call;

/* `method` is such as "Submit". */
void cv_rig_open(cv_rig *rig, unsigned party, const char *method, cv_rig_call *call);

/* Each does nothing to a call that has closed. */
void cv_rig_send_bytes(cv_rig_call *call, const void *data, size_t size);
void cv_rig_send(cv_rig_call *call, const ProtobufCMessage *message);
void cv_rig_half_close(cv_rig_call *call);

/* Waits until the call has closed, and gives its status and text. */
cv_status cv_rig_verdict(cv_rig_call *call);

/* Cancels the call if it is open, and leaves it zeroed. */
void cv_rig_forget(cv_rig_call *call);

/* Calls a method with one request and one response. `out` is the address of a pointer, or NULL. */
cv_status cv_rig_ask(cv_rig *rig, unsigned party, const char *method,
                     const ProtobufCMessage *request, void *out);
cv_status cv_rig_describe(cv_rig *rig, unsigned party, Covey__V1__DescribeResponse **out);

/* How many of a party's audit records have this event, and `text` in their text. */
unsigned cv_rig_audited(cv_rig *rig, unsigned party, const char *event, const char *text);

/* Fills in the ledger, a nonce and the present client as the signer, and signs. */
Covey__V1__SignedStatement *cv_rig_sign(cv_rig *rig, Covey__V1__Statement *statement);

/* Declares it to the sequencer, and unless that refuses it to the others. */
cv_status cv_rig_declare(cv_rig *rig, const Covey__V1__SignedStatement *statement);

/* ---- Jobs ---- */

enum { CV_RIG_INPUTS = 3, CV_FOREVER = INT32_MAX };

/* Does x = x * (x + y) `turns` times, on random int64 vectors x, which is secret, and y, which is
 * private to p1. The third input is `turns`, and public. Tests may change any field. */
typedef struct cv_rig_job {
    cv_rig *rig;
    cv_id id, upload;
    Covey__V1__JobOptions options;
    Covey__V1__Visibility visibilities[CV_RIG_INPUTS];
    Covey__V1__InputSpec specs[CV_RIG_INPUTS], *spec_list[CV_RIG_INPUTS];
    char *stores[2], *recipients[3];
    Covey__V1__JobRequest request;
    Covey__V1__SubmitHeader header;
    cv_graph *graph;
    cv_bytes encoded;
    cv_bytes pieces[CV_RIG_INPUTS][CV_TRIAL_PARTIES];
    size_t chunk_size;
    size_t count;
    int32_t turns;
    uint64_t *x, *y;
    cv_rig_call calls[CV_TRIAL_PARTIES], waits[CV_TRIAL_PARTIES]; /* to Submit and to Wait */
} cv_rig_job;

/* The job's StableHLO text. The caller frees it. */
cv_bytes cv_rig_program(size_t count);

cv_rig_job *cv_rig_job_new(cv_rig *rig, size_t count, int32_t turns);

/* The same job under the same id, as another upload with other shares. */
cv_rig_job *cv_rig_job_again(const cv_rig_job *job);

/* Makes the job store its result. */
void cv_rig_store_as(cv_rig_job *job, const char *name);

/* Makes the job read as x what `put` stores. */
void cv_rig_read_from(cv_rig_job *job, const cv_rig_job *put);

/* A job that puts its x, and one that gets, drops or holds that. */
cv_rig_job *cv_rig_put_new(cv_rig *rig, const char *name, size_t count);
cv_rig_job *cv_rig_job_about(const cv_rig_job *put, Covey__V1__JobRequest__Kind kind);

/* Cancels the calls that are open, but not the job. */
void cv_rig_job_free(cv_rig_job *job);

/* The party's Submit call, opened if it has not been. */
cv_rig_call *cv_rig_call_of(cv_rig_job *job, unsigned party);

void cv_rig_send_header(cv_rig_job *job, unsigned party);
void cv_rig_send_graph_chunk(cv_rig_job *job, unsigned party, const void *data, size_t size);
void cv_rig_send_input_chunk(cv_rig_job *job, unsigned party, uint32_t index, const void *data,
                             size_t size);
void cv_rig_send_inputs(cv_rig_job *job, unsigned party);

/* Sends the header and the graph, and waits until that is accepted or refused. */
void cv_rig_propose(cv_rig_job *job, unsigned party);

/* Sends what has not been sent, and waits until that is staged or the call has closed. */
void cv_rig_stage(cv_rig_job *job, unsigned party);

/* Stages the job at every party, and closes the client's side of each call. */
void cv_rig_send_job(cv_rig_job *job);

/* The same, after which each party must say that it has entered the job. */
void cv_rig_submit(cv_rig_job *job);

/* Opens a new Wait call at a party. */
cv_rig_call *cv_rig_wait(cv_rig_job *job, unsigned party, bool fetch);

/* Fetches, where no Wait call is open, and compares the result with the same arithmetic in
 * the clear. */
void cv_rig_expect_result(cv_rig_job *job);

/* Waits until every party says that the job is in this state, one at which Wait ends. */
void cv_rig_expect_state(cv_rig_job *job, Covey__V1__JobState state);

/* Waits until a party has closed its Submit call with a failure whose text holds `text`. */
void cv_rig_expect_failure(cv_rig_job *job, unsigned party, Covey__V1__Failure__Code code,
                           const char *text);
#define CV_CODE(name) COVEY__V1__FAILURE__CODE__CODE_##name

/* Statements about a job that has been submitted, signed by the present client. */
Covey__V1__SignedStatement *cv_rig_approval(cv_rig_job *job);
Covey__V1__SignedStatement *cv_rig_cancellation(cv_rig_job *job);

/* Runs a small job of its own, which must give the right result. */
void cv_rig_expect_service(cv_rig *rig);

#endif
