/* A daemon's config file, with the cluster and the identity that it names. Once loaded, a config
 * may be read by any thread. */
#ifndef CV_DAEMON_CONFIG_H
#define CV_DAEMON_CONFIG_H

#include "base/log.h"
#include "executor/job.h"
#include "net/cluster.h"

enum { CV_MAX_JOBS = 1024 };

/* Owns `path`, `cluster` and `identity`. configs/p0.yaml explains each setting. */
typedef struct cv_config {
    char *path;
    cv_cluster cluster;
    cv_identity identity;
    unsigned party;
    cv_address listen;
    unsigned workers;
    cv_log_level log_level;
    struct {
        unsigned jobs;
        size_t input_bytes, graph_bytes, kept_bytes;
        cv_job_limits job;
    } limits;
    struct {
        unsigned link, request, idle; /* in seconds */
    } timeouts;
} cv_config;

/* Blocks. A failure names the file, line and key, and leaves `out` empty. */
cv_status cv_config_load(const char *path, cv_config *out);

/* Leaves the config empty. */
void cv_config_free(cv_config *config);

static inline const char *cv_party_name(const cv_config *config, unsigned party) {
    return config->cluster.parties[party].name;
}

#endif
