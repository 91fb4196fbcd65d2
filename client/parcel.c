#include "client/parcel.h"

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

static cv_status check_program(cv_parcel *parcel, const cv_given_input *inputs) {
    const covey_program *program = parcel->program;
    for (size_t k = 0; k < program->argument_count; k++)
        CV_TRY(cv_argument_annotate(
            visibility_named(parcel->cluster, inputs[k].visibility, &parcel->visibilities[k]), k,
            inputs[k].path));
    CV_TRY(cv_graph_decode(program->encoded.data, program->encoded.size, &parcel->graph));
    CV_TRY(cv_graph_infer_visibility(parcel->graph, parcel->visibilities));
    return cv_job_check(parcel->graph);
}

typedef size_t piece_size(const cv_job_options *options, const cv_value *value, unsigned party);

static cv_status make_room(const cv_parcel *parcel, cv_values values, piece_size *size_of,
                           cv_pieces *out) {
    for (size_t k = 0; k < values.count; k++) {
        for (unsigned party = 0; party < parcel->parties; party++) {
            size_t size = size_of(&parcel->options, values.at[k], party);
            out[k].data[party] = malloc(CV_MAX(size, 1));
            CV_REQUIRE(out[k].data[party] != NULL, CV_ERR_MEMORY, "out of memory for %s",
                       cv_type_name(&values.at[k]->type).text);
            out[k].size[party] = size;
        }
    }
    return CV_OK;
}

static cv_status split_inputs(cv_parcel *parcel, const cv_given_input *inputs) {
    cv_values arguments = parcel->graph->main->arguments;
    CV_TRY(make_room(parcel, arguments, cv_input_size, parcel->inputs));
    for (size_t k = 0; k < arguments.count; k++) {
        cv_status status =
            cv_input_split(&parcel->options, arguments.at[k], inputs[k].tensor->elements,
                           parcel->parties, parcel->inputs[k].data);
        CV_TRY(cv_argument_annotate(status, k, inputs[k].path));
    }
    return CV_OK;
}

cv_status cv_parcel_prepare(cv_parcel *parcel, const cv_given_input *inputs) {
    size_t argument_count = parcel->program->argument_count;
    parcel->visibilities = cv_arena_alloc(&parcel->arena, argument_count, sizeof(cv_visibility));
    parcel->inputs = cv_arena_alloc(&parcel->arena, argument_count, sizeof(cv_pieces));
    parcel->results =
        cv_arena_alloc(&parcel->arena, parcel->program->result_count, sizeof(cv_pieces));
    CV_REQUIRE(parcel->visibilities != NULL && parcel->inputs != NULL && parcel->results != NULL,
               CV_ERR_MEMORY, "out of memory");
    cv_random(parcel->job_id, sizeof parcel->job_id);
    CV_TRY(cv_job_options_settle(&parcel->options, parcel->cluster->party_count));
    parcel->parties =
        cv_job_scheme(&parcel->options).protocol->is_plain ? 1 : parcel->cluster->party_count;
    CV_TRY(check_program(parcel, inputs));
    CV_TRY(split_inputs(parcel, inputs));
    return make_room(parcel, parcel->graph->main->results, cv_result_size, parcel->results);
}

cv_status cv_parcel_result(const cv_parcel *parcel, size_t index, covey_tensor **out) {
    const cv_value *result = parcel->graph->main->results.at[index];
    CV_TRY(cv_blank_tensor(&result->type, out));
    const uint8_t *const *pieces = (const uint8_t *const *)parcel->results[index].data;
    cv_status status =
        cv_result_combine(&parcel->options, result, parcel->parties, pieces, (*out)->elements);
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

void cv_parcel_free(cv_parcel *parcel) {
    free_pieces(parcel->inputs, parcel->program->argument_count);
    free_pieces(parcel->results, parcel->program->result_count);
    cv_graph_free(parcel->graph);
    cv_arena_free(&parcel->arena);
}
