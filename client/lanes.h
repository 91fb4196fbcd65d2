/* The shapes of a job's inputs, and the number of lanes that follows from them. */
#ifndef CV_CLIENT_LANES_H
#define CV_CLIENT_LANES_H

#include "client/cluster.h"
#include "client/draft.h"

/* Whether `found` has the shape of the program's argument, after a leading axis if it has lanes. */
cv_status cv_draft_check_shape(const cv_draft *draft, size_t index, const cv_type *found);

/* Checks the shapes of the tensors that are given, and takes the number of lanes from them. It is 0
 * if none has lanes. */
cv_status cv_draft_count_lanes(cv_draft *draft);

/* If only stored values have lanes, asks a party for the type of the first. */
cv_status cv_draft_ask_lanes(covey_cluster *cluster, cv_draft *draft);

#endif
