#include "client/command/target.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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
    static const char units[] = "smhd";
    static const unsigned seconds[] = {1, 60, 60 * 60, 24 * 60 * 60};
    char *rest;
    unsigned long long number = strtoull(text, &rest, 10);
    const char *unit = rest[0] == 0 ? units : strchr(units, rest[0]);
    CV_REQUIRE(isdigit((unsigned char)text[0]) && number > 0 && unit != NULL && strlen(rest) <= 1,
               CV_ERR_INPUT, "%s: '%s' is not a length of time; write such as 90s, 15m, 12h or 30d",
               option, text);
    CV_REQUIRE(number <= INT_MAX / seconds[unit - units], CV_ERR_INPUT, "%s: %s is too long",
               option, text);
    *out = (unsigned)number * seconds[unit - units];
    return CV_OK;
}
