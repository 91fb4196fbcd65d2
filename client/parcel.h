/* One run of a job, checked as far as it can be without a daemon: all that goes to each party, and
 * room for all that comes back. Not thread-safe. */
#ifndef CV_CLIENT_PARCEL_H
#define CV_CLIENT_PARCEL_H

#include "client/program.h"
#include "executor/options.h"
#include "net/cluster.h"

enum { CV_JOB_ID_SIZE = 16 };

/* Each party's bytes of one input or result. */
typedef struct cv_pieces {
    uint8_t *data[CV_MAX_PARTIES];
    size_t size[CV_MAX_PARTIES];
} cv_pieces;

typedef struct cv_given_input {
    const char *visibility; /* "secret", "public" or a party's name */
    const covey_tensor *tensor;
    const char *path; /* for messages, or NULL */
} cv_given_input;

typedef struct cv_parcel {
    /* Set by the caller, who zeroes the rest. What they point to outlives the parcel. */
    const covey_program *program;
    const cv_cluster *cluster;
    cv_job_options options;
    covey_log *log;
    void *log_context;

    unsigned parties; /* that compute: the cluster's, or 1 if the client runs it alone */
    uint8_t job_id[CV_JOB_ID_SIZE];
    cv_graph *graph;
    cv_visibility *visibilities;
    cv_pieces *inputs, *results;
    cv_arena arena;
} cv_parcel;

/* Settles the options, checks the program and splits the inputs, one for each argument and of its
 * type. The caller frees the parcel even on failure. */
cv_status cv_parcel_prepare(cv_parcel *parcel, const cv_given_input *inputs);

/* Puts a result together, once its pieces are filled. The caller frees `out` even on failure. */
cv_status cv_parcel_result(const cv_parcel *parcel, size_t index, covey_tensor **out);

/* Wipes every piece. */
void cv_parcel_free(cv_parcel *parcel);

/* Puts "argument 2 (x.npy): " before the thread's message if `status` is a failure, and returns
 * `status`. `path` may be NULL. */
cv_status cv_argument_annotate(cv_status status, size_t index, const char *path);

#endif
