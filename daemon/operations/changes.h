/* How two readings of a config differ, in words. Any thread may call. */
#ifndef CV_DAEMON_OPERATIONS_CHANGES_H
#define CV_DAEMON_OPERATIONS_CHANGES_H

#include "daemon/config.h"

/* Appends a line for each change that a reload puts into effect. Both have the same parties. */
cv_status cv_changes_that_apply(const cv_config *old, const cv_config *fresh, cv_bytes *lines);

/* Appends the other keys that differ, with commas between them. */
cv_status cv_changes_that_wait(const cv_config *old, const cv_config *fresh, cv_bytes *keys);

#endif
