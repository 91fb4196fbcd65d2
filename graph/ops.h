/* The table of ops. Each is listed once; its meaning is that of the StableHLO specification. */
#ifndef CV_GRAPH_OPS_H
#define CV_GRAPH_OPS_H

#include "base/status.h"

/* X(enumerator, name, operands, results, regions, element-wise, kinds, attributes, check)
 *
 * `kinds` are the element kinds that a result may have, `attributes` those that the op may carry,
 * and `check` names the function in graph/constraints.c that holds the rest of its constraints.
 * Encoded graphs and digests hold an op's name, so rows may be added anywhere. */
// clang-format off
#define CV_OPS(X) \
    X(CV_OP_CONSTANT,         "constant",         0,    1,    0, false, ANY,    NONE,    constant) \
    X(CV_OP_IOTA,             "iota",             0,    1,    0, false, NUMBER, DIMS,    iota) \
    X(CV_OP_BROADCAST_IN_DIM, "broadcast_in_dim", 1,    1,    0, false, ANY,    DIMS,    broadcast) \
    X(CV_OP_RESHAPE,          "reshape",          1,    1,    0, false, ANY,    NONE,    reshape) \
    X(CV_OP_TRANSPOSE,        "transpose",        1,    1,    0, false, ANY,    DIMS,    transpose) \
    X(CV_OP_SLICE,            "slice",            1,    1,    0, false, ANY,    RANGES,  slice) \
    X(CV_OP_REVERSE,          "reverse",          1,    1,    0, false, ANY,    DIMS,    reverse) \
    X(CV_OP_CONCATENATE,      "concatenate",      MANY, 1,    0, false, ANY,    DIMS,    concatenate) \
    X(CV_OP_CONVERT,          "convert",          1,    1,    0, true,  ANY,    NONE,    convert) \
    X(CV_OP_NEGATE,           "negate",           1,    1,    0, true,  NUMBER, NONE,    same_types) \
    X(CV_OP_ABS,              "abs",              1,    1,    0, true,  SIGNED, NONE,    same_types) \
    X(CV_OP_NOT,              "not",              1,    1,    0, true,  BITS,   NONE,    same_types) \
    X(CV_OP_EXPONENTIAL,      "exponential",      1,    1,    0, true,  FLOAT,  NONE,    same_types) \
    X(CV_OP_LOGISTIC,         "logistic",         1,    1,    0, true,  FLOAT,  NONE,    same_types) \
    X(CV_OP_ADD,              "add",              2,    1,    0, true,  ANY,    NONE,    same_types) \
    X(CV_OP_SUBTRACT,         "subtract",         2,    1,    0, true,  NUMBER, NONE,    same_types) \
    X(CV_OP_MULTIPLY,         "multiply",         2,    1,    0, true,  ANY,    NONE,    same_types) \
    X(CV_OP_DIVIDE,           "divide",           2,    1,    0, true,  NUMBER, NONE,    same_types) \
    X(CV_OP_MAXIMUM,          "maximum",          2,    1,    0, true,  ANY,    NONE,    same_types) \
    X(CV_OP_MINIMUM,          "minimum",          2,    1,    0, true,  ANY,    NONE,    same_types) \
    X(CV_OP_AND,              "and",              2,    1,    0, true,  BITS,   NONE,    same_types) \
    X(CV_OP_OR,               "or",               2,    1,    0, true,  BITS,   NONE,    same_types) \
    X(CV_OP_XOR,              "xor",              2,    1,    0, true,  BITS,   NONE,    same_types) \
    X(CV_OP_COMPARE,          "compare",          2,    1,    0, true,  BOOL,   ORDER,   compare) \
    X(CV_OP_SELECT,           "select",           3,    1,    0, true,  ANY,    NONE,    select) \
    X(CV_OP_DOT_GENERAL,      "dot_general",      2,    1,    0, false, ANY,    PAIRING, dot_general) \
    X(CV_OP_REDUCE,           "reduce",           MANY, MANY, 1, false, ANY,    DIMS,    reduce) \
    X(CV_OP_WHILE,            "while",            MANY, MANY, 2, false, ANY,    NONE,    while)
// clang-format on

#define CV_ENUMERATOR(enumerator, ...) enumerator,
typedef enum cv_opcode { CV_OPS(CV_ENUMERATOR) CV_OP_COUNT } cv_opcode;

/* Such as "dot_general". */
const char *cv_opcode_name(cv_opcode code);

/* Whether an op has this name, of `length` bytes. */
bool cv_opcode_named(const char *name, size_t length, cv_opcode *out);

/* Whether each element of the result depends only on the same element of the operands. */
bool cv_opcode_is_elementwise(cv_opcode code);

/* X(enumerator, name). Every attribute is a list of integers. Digests take them in this order, so
 * rows may be added but not moved.
 *
 * dims:        of iota and concatenate (one), broadcast_in_dim, transpose, reverse and reduce
 * direction:   one cv_direction
 * total_order: absent, or 1 if floats compare in IEEE 754's total order */
#define CV_ATTRIBUTES(X)                          \
    X(CV_ATTR_DIMS, "dims")                       \
    X(CV_ATTR_STARTS, "starts")                   \
    X(CV_ATTR_LIMITS, "limits")                   \
    X(CV_ATTR_STRIDES, "strides")                 \
    X(CV_ATTR_DIRECTION, "direction")             \
    X(CV_ATTR_TOTAL_ORDER, "total_order")         \
    X(CV_ATTR_LHS_BATCHING, "lhs_batching")       \
    X(CV_ATTR_RHS_BATCHING, "rhs_batching")       \
    X(CV_ATTR_LHS_CONTRACTING, "lhs_contracting") \
    X(CV_ATTR_RHS_CONTRACTING, "rhs_contracting")

typedef enum cv_attribute { CV_ATTRIBUTES(CV_ENUMERATOR) CV_ATTR_COUNT } cv_attribute;

const char *cv_attribute_name(cv_attribute attribute);
bool cv_attribute_named(const char *name, cv_attribute *out);

/* These numbers are part of the graph format. */
typedef enum cv_direction { CV_EQ, CV_NE, CV_LT, CV_LE, CV_GT, CV_GE } cv_direction;

/* Such as "LT". */
const char *cv_direction_name(cv_direction direction);

#endif
