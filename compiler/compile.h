/* From the StableHLO text that JAX prints to a verified graph. */
#ifndef CV_COMPILER_COMPILE_H
#define CV_COMPILER_COMPILE_H

#include "graph/graph.h"

/* `name` is the text's file name, for messages and locations. The caller frees the graph. */
cv_status cv_compile(const char *name, const char *text, size_t size, cv_graph **out);

/* Makes a sealed graph cheaper to run, whoever will see its inputs, and leaves it sealed. After a
 * failure the graph may only be freed. */
cv_status cv_optimize(cv_graph *graph);

#endif
