/* A trial cluster as its operators see it: configs to edit, metrics to scrape, health to ask for.
 * Each function fails the running test if it cannot do its work. */
#ifndef CV_TESTS_SUPPORT_PLANT_H
#define CV_TESTS_SUPPORT_PLANT_H

#include "net/grpc/channel.h"
#include "tests/support/public.h"

typedef struct cv_plant {
    cv_trial trial;
    cv_address metrics[CV_TRIAL_PARTIES];
    int reservations[CV_TRIAL_PARTIES];
    cv_process command; /* the latest of cv_plant_covey */
    cv_bytes answer;

    cv_path three;   /* a file with the 1xi32 [3] */
    cv_path square;  /* a program that squares such an argument */
    cv_path endless; /* one that does so for ever */
} cv_plant;

/* For cmocka. Every party serves metrics, and none is started. */
int cv_plant_set_up(void **state);
int cv_plant_tear_down(void **state);
#define CV_PLANT_TEST(test) \
    cmocka_unit_test_setup_teardown(test, cv_plant_set_up, cv_plant_tear_down)

cv_path cv_plant_config(const cv_plant *plant, unsigned party);

/* Replaces the first `old` in a party's config. With NULL it appends. */
void cv_plant_edit(const cv_plant *plant, unsigned party, const char *old, const char *text);

/* Starts those that do not run, and waits until all are serving. */
void cv_plant_start(cv_plant *plant);

/* Starts `covey WORDS` on the cluster as a client such as "analyst", or runs it to its end. */
void cv_plant_launch(cv_plant *plant, cv_process *process, const char *client,
                     const char *const *words);
int cv_plant_covey(cv_plant *plant, const char *client, const char *const *words);

/* The command gives `status`, and its output (if that is 0) or its errors hold `part`. */
void cv_plant_expect(cv_plant *plant, const char *client, int status, const char *part,
                     const char *const *words);

typedef struct cv_job_name {
    char text[64];
} cv_job_name;

/* Runs a command that prints a job's id. */
cv_job_name cv_plant_ask_for(cv_plant *plant, const char *client, const char *const *words);

/* As the analyst, with `three` as the input. */
cv_job_name cv_plant_submit(cv_plant *plant, const cv_path *program);

/* A connection to a party's metrics port, or -1 if nothing listens. The caller closes it. */
int cv_plant_connect(const cv_plant *plant, unsigned party);

/* All that comes back for a raw request, or for a GET, until the next call. */
const char *cv_plant_ask(cv_plant *plant, unsigned party, const char *request);
const char *cv_plant_get(cv_plant *plant, unsigned party, const char *path);

/* A sample such as "covey_link_up{peer=\"p1\"}". */
double cv_plant_metric(cv_plant *plant, unsigned party, const char *sample);
void cv_plant_await_metric(cv_plant *plant, unsigned party, const char *sample, double value);

/* One call of the gRPC health service, on a connection of its own. It must not move. */
typedef struct cv_inquirer {
    uv_loop_t loop;
    cv_cluster cluster;
    cv_identity identity;
    cv_tls *tls;
    cv_channel *channel;
    int verdict; /* the latest, or 0 */
    bool is_over;
    cv_error end;
} cv_inquirer;

enum { CV_SERVING = 1, CV_NOT_SERVING = 2, CV_SERVICE_UNKNOWN = 3 };

/* `method` is "Check" or "Watch". */
void cv_inquirer_open(cv_inquirer *self, const cv_plant *plant, const char *client, unsigned party,
                      const char *method, const char *service);
void cv_inquirer_await(cv_inquirer *self, int verdict);

/* Waits for the call to end, and returns its status with its message. */
cv_status cv_inquirer_end(cv_inquirer *self);
void cv_inquirer_close(cv_inquirer *self);

#endif
