/* A program: one block of ops in static single assignment, with nested blocks as regions.
 *
 * All parts live in the graph's arena. One thread builds a graph; once verified and given its
 * visibilities it is only read. */
#ifndef CV_GRAPH_GRAPH_H
#define CV_GRAPH_GRAPH_H

#include "base/arena.h"
#include "graph/ops.h"
#include "graph/type.h"

typedef struct cv_block cv_block;
typedef struct cv_op cv_op;

typedef struct cv_value {
    cv_type type;
    cv_block *block;          /* where it is defined */
    cv_op *op;                /* NULL for a block's argument */
    size_t slot;              /* its number in `block`: arguments, then results in program order */
    cv_visibility visibility; /* set by cv_graph_infer_visibility */
    void *scratch;            /* for the pass at work on the graph; NULL between passes */
    size_t uses;              /* counted by cv_rewrite, for the length of a pass */
} cv_value;

typedef struct cv_values {
    cv_value **at;
    size_t count;
} cv_values;

typedef struct cv_ints {
    const int64_t *at;
    size_t count;
} cv_ints;

typedef struct cv_setting {
    cv_attribute attribute;
    cv_ints value;
} cv_setting;

typedef struct cv_settings {
    cv_setting *at;
    size_t count;
} cv_settings;

/* The user's own line where the program names one, or else the line of the StableHLO text. */
typedef struct cv_location {
    const char *file;
    uint32_t line, column;
} cv_location;

struct cv_op {
    cv_opcode code;
    cv_values operands, results;
    cv_block **regions; /* in the specification's order */
    size_t region_count;
    cv_values captures; /* what its regions use from outside it, at any depth, once each */

    cv_settings settings; /* read with cv_op_ints */

    /* A constant's elements in the clear, row-major: all of them, or one that stands for all. */
    const void *literal;
    size_t literal_count;

    /* Set by cv_graph_infer_visibility: that of its results, or of a while's condition; a case's is
     * public if its index is. If it is private, that party alone runs the op, every result is
     * private to it, and nothing inside is secret or private to another. A while's is never secret.
     */
    cv_visibility visibility;

    cv_location location;
};

struct cv_block {
    cv_op *parent;  /* NULL for the main block */
    unsigned depth; /* how many blocks enclose it */
    cv_values arguments;
    cv_op **ops;
    size_t op_count;
    cv_values results; /* what it returns; these may be arguments or captured values */
    size_t slot_count;
};

typedef struct cv_graph {
    cv_arena arena;
    cv_block *main;
    size_t ops_made, values_made; /* by the builder, which holds them to the limits */
} cv_graph;

/* Accepts NULL. */
void cv_graph_free(cv_graph *graph);

/* An attribute of the op, empty if it has none. */
cv_ints cv_op_ints(const cv_op *op, cv_attribute attribute);

/* The only item of an attribute, 0 if it has none. */
int64_t cv_op_int(const cv_op *op, cv_attribute attribute);

/* The bytes of the op's literal, 0 if it has none. */
size_t cv_op_literal_size(const cv_op *op);

/* Puts the op's place and name, such as "train.py:12:8: multiply", before the thread's message if
 * `status` is a failure. Returns `status`. */
cv_status cv_op_annotate(cv_status status, const cv_op *op);

#endif
