#include "executor/options_message.h"

Covey__V1__JobOptions cv_job_options_message(const cv_job_options *options) {
    Covey__V1__JobOptions message = COVEY__V1__JOB_OPTIONS__INIT;
    message.protocol = (char *)options->protocol;
    message.ring_bits = options->ring_bits;
    message.fraction_bits = options->fraction_bits;
    message.concurrency = options->concurrency;
    message.sequential = options->sequential;
    message.type_check = options->type_check;
    message.log_ops = options->log_ops;
    return message;
}
