/* Makes graphs. Every part lives until the graph is freed. Not thread-safe.
 *
 * The builder checks types and limits. All else is left to cv_graph_seal. */
#ifndef CV_GRAPH_BUILD_H
#define CV_GRAPH_BUILD_H

#include "graph/graph.h"

enum { CV_MAX_VALUES = 2 * CV_MAX_OPS, CV_MAX_FILE_NAME = 512 };

/* A graph with an empty main block. The caller frees it. */
cv_status cv_graph_new(cv_graph **out);

/* Appends to an op's operands or a block's results. */
cv_status cv_values_add(cv_graph *graph, cv_values *values, cv_value *value);

/* The new value is the last of the block's arguments. */
cv_status cv_block_add_argument(cv_graph *graph, cv_block *block, const cv_type *type);

/* Appends an op with no operands or results. `location.file` is NULL or from cv_graph_file_name. */
cv_status cv_block_add(cv_graph *graph, cv_block *block, cv_opcode code, cv_location location,
                       cv_op **out);

/* `block` is the one that holds the op. The new value is the last of the op's results. */
cv_status cv_op_add_result(cv_graph *graph, cv_block *block, cv_op *op, const cv_type *type);
cv_status cv_op_add_region(cv_graph *graph, cv_block *block, cv_op *op, cv_block **out);

/* Copies `value`. An attribute is set once at most. */
cv_status cv_op_set_ints(cv_graph *graph, cv_op *op, cv_attribute attribute, cv_ints value);

/* Gives an op that has its one result the `size` bytes at `elements`, which are an allocation of
 * the graph's arena. Elements that are all the same are kept as one. */
cv_status cv_op_set_literal(cv_op *op, const void *elements, size_t size);

/* A copy of a file's name that is safe in a message: its last CV_MAX_FILE_NAME bytes, with '?' for
 * each control character. */
cv_status cv_graph_file_name(cv_graph *graph, const char *name, size_t length, const char **out);

/* Numbers the slots, verifies the graph and lists each op's captures. Call it after any change. */
cv_status cv_graph_seal(cv_graph *graph);

#endif
