/* Follows what the arguments of a verified block reach, through loops, branches and captures, in
 * time linear in its size. Levels are visibilities, and join by the rules in graph/visibility.h. */
#ifndef CV_GRAPH_FLOW_H
#define CV_GRAPH_FLOW_H

#include "graph/graph.h"

typedef struct cv_flow {
    cv_arena *arena;
    bool is_recorded;                   /* levels become the visibilities of values and ops */
    bool (*is_source)(const cv_op *op); /* NULL, or whether the op is secret whatever it uses */
    struct cv_flow_node *waiting;       /* starts NULL */
} cv_flow;

/* `inputs` has a level for each argument, and what the block captures is public. Takes the scratch
 * of every value in the block, which the caller clears even on failure. */
cv_status cv_flow_run(cv_flow *flow, cv_block *block, const cv_visibility *inputs);

/* Of a value in the block, while its scratch and the arena last. */
cv_visibility cv_flow_level(const cv_value *value);

void cv_block_clear_scratch(cv_block *block);

#endif
