/* The sets of CPU features that choose different routines. Pass each to cv_cpu_restrict. */
#ifndef CV_TESTS_SUPPORT_CPU_PATHS_H
#define CV_TESTS_SUPPORT_CPU_PATHS_H

#include "runtime/cpu.h"

/* The last allows everything, so a loop over them leaves the CPU as it was. */
static const unsigned cv_test_cpu_paths[] = {0, CV_CPU_AESNI, ~0u};

#endif
