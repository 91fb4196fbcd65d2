/* A job's options as the client asks for them, and as a daemon says that it has settled them. */
#ifndef CV_EXECUTOR_OPTIONS_MESSAGE_H
#define CV_EXECUTOR_OPTIONS_MESSAGE_H

#include <covey/v1/service.pb-c.h>

#include "executor/options.h"

/* The message borrows the protocol's name. */
Covey__V1__JobOptions cv_job_options_message(const cv_job_options *options);

#endif
