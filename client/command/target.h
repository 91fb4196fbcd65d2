/* Which cluster a command talks to, and as whom. */
#ifndef CV_CLIENT_COMMAND_TARGET_H
#define CV_CLIENT_COMMAND_TARGET_H

#include "client/command/command.h"

typedef struct cv_target {
    const char *cluster, *identity; /* as the options gave them, or NULL */
} cv_target;

/* Two rows of a command's options, and their lines in its help. */
#define CV_TARGET_OPTIONS(target)                 \
    {"--cluster", .text = &(target)->cluster}, {  \
        "--identity", .text = &(target)->identity \
    }
#define CV_TARGET_HELP                                                                 \
    "  --cluster FILE     the cluster file (default: $COVEY_CLUSTER)\n"                \
    "  --identity FILE    your key (default: $COVEY_IDENTITY, or analyst.pem beside\n" \
    "                     the cluster file)\n"

/* Refuses a target that names no cluster file. The caller closes the cluster. */
cv_status cv_target_connect(const cv_command *command, const cv_target *target,
                            covey_cluster **out);

/* Reads "90", "90s", "15m", "12h" or "30d" as seconds, for the option called `option`. */
cv_status cv_duration_read(const char *option, const char *text, unsigned *out);

#endif
