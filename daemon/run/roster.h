/* LEGACY, only so that tests/support/rig.h builds until it is ported. */
#include "base/id.h"
#include "daemon/failure.h"
typedef cv_id cv_job_id;
