#include "compiler/compile.h"

#include <string.h>

#include "compiler/passes/passes.h"
#include "compiler/reader/read.h"
#include "graph/build.h"

static cv_graph_pass *const passes[] = {cv_recognise_formulas, cv_recognise_sign_bits,
                                        cv_remove_dead_code};

static cv_status compile(cv_arena *scratch, const char *name, const char *text, size_t size,
                         cv_graph *graph) {
    cv_text in;
    cv_function *main;
    CV_TRY(cv_graph_file_name(graph, name, strlen(name), &name));
    CV_TRY(cv_text_open(scratch, name, text, size, &in));
    CV_TRY(cv_read_program(scratch, graph, in, &main));
    CV_TRY(cv_check_calls(main));
    CV_TRY(cv_lower_block((cv_lowering){.graph = graph, .block = graph->main}, main->body));
    for (size_t i = 0; i < CV_COUNT(passes); i++)
        CV_TRY(passes[i](graph));
    return cv_graph_seal(graph);
}

cv_status cv_compile(const char *name, const char *text, size_t size, cv_graph **out) {
    cv_arena scratch = {0};
    cv_graph *graph;
    CV_TRY(cv_graph_new(&graph));
    cv_status status = compile(&scratch, name, text, size, graph);
    cv_arena_free(&scratch);
    if (status == CV_OK)
        *out = graph;
    else
        cv_graph_free(graph);
    return status;
}
