/* The constants of proto/covey/v1/graph.proto, for the encoder and the decoder. */
#ifndef CV_GRAPH_FORMAT_H
#define CV_GRAPH_FORMAT_H

#include <stdint.h>

#define CV_GRAPH_MAGIC UINT64_C(0x0a1a7965766f6389)

enum {
    CV_GRAPH_VERSION = 1,
    CV_MAX_GRAPH_SIZE = INT32_MAX, /* protobuf's own limit */
};

#endif
