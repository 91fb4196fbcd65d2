/* What stands behind covey_cluster. */
#ifndef CV_CLIENT_CLUSTER_H
#define CV_CLIENT_CLUSTER_H

#include "client/throwaway.h"
#include "covey.h"

/* It holds no connection: each run makes its own, so an idle handle needs no thread. */
struct covey_cluster {
    cv_cluster members;
    cv_identity identity;
    cv_throwaway *throwaway; /* NULL for daemons that others run */
};

#endif
