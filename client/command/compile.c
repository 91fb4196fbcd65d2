/* covey compile */
#include <stdio.h>

#include "client/command/command.h"
#include "client/command/paths.h"
#include "client/program.h"
#include "graph/print.h"

static const char help[] =
    "Usage: covey compile PROGRAM [-o FILE] [--print]\n"
    "\n"
    "Checks a program, and prints its digest and the types of its arguments and results.\n"
    "The digest depends on what the program computes, not on how it is spelled.\n"
    "\n"
    "PROGRAM is a graph, or the StableHLO text that JAX prints:\n"
    "  jax.jit(function).lower(*arguments).as_text(debug_info=True)\n"
    "\n"
    "Options:\n"
    "  -o FILE, --out FILE  write the graph, which `covey run` takes in place of the text\n"
    "  --print              also print the graph's ops\n"
    "\n"
    "Examples:\n"
    "  covey compile train.mlir -o train.graph\n"
    "  covey compile train.graph --print\n";

static void print_types(const char *role, const covey_type *types, size_t count) {
    for (size_t k = 0; k < count; k++)
        (void)printf("%s %zu: %s\n", role, k, cv_type_name(&types[k].inner).text);
}

static cv_status print_ops(const covey_program *program) {
    cv_graph *graph;
    CV_TRY(cv_graph_decode(program->encoded.data, program->encoded.size, &graph));
    cv_bytes text = {0};
    cv_status status = cv_graph_print(graph, &text);
    if (status == CV_OK)
        (void)printf("\n%s", (const char *)text.data);
    cv_bytes_free(&text);
    cv_graph_free(graph);
    return status;
}

static cv_status report(const covey_program *program, const char *out, bool with_ops) {
    if (out != NULL) {
        CV_TRY(cv_path_check_writable(out));
        CV_TRY_PUBLIC(covey_program_save(program, out));
    }
    (void)printf("digest: %s\n", covey_program_digest(program));
    print_types("argument", program->arguments, program->argument_count);
    print_types("result", program->results, program->result_count);
    return with_ops ? print_ops(program) : CV_OK;
}

static cv_status compile_command(cv_words words) {
    const char *out = NULL;
    bool with_ops = false;
    const cv_option options[] = {
        {"-o", .text = &out}, {"--out", .text = &out}, {"--print", .flag = &with_ops}};
    CV_TRY(cv_options_take(&cv_command_compile, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, &cv_command_compile, "name one program to compile");
    covey_program *program;
    CV_TRY_PUBLIC(covey_program_load(words.at[0], &program));
    cv_status status = report(program, out, with_ops);
    covey_program_free(program);
    return status;
}

const cv_command cv_command_compile = {"compile", "check a program and write it as a graph", help,
                                       compile_command};
