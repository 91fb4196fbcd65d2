/* What plain TCP on 127.0.0.1 costs on this machine, with Nagle's algorithm off. */
#ifndef CV_BENCH_FLOOR_LOOPBACK_H
#define CV_BENCH_FLOOR_LOOPBACK_H

#include "base/status.h"

/* The CPU time that all threads of this process have used. */
double cv_cpu_seconds(void);

/* The CPU time of both ends to move `bytes` over a warm connection, in writes of 256 KiB. */
cv_status cv_loopback_stream(size_t bytes, double *out_cpu_seconds);

/* The wall time of `count` round trips of a small message between two processes. */
cv_status cv_loopback_round_trips(size_t count, double *out_seconds);

#endif
