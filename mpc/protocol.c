#include "mpc/protocol.h"

#include "mpc/semi3/semi3.h"

const cv_protocol *const cv_protocols[] = {&cv_semi3, NULL};
