/* A job's options as job.proto spells them. Any thread may call. */
#ifndef CV_EXECUTOR_OPTIONS_MESSAGE_H
#define CV_EXECUTOR_OPTIONS_MESSAGE_H

#include "covey/v1/job.pb-c.h"
#include "executor/options.h"

/* The message borrows the protocol's name. */
Covey__V1__JobOptions cv_job_options_message(const cv_job_options *options);

/* Reads and settles untrusted options. NULL asks for the defaults. */
cv_status cv_job_options_read(const Covey__V1__JobOptions *in, unsigned parties,
                              cv_job_options *out);

#endif
