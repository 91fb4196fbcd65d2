/* A trial cluster with a client that tests steer message by message, rightly or wrongly.
 *
 * Each function fails the running test if it cannot do its work. Messages leave and arrive only
 * while the test waits in a function of this header. */
#ifndef CV_TESTS_SUPPORT_RIG_H
#define CV_TESTS_SUPPORT_RIG_H

#include "covey/v1/service.pb-c.h"
#include "daemon/run/roster.h"
#include "net/grpc/channel.h"
#include "tests/support/process.h"

typedef struct cv_rig {
    cv_trial trial;
    uv_loop_t loop;
    uv_timer_t tick;
    cv_cluster cluster;
    cv_tls *tls;
    cv_channel *channels[CV_TRIAL_PARTIES];
} cv_rig;

/* cmocka fixtures. The state is a cv_rig whose daemons have not started. */
int cv_rig_setup(void **state);
int cv_rig_teardown(void **state);
#define CV_RIG_TEST(test) cmocka_unit_test_setup_teardown(test, cv_rig_setup, cv_rig_teardown)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that it declares
#define CV_EACH_PARTY(party) for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)

/* Adds lines to a party's config. */
void cv_rig_configure(cv_rig *rig, unsigned party, const char *lines);

/* Starts the three daemons, and waits for their links. */
void cv_rig_start(cv_rig *rig);

/* The three daemons must stop cleanly on this signal. */
void cv_rig_stop(cv_rig *rig, int signal_number);

/* Closes the client's connections, and goes on as the holder of this key file. */
void cv_rig_become(cv_rig *rig, const char *identity_file);

void cv_rig_await(cv_rig *rig, const bool *flag);
void cv_rig_pause(cv_rig *rig, unsigned milliseconds);

/* Waits until a party's log holds `text`, `times` times or more. */
void cv_rig_await_log(cv_rig *rig, unsigned party, const char *text, unsigned times);

/* Calls Describe. The caller frees the response, which is NULL if the call failed. */
cv_status cv_rig_describe(cv_rig *rig, unsigned party, Covey__V1__DescribeResponse **out);

/* Waits until Describe shows that a party has both its links. */
void cv_rig_await_links(cv_rig *rig, unsigned party);

/* One party's Run call, and what came of it. */
typedef struct cv_rig_call {
    cv_call *call;
    bool is_answered; /* accepted or closed */
    bool is_accepted, is_closed;
    cv_error verdict; /* its gRPC status */
    Covey__V1__Failure__Code failure_code;
    char failure_party[CV_NAME_SIZE];
    size_t log_lines;
    uint64_t rounds;
    cv_bytes result;
} cv_rig_call;

enum { CV_RIG_INPUTS = 3, CV_FOREVER = INT32_MAX };

/* Does x = x * (x + y) `turns` times, on random int64 vectors x, which is secret, and y, which is
 * private to p1. The third input is `turns`, and public. Tests may change any field. */
typedef struct cv_rig_job {
    cv_rig *rig;
    cv_job_id id;
    Covey__V1__JobOptions options;
    Covey__V1__Visibility visibilities[CV_RIG_INPUTS];
    Covey__V1__InputSpec specs[CV_RIG_INPUTS], *spec_list[CV_RIG_INPUTS];
    Covey__V1__RunHeader header;
    cv_graph *graph;
    cv_bytes encoded;
    cv_bytes pieces[CV_RIG_INPUTS][CV_TRIAL_PARTIES];
    size_t chunk_size;
    size_t count;
    int32_t turns;
    uint64_t *x, *y;
    cv_rig_call calls[CV_TRIAL_PARTIES];
} cv_rig_job;

/* The job's StableHLO text. The caller frees it. */
cv_bytes cv_rig_program(size_t count);

cv_rig_job *cv_rig_job_new(cv_rig *rig, size_t count, int32_t turns);

/* Cancels the calls that are open. */
void cv_rig_job_free(cv_rig_job *job);

/* Each opens the party's call if it has not been, and does nothing if that has closed. */
void cv_rig_send_bytes(cv_rig_job *job, unsigned party, const void *data, size_t size);
void cv_rig_send_header(cv_rig_job *job, unsigned party);
void cv_rig_send_graph_chunk(cv_rig_job *job, unsigned party, const void *data, size_t size);
void cv_rig_send_input_chunk(cv_rig_job *job, unsigned party, uint32_t index, const void *data,
                             size_t size);

/* Sends the header and the graph, and waits for the answer. */
void cv_rig_propose(cv_rig_job *job, unsigned party);
void cv_rig_send_inputs(cv_rig_job *job, unsigned party);

/* Proposes the job to every party, and then sends each its inputs. */
void cv_rig_submit(cv_rig_job *job);

/* Waits for the end, and compares the result with the same arithmetic in the clear. */
void cv_rig_expect_result(cv_rig_job *job);

/* Waits until a party has closed its call with a failure whose text holds `text`. */
void cv_rig_expect_failure(cv_rig_job *job, unsigned party, Covey__V1__Failure__Code code,
                           const char *text);
#define CV_CODE(name) COVEY__V1__FAILURE__CODE__CODE_##name

/* Runs a small job of its own, which must give the right result. */
void cv_rig_expect_service(cv_rig *rig);

#endif
