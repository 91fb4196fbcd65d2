#include "client/plan.h"

#include <stdlib.h>
#include <string.h>

#include "crypto/random.h"
#include "executor/exchange.h"
#include "executor/job.h"
#include "graph/visibility.h"

cv_status cv_argument_annotate(cv_status status, size_t index, const char *path) {
    if (path == NULL)
        return cv_annotate(status, "argument %zu", index);
    return cv_annotate(status, "argument %zu (%s)", index, path);
}

static cv_status visibility_named(const cv_cluster *cluster, const char *name, cv_visibility *out) {
    if (strcmp(name, "secret") == 0 || strcmp(name, "public") == 0) {
        *out = name[0] == 's' ? CV_SECRET : CV_PUBLIC;
        return CV_OK;
    }
    unsigned party;
    CV_REQUIRE(cv_cluster_party_named(cluster, name, &party) == CV_OK, CV_ERR_INPUT,
               "%s; an input may also be secret or public", cv_message());
    *out = (cv_visibility)party;
    return CV_OK;
}

static cv_status check_program(cv_plan *plan, const cv_planned_input *inputs) {
    const covey_program *program = plan->program;
    for (size_t k = 0; k < program->argument_count; k++)
        CV_TRY(cv_argument_annotate(
            visibility_named(plan->cluster, inputs[k].visibility, &plan->visibilities[k]), k,
            inputs[k].path));
    CV_TRY(cv_graph_decode(program->encoded.data, program->encoded.size, &plan->graph));
    CV_TRY(cv_graph_infer_visibility(plan->graph, plan->visibilities));
    return cv_job_check(plan->graph);
}

typedef size_t piece_size(const cv_job_options *options, const cv_value *value, unsigned party);

static cv_status make_room(const cv_plan *plan, cv_values values, piece_size *size_of,
                           cv_pieces *out) {
    for (size_t k = 0; k < values.count; k++) {
        for (unsigned party = 0; party < plan->cluster->party_count; party++) {
            size_t size = size_of(&plan->options, values.at[k], party);
            out[k].data[party] = malloc(CV_MAX(size, 1));
            CV_REQUIRE(out[k].data[party] != NULL, CV_ERR_MEMORY, "out of memory for %s",
                       cv_type_name(&values.at[k]->type).text);
            out[k].size[party] = size;
        }
    }
    return CV_OK;
}

static cv_status split_inputs(cv_plan *plan, const cv_planned_input *inputs) {
    cv_values arguments = plan->graph->main->arguments;
    CV_TRY(make_room(plan, arguments, cv_input_size, plan->inputs));
    for (size_t k = 0; k < arguments.count; k++) {
        cv_status status =
            cv_input_split(&plan->options, arguments.at[k], inputs[k].tensor->elements,
                           plan->cluster->party_count, plan->inputs[k].data);
        CV_TRY(cv_argument_annotate(status, k, inputs[k].path));
    }
    return CV_OK;
}

cv_status cv_plan_prepare(cv_plan *plan, const cv_planned_input *inputs) {
    size_t argument_count = plan->program->argument_count;
    plan->visibilities = cv_arena_alloc(&plan->arena, argument_count, sizeof(cv_visibility));
    plan->inputs = cv_arena_alloc(&plan->arena, argument_count, sizeof(cv_pieces));
    plan->results = cv_arena_alloc(&plan->arena, plan->program->result_count, sizeof(cv_pieces));
    CV_REQUIRE(plan->visibilities != NULL && plan->inputs != NULL && plan->results != NULL,
               CV_ERR_MEMORY, "out of memory");
    cv_random(plan->job_id, sizeof plan->job_id);
    CV_TRY(cv_job_options_settle(&plan->options, plan->cluster->party_count));
    CV_TRY(check_program(plan, inputs));
    CV_TRY(split_inputs(plan, inputs));
    return make_room(plan, plan->graph->main->results, cv_result_size, plan->results);
}

cv_status cv_plan_result(const cv_plan *plan, size_t index, covey_tensor **out) {
    const cv_value *result = plan->graph->main->results.at[index];
    CV_TRY(cv_blank_tensor(&result->type, out));
    const uint8_t *const *pieces = (const uint8_t *const *)plan->results[index].data;
    cv_status status = cv_result_combine(&plan->options, result, plan->cluster->party_count, pieces,
                                         (*out)->elements);
    CV_REQUIRE(status == CV_OK, CV_ERR_PEER, "result %zu: %s", index, cv_message());
    return CV_OK;
}

static void free_pieces(cv_pieces *pieces, size_t count) {
    for (size_t k = 0; pieces != NULL && k < count; k++) {
        for (unsigned party = 0; party < CV_MAX_PARTIES; party++) {
            if (pieces[k].size[party] > 0)
                cv_wipe(pieces[k].data[party], pieces[k].size[party]);
            free(pieces[k].data[party]);
        }
    }
}

void cv_plan_free(cv_plan *plan) {
    free_pieces(plan->inputs, plan->program->argument_count);
    free_pieces(plan->results, plan->program->result_count);
    cv_graph_free(plan->graph);
    cv_arena_free(&plan->arena);
}
