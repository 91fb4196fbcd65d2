/* What follows from the windows of a verified reduction. Any thread may call. */
#ifndef CV_GRAPH_WINDOWS_H
#define CV_GRAPH_WINDOWS_H

#include "graph/graph.h"

/* False for a reduce_window of which some window might hold only padding or holes. */
bool cv_windows_meet_input(const cv_op *op);

#endif
