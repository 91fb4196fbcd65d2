/* Visibilities flow along edges, each from a node to one that is at least as hidden. A node only
 * rises, from public to private to secret, so each edge is followed at most three times however
 * the loops nest. */
#include "graph/visibility.h"

typedef struct node node;

typedef struct edge {
    node *to;
    const node *carried; /* whose visibility it passes on */
    const node *gate;    /* NULL, or the edge is closed while this is public */
    struct edge *next;
} edge;

/* A value, which points here from its scratch, or an op. */
struct node {
    cv_visibility *visibility;
    edge *edges;
    node *next_waiting;
    bool is_waiting;
};

static cv_status add_node(cv_arena *arena, cv_visibility *visibility, node **out) {
    *out = cv_arena_alloc(arena, 1, sizeof **out);
    CV_REQUIRE_MEMORY(*out);
    *visibility = CV_PUBLIC;
    (*out)->visibility = visibility;
    return CV_OK;
}

static cv_status attach(cv_arena *arena, node *from, edge model) {
    edge *added = cv_arena_alloc(arena, 1, sizeof *added);
    CV_REQUIRE_MEMORY(added);
    *added = model;
    added->next = from->edges;
    from->edges = added;
    return CV_OK;
}

static cv_status add_edge(cv_arena *arena, node *from, node *to) {
    return attach(arena, from, (edge){.to = to, .carried = from});
}

/* Gives a node to each value that `source` defines. It is NULL for the program's inputs. */
static cv_status define(cv_arena *arena, node *source, cv_values values) {
    for (size_t i = 0; i < values.count; i++) {
        node *added;
        CV_TRY(add_node(arena, &values.at[i]->visibility, &added));
        values.at[i]->scratch = added;
        if (source != NULL)
            CV_TRY(add_edge(arena, source, added));
    }
    return CV_OK;
}

static cv_status connect_all(cv_arena *arena, cv_values from, node *to) {
    for (size_t i = 0; i < from.count; i++)
        CV_TRY(add_edge(arena, from.at[i]->scratch, to));
    return CV_OK;
}

static cv_status connect_each(cv_arena *arena, cv_values from, cv_values to) {
    for (size_t i = 0; i < from.count; i++)
        CV_TRY(add_edge(arena, from.at[i]->scratch, to.at[i]->scratch));
    return CV_OK;
}

static cv_status connect_while(cv_arena *arena, const cv_op *op, node *self) {
    CV_TRY(connect_all(arena, op->regions[0]->results, self));
    CV_TRY(connect_each(arena, op->operands, op->results));
    CV_TRY(connect_each(arena, op->regions[1]->results, op->results));
    CV_TRY(connect_each(arena, op->results, op->regions[0]->arguments));
    return connect_each(arena, op->results, op->regions[1]->arguments);
}

/* What the branches touch counts only once the index is hidden, whichever of the two rises last. */
static cv_status connect_case(cv_arena *arena, const cv_op *op, node *self) {
    node *index = op->operands.at[0]->scratch;
    node *touched;
    cv_visibility *visibility = cv_arena_alloc(arena, 1, sizeof *visibility);
    CV_REQUIRE_MEMORY(visibility);
    CV_TRY(add_node(arena, visibility, &touched));
    CV_TRY(add_edge(arena, index, touched));
    CV_TRY(connect_all(arena, op->captures, touched));
    edge gated = {.to = self, .carried = touched, .gate = index};
    CV_TRY(attach(arena, touched, gated));
    CV_TRY(attach(arena, index, gated));
    for (size_t r = 0; r < op->region_count; r++)
        CV_TRY(connect_each(arena, op->regions[r]->results, op->results));
    return CV_OK;
}

static cv_status connect_block(cv_arena *arena, cv_block *block, node *parent);

