/* Graphs for the tests of graph/ and compiler/, made from StableHLO text called "test.mlir". */
#ifndef CV_TESTS_SUPPORT_GRAPHS_H
#define CV_TESTS_SUPPORT_GRAPHS_H

#include "base/bytes.h"
#include "graph/graph.h"
#include "tests/support/test.h"

/* The caller frees what these return. A fixture is named as in "short" for short.mlir. */
cv_graph *cv_graph_of(const char *text);
cv_bytes cv_fixture_text(const char *name);
cv_graph *cv_fixture_graph(const char *name);

/* Compiling the text fails with `code`, and the message holds `part`. */
void cv_expect_refusal(const char *text, cv_status code, const char *part);

/* Whether the two texts compile to graphs with one digest. */
bool cv_same_program(const char *first, const char *second);

/* The first op with this code, at any depth, or NULL. */
cv_op *cv_first_op(const cv_block *block, cv_opcode code);

/* Makes a few random changes to bytes that are not empty. */
void cv_mutate(uint8_t *bytes, size_t size);

#endif
