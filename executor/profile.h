/* What a meter has counted, as the message that a submitter gets. */
#ifndef CV_EXECUTOR_PROFILE_H
#define CV_EXECUTOR_PROFILE_H

#include "covey/v1/service.pb-c.h"
#include "executor/meter.h"

/* Past so many, further ops are told apart by their names alone. */
enum { CV_MOST_SITES = 4096 };

/* The meter has the profile option, and nothing of its job runs. The message lives in `arena`, and
 * takes less than 2 MiB. */
cv_status cv_profile_message(const cv_meter *meter, cv_arena *arena, Covey__V1__Profile **out);

#endif
