/* A graph as protobuf bytes, and its digest. */
#ifndef CV_GRAPH_CODEC_H
#define CV_GRAPH_CODEC_H

#include "base/bytes.h"
#include "crypto/hash.h"
#include "graph/graph.h"

/* Appends the graph to `out`. */
cv_status cv_graph_encode(const cv_graph *graph, cv_bytes *out);

/* Reads untrusted bytes and verifies the graph. The caller frees it. */
cv_status cv_graph_decode(const uint8_t *data, size_t size, cv_graph **out);

/* Whether the bytes start as an encoded graph does, which StableHLO text never does. */
bool cv_graph_is_encoded(const uint8_t *data, size_t size);

/* Depends on what the graph computes, not on its locations or on how it was spelled or encoded. */
cv_digest cv_graph_digest(const cv_graph *graph);

#endif
