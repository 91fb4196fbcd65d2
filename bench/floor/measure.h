/* Runs one workload on a cluster, in turn with its floor. */
#ifndef CV_BENCH_FLOOR_MEASURE_H
#define CV_BENCH_FLOOR_MEASURE_H

#include "bench/floor/workloads.h"
#include "covey.h"

enum { CV_WARM_UP_RUNS = 2, CV_TIMED_RUNS = 9 };

typedef struct cv_measurement {
    double seconds, floor;  /* medians of the timed runs; no floor without a target for time */
    uint64_t rounds, bytes; /* the most of any run */
} cv_measurement;

/* Fails if any run fails or gives a wrong result. */
cv_status cv_measure(const cv_workload *workload, covey_cluster *cluster, cv_measurement *out);

#endif
