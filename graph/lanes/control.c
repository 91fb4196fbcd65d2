/* The rules of loops and branches. */
#include "graph/lanes/rules.h"

static void stand_for(const cv_value *source, cv_value *value) {
    cv_mark_of(source)->wide = cv_mark_of(source)->single = value;
}

static cv_type type_for(const cv_widening *w, const cv_value *source) {
    return cv_is_laned(source) ? cv_wide_type(&source->type, w->lanes) : source->type;
}

/* Each of `sources`, with the lane axis if the model in its place has one. */
static cv_status match(cv_widening *w, cv_values sources, cv_values models, cv_values *out) {
    CV_TRY(cv_widen_values(w, sources, 0, out));
    for (size_t i = 0; i < sources.count; i++)
        if (cv_is_laned(models.at[i]))
            CV_TRY(cv_emit_wide(w, sources.at[i], &out->at[i]));
    return CV_OK;
}

static cv_status widen_region(cv_widening *w, const cv_block *source, cv_values models, cv_op *op) {
    cv_widening inner = *w;
    CV_TRY(cv_op_add_region(w->graph, w->block, op, &inner.block));
    for (size_t i = 0; i < source->arguments.count; i++) {
        cv_type type = type_for(w, source->arguments.at[i]);
        CV_TRY(cv_block_add_argument(w->graph, inner.block, &type));
        stand_for(source->arguments.at[i], inner.block->arguments.at[i]);
    }
    CV_TRY(cv_widen_ops(&inner, source));
    return match(&inner, source->results, models, &inner.block->results);
}

/* All lanes take one course, so the op stays, and only what they touch inside it is widened. */
static cv_status widen_within(cv_widening *w, const cv_op *op, cv_values operands) {
    cv_op *wide;
    CV_TRY(cv_emit_op(w, op->code, operands, &wide));
    for (size_t r = 0; r < op->region_count; r++) {
        const cv_block *region = op->regions[r];
        bool is_condition = op->code == CV_OP_WHILE && r == 0;
        CV_TRY(widen_region(w, region, is_condition ? region->results : op->results, wide));
    }
    for (size_t i = 0; i < op->results.count; i++) {
        cv_type type = type_for(w, op->results.at[i]);
        CV_TRY(cv_op_add_result(w->graph, w->block, wide, &type));
        stand_for(op->results.at[i], wide->results.at[i]);
    }
    return CV_OK;
}

cv_status cv_widen_while(cv_widening *w, const cv_op *op) {
    if (cv_any_is_laned(op->regions[0]->results))
        return cv_widen_each(w, op);
    cv_values operands;
    CV_TRY(match(w, op->operands, op->results, &operands));
    return widen_within(w, op, operands);
}

/* Puts a branch's results in the place of the op's results so far, in the lanes that take it. */
static cv_status blend(cv_widening *w, const cv_op *op, size_t branch, cv_values results) {
    cv_value *is_taken = cv_widened(op->operands.at[0]);
    CV_TRY(cv_emit_compare(w, CV_EQ, &is_taken, (int64_t)branch));
    for (size_t i = 0; i < results.count; i++) {
        cv_value **so_far = &cv_mark_of(op->results.at[i])->wide, *where = is_taken;
        cv_type type = (*so_far)->type;
        CV_TRY(cv_emit_broadcast(w, &where, type, 0));
        CV_TRY(cv_emit(w, CV_OP_SELECT, CV_VALUES(where, results.at[i], *so_far), type, so_far));
    }
    return CV_OK;
}

/* Under a secret index every branch runs anyway. The last takes every index out of range. */
static cv_status run_every_branch(cv_widening *w, const cv_op *op) {
    for (size_t branch = op->region_count; branch-- > 0;) {
        cv_values results;
        CV_TRY(cv_widen_ops(w, op->regions[branch]));
        CV_TRY(match(w, op->regions[branch]->results, op->results, &results));
        if (branch + 1 < op->region_count)
            CV_TRY(blend(w, op, branch, results));
        else
            for (size_t i = 0; i < results.count; i++)
                stand_for(op->results.at[i], results.at[i]);
    }
    return CV_OK;
}

cv_status cv_widen_case(cv_widening *w, const cv_op *op) {
    const cv_value *index = op->operands.at[0];
    if (!cv_is_laned(index))
        return widen_within(w, op, CV_VALUES(cv_widened(index)));
    bool selects = index->visibility == CV_SECRET && op->region_count > 1;
    return selects ? run_every_branch(w, op) : cv_widen_each(w, op);
}