static cv_status connect_op(cv_arena *arena, cv_op *op) {
    node *self;
    CV_TRY(add_node(arena, &op->visibility, &self));
    CV_TRY(define(arena, self, op->results));
    for (size_t r = 0; r < op->region_count; r++)
        CV_TRY(connect_block(arena, op->regions[r], self));
    if (op->code == CV_OP_WHILE)
        return connect_while(arena, op, self);
    if (op->code == CV_OP_CASE)
        return connect_case(arena, op, self);
    CV_TRY(connect_all(arena, op->operands, self));
    return connect_all(arena, op->captures, self);
}

static cv_status connect_block(cv_arena *arena, cv_block *block, node *parent) {
    CV_TRY(define(arena, parent, block->arguments));
    for (size_t i = 0; i < block->op_count; i++)
        CV_TRY(connect_op(arena, block->ops[i]));
    return CV_OK;
}

static void raise_node(node **waiting, node *target, cv_visibility visibility) {
    cv_visibility joined = cv_visibility_join(*target->visibility, visibility);
    if (joined != *target->visibility && !target->is_waiting) {
        target->is_waiting = true;
        target->next_waiting = *waiting;
        *waiting = target;
    }
    *target->visibility = joined;
}

static void propagate(cv_values arguments, const cv_visibility *inputs) {
    node *waiting = NULL;
    for (size_t i = 0; i < arguments.count; i++)
        raise_node(&waiting, arguments.at[i]->scratch, inputs[i]);
    while (waiting != NULL) {
        node *from = waiting;
        waiting = from->next_waiting;
        from->is_waiting = false;
        for (edge *along = from->edges; along != NULL; along = along->next)
            if (along->gate == NULL || *along->gate->visibility != CV_PUBLIC)
                raise_node(&waiting, along->to, *along->carried->visibility);
    }
}

static void clear_scratch(cv_block *block) {
    for (size_t i = 0; i < block->arguments.count; i++)
        block->arguments.at[i]->scratch = NULL;
    for (size_t i = 0; i < block->op_count; i++) {
        cv_op *op = block->ops[i];
        for (size_t k = 0; k < op->results.count; k++)
            op->results.at[k]->scratch = NULL;
        for (size_t r = 0; r < op->region_count; r++)
            clear_scratch(op->regions[r]);
    }
}

static bool party_sees_all(cv_visibility party, cv_values values) {
    for (size_t i = 0; i < values.count; i++)
        if (cv_visibility_join(party, values.at[i]->visibility) != party)
            return false;
    return true;
}

static cv_status check_condition(const cv_op *op) {
    static const char advice[] =
        "Loop a fixed number of times instead, with jax.lax.fori_loop or scan, and keep the old "
        "state once the condition fails: state = jnp.where(condition(state), step(state), state)";
    CV_REQUIRE(op->visibility != CV_SECRET, CV_ERR_UNSUPPORTED,
               "the condition is secret, and the number of iterations would reveal it. %s", advice);
    CV_REQUIRE(op->visibility == CV_PUBLIC || (party_sees_all(op->visibility, op->results) &&
                                               party_sees_all(op->visibility, op->captures)),
               CV_ERR_UNSUPPORTED,
               "the condition is private to party %d and counts as secret, since the loop touches "
               "others' data and the number of iterations would reveal it. %s",
               op->visibility, advice);
    return CV_OK;
}

static cv_status check_loops(const cv_block *block) {
    for (size_t i = 0; i < block->op_count; i++) {
        const cv_op *op = block->ops[i];
        if (op->code == CV_OP_WHILE)
            CV_TRY(cv_op_annotate(check_condition(op), op));
        for (size_t r = 0; r < op->region_count; r++)
            CV_TRY(check_loops(op->regions[r]));
    }
    return CV_OK;
}

cv_status cv_graph_infer_visibility(cv_graph *graph, const cv_visibility *inputs) {
    cv_arena arena = {0};
    cv_status status = connect_block(&arena, graph->main, NULL);
    if (status == CV_OK)
        propagate(graph->main->arguments, inputs);
    clear_scratch(graph->main);
    cv_arena_free(&arena);
    CV_TRY(status);
    return check_loops(graph->main);
}
