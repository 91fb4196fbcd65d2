/* The table of ops. Each is listed once; its meaning is that of the StableHLO specification. */
#ifndef CV_GRAPH_OPS_H
#define CV_GRAPH_OPS_H

#include "base/status.h"

typedef enum cv_opcode {
    CV_OP_CONSTANT,
    CV_OP_IOTA,
    CV_OP_BROADCAST_IN_DIM,
    CV_OP_RESHAPE,
    CV_OP_TRANSPOSE,
    CV_OP_SLICE,
    CV_OP_REVERSE,
    CV_OP_CONCATENATE,
    CV_OP_CONVERT,
    CV_OP_NEGATE,
    CV_OP_ABS,
    CV_OP_NOT,
    CV_OP_EXPONENTIAL,
    CV_OP_LOGISTIC,
    CV_OP_ADD,
    CV_OP_SUBTRACT,
    CV_OP_MULTIPLY,
    CV_OP_DIVIDE,
    CV_OP_MAXIMUM,
    CV_OP_MINIMUM,
    CV_OP_AND,
    CV_OP_OR,
    CV_OP_XOR,
    CV_OP_COMPARE,
    CV_OP_SELECT,
    CV_OP_DOT_GENERAL,
    CV_OP_REDUCE,
    CV_OP_WHILE,
    CV_OP_COUNT
} cv_opcode;

/* Such as "dot_general". */
const char *cv_opcode_name(cv_opcode code);

/* Whether each element of the result depends only on the same element of the operands. */
bool cv_opcode_is_elementwise(cv_opcode code);

/* Every attribute is a list of integers. */
typedef enum cv_attribute {
    CV_ATTR_DIMS, /* iota and concatenate (one), broadcast_in_dim, transpose, reverse, reduce */
    CV_ATTR_STARTS,
    CV_ATTR_LIMITS,
    CV_ATTR_STRIDES,
    CV_ATTR_DIRECTION,   /* one cv_direction */
    CV_ATTR_TOTAL_ORDER, /* one flag: floats compare in IEEE 754's total order */
    CV_ATTR_LHS_BATCHING,
    CV_ATTR_RHS_BATCHING,
    CV_ATTR_LHS_CONTRACTING,
    CV_ATTR_RHS_CONTRACTING,
    CV_ATTR_COUNT
} cv_attribute;

typedef enum cv_direction { CV_EQ, CV_NE, CV_LT, CV_LE, CV_GT, CV_GE } cv_direction;

#endif
