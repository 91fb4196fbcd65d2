#include "compiler/compile.h"
#include "compiler/passes/passes.h"

/* Passes that count uses follow the removal of dead code, and those that look for one value in two
 * places follow the merging of common ops. */
static cv_graph_pass *const passes[] = {
    cv_forward_unchanged_carries,
    cv_fold_constants,
    cv_apply_identities,
    cv_compute_before_broadcasts,
    cv_merge_common_ops,
    cv_remove_dead_carries,
    cv_recognise_gelu,
    cv_recognise_softmax,
    cv_recognise_norms,
    cv_pool_before_activations,
    cv_simplify_argmax,
    cv_share_comparisons,
    cv_remove_dead_code,
    cv_hoist_invariants,
    cv_merge_common_ops,
    cv_remove_dead_code,
};

/* No pass makes this many ops or values for each that there is. */
enum { MOST_GROWTH = 8 };

/* A program near the limits is left as it is, and not refused. */
static bool has_room(const cv_graph *graph) {
    return graph->ops_made <= CV_MAX_OPS / MOST_GROWTH &&
           graph->values_made <= CV_MAX_VALUES / MOST_GROWTH;
}

cv_status cv_optimize(cv_graph *graph) {
    for (size_t i = 0; i < CV_COUNT(passes) && has_room(graph); i++) {
        CV_TRY(passes[i](graph));
        CV_TRY(cv_graph_seal(graph));
    }
    return CV_OK;
}
