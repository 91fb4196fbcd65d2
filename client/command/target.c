#include "client/command/target.h"

#include <stdlib.h>

#include "base/duration.h"

static const char *given_or(const char *given, const char *variable) {
    const char *value = given != NULL ? given : getenv(variable);
    return value != NULL && value[0] != 0 ? value : NULL;
}

cv_status cv_target_connect(const cv_command *command, const cv_target *target,
                            covey_cluster **out) {
    const char *path = given_or(target->cluster, "COVEY_CLUSTER");
    CV_REQUIRE_USAGE(path != NULL, command,
                     "name the cluster file, with --cluster FILE or in COVEY_CLUSTER");
    return cv_status_import(
        covey_cluster_connect(path, given_or(target->identity, "COVEY_IDENTITY"), out));
}

cv_status cv_duration_read(const char *option, const char *text, unsigned *out) {
    return cv_annotate(cv_duration_parse(text, 1, out), "%s", option);
}
