/* A graph as text, for people to read. */
#ifndef CV_GRAPH_PRINT_H
#define CV_GRAPH_PRINT_H

#include "base/bytes.h"
#include "graph/graph.h"

/* Appends a verified graph to `out`, one op a line, with its location and with each visibility
 * other than public. Long literals are cut short. */
cv_status cv_graph_print(const cv_graph *graph, cv_bytes *out);

#endif
