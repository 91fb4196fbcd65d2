/* Types as graph.proto spells them. Any thread may call. */
#ifndef CV_GRAPH_TYPE_MESSAGE_H
#define CV_GRAPH_TYPE_MESSAGE_H

#include "base/arena.h"
#include "covey/v1/graph.pb-c.h"
#include "graph/type.h"

/* The message lives in `arena`. */
cv_status cv_type_message(const cv_type *type, cv_arena *arena, Covey__V1__GraphType **out);

/* Reads and checks an untrusted type. Refuses NULL. */
cv_status cv_type_read(const Covey__V1__GraphType *in, cv_type *out);

#endif
