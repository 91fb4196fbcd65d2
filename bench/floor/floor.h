/* The time that this machine needs for the part of a workload that no implementation can avoid. */
#ifndef CV_BENCH_FLOOR_FLOOR_H
#define CV_BENCH_FLOOR_FLOOR_H

#include "bench/floor/workloads.h"

/* The cores that this process may use. */
unsigned cv_floor_cores(void);

/* Measures it once, for a run that sent `bytes`. No other thread of the process may be busy. */
cv_status cv_floor_measure(const cv_workload *workload, size_t bytes, double *out_seconds);

#endif
