/* covey run */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "client/command/command.h"
#include "client/command/display.h"
#include "client/command/paths.h"
#include "client/parcel.h"

static const char help[] =
    "Usage: covey run PROGRAM [INPUT...] [OPTION...]\n"
    "\n"
    "Runs a program at all parties of a cluster, and gets its results.\n"
    "\n"
    "PROGRAM is the StableHLO text that JAX prints, or a graph from `covey compile`.\n"
    "Give one INPUT, a .npy file, for each argument of its main function:\n"
    "  secret:FILE or FILE  split into shares here, so that no party sees it\n"
    "  public:FILE          every party sees it\n"
    "  PARTY:FILE           only that party sees it\n"
    "\n"
    "Options:\n"
    "  --cluster FILE     submit to the running daemons that FILE lists. Without it,\n"
    "                     throwaway daemons p0, p1 and p2 run on this machine\n"
    "  --identity FILE    this client's key (default: analyst.pem beside the cluster file)\n"
    "  --out DIR          write the results to DIR/0.npy, DIR/1.npy, ... and do not print them\n"
    "  --stats FILE       write the seconds, rounds and bytes of execution as JSON\n"
    "  --protocol NAME    semi3 (default), or plain: no secrecy, to try sample data\n"
    "  --ring BITS        the width of a share, 64 (default) or 128\n"
    "  --fraction-bits N  of secret floats (default: 18 at ring 64, 40 at ring 128)\n"
    "  --sequential       run ops one at a time, in the program's order\n"
    "  --concurrency N    run at most N ops at a time (default: 1024)\n"
    "  --type-check       check each op's results against the graph\n"
    "  --log-ops          print a line to standard error as each op ends at each party\n"
    "Of a repeated option, the last wins.\n"
    "\n"
    "Exit status: 0 done, 1 the job failed, 2 bad usage or input.\n"
    "\n"
    "Examples:\n"
    "  covey run richest.mlir p0:a.npy p1:b.npy p2:c.npy\n"
    "  covey run train.graph x.npy public:rate.npy --cluster trial/cluster.yaml --out model\n";

typedef struct settings {
    const char *cluster, *identity, *out, *stats, *protocol;
    unsigned ring_bits, fraction_bits, concurrency;
    bool sequential, type_check, log_ops;
} settings;

/* Owns what it points to, but for the words. */
typedef struct session {
    settings chosen;
    const char *program_path;
    cv_words inputs;
    covey_program *program;
    covey_tensor **tensors;
    covey_job *job;
    covey_cluster *cluster;
} session;

static cv_status read_words(cv_words words, session *run) {
    settings *chosen = &run->chosen;
    const cv_option options[] = {
        {"--cluster", .text = &chosen->cluster},
        {"--identity", .text = &chosen->identity},
        {"--out", .text = &chosen->out},
        {"--stats", .text = &chosen->stats},
        {"--protocol", .text = &chosen->protocol},
        {"--ring", .number = &chosen->ring_bits, .most = 128},
        {"--fraction-bits", .number = &chosen->fraction_bits, .most = 128},
        {"--sequential", .flag = &chosen->sequential},
        {"--concurrency", .number = &chosen->concurrency, .most = CV_MAX_CONCURRENCY},
        {"--type-check", .flag = &chosen->type_check},
        {"--log-ops", .flag = &chosen->log_ops},
    };
    CV_TRY(cv_options_take(&cv_command_run, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count > 0, &cv_command_run, "name a program to run");
    CV_REQUIRE_USAGE(chosen->identity == NULL || chosen->cluster != NULL, &cv_command_run,
                     "--identity needs --cluster, since throwaway daemons have keys of their own");
    run->program_path = words.at[0];
    run->inputs = (cv_words){words.at + 1, words.count - 1};
    return CV_OK;
}

static cv_status check_input_count(const session *run) {
    size_t count = covey_program_argument_count(run->program);
    CV_REQUIRE(run->inputs.count == count, CV_ERR_INPUT,
               "%s takes %zu input%s, and %zu %s given; `covey compile %s` lists its arguments",
               run->program_path, count, count == 1 ? "" : "s", run->inputs.count,
               run->inputs.count == 1 ? "was" : "were", run->program_path);
    return CV_OK;
}

/* input = [ visibility ":" ] file, where a colon after a slash is part of the file's name */
static cv_status add_input(session *run, size_t index) {
    char *word = run->inputs.at[index];
    CV_REQUIRE(
        word[0] != '@', CV_ERR_UNSUPPORTED,
        "argument %zu: %s names a stored value, and the daemons store none; give a .npy file",
        index, word);
    const char *visibility = "secret";
    const char *path = word;
    size_t length = strcspn(word, ":/");
    if (word[length] == ':') {
        CV_REQUIRE_USAGE(word[length + 1] != 0, &cv_command_run, "%s lacks a file's name", word);
        word[length] = 0;
        visibility = word;
        path = word + length + 1;
    }
    cv_status loaded = cv_status_import(covey_tensor_load(path, &run->tensors[index]));
    CV_TRY(cv_argument_annotate(loaded, index, NULL));
    return cv_status_import(covey_job_set_input(run->job, index, visibility, run->tensors[index]));
}

static void print_log_line(void *context, const char *party, const char *line) {
    (void)context;
    (void)fprintf(stderr, "%s: %s\n", party, line);
}

static cv_status set_options(const settings *chosen, covey_job *job) {
    covey_job_set_ring_bits(job, chosen->ring_bits);
    covey_job_set_fraction_bits(job, chosen->fraction_bits);
    covey_job_set_concurrency(job, chosen->concurrency);
    covey_job_set_sequential(job, chosen->sequential);
    covey_job_set_type_check(job, chosen->type_check);
    covey_job_set_op_log(job, chosen->log_ops ? print_log_line : NULL, NULL);
    return cv_status_import(covey_job_set_protocol(job, chosen->protocol));
}

static cv_status make_job(session *run) {
    CV_TRY_PUBLIC(covey_program_load(run->program_path, &run->program));
    CV_TRY(check_input_count(run));
    CV_TRY_PUBLIC(covey_job_new(run->program, &run->job));
    run->tensors = calloc(run->inputs.count + 1, sizeof(covey_tensor *));
    CV_REQUIRE_MEMORY(run->tensors);
    for (size_t k = 0; k < run->inputs.count; k++)
        CV_TRY(add_input(run, k));
    return set_options(&run->chosen, run->job);
}

static cv_status result_path(const session *run, size_t index, char out[PATH_MAX]) {
    return cv_path_format(out, "%s/%zu.npy", run->chosen.out, index);
}

static cv_status check_result_files(const session *run, unsigned *folders_made) {
    CV_TRY(cv_folders_make(run->chosen.out, folders_made));
    for (size_t k = 0; k < covey_program_result_count(run->program); k++) {
        char path[PATH_MAX];
        CV_TRY(result_path(run, k, path));
        CV_TRY(cv_path_check_writable(path));
    }
    return CV_OK;
}

/* The statistics may go into the results' folder, so it stands while their file is tried. */
static cv_status check_outputs(const session *run) {
    const settings *chosen = &run->chosen;
    unsigned folders_made = 0;
    cv_status status = CV_OK;
    if (chosen->out != NULL)
        status = cv_annotate(check_result_files(run, &folders_made), "--out");
    if (status == CV_OK && chosen->stats != NULL)
        status = cv_annotate(cv_path_check_writable(chosen->stats), "--stats");
    if (folders_made > 0)
        cv_folders_unmake(chosen->out, folders_made);
    return status;
}

static cv_status save_results(const session *run) {
    unsigned folders_made = 0;
    CV_TRY(cv_folders_make(run->chosen.out, &folders_made));
    for (size_t k = 0; k < covey_program_result_count(run->program); k++) {
        char path[PATH_MAX];
        CV_TRY(result_path(run, k, path));
        CV_TRY_PUBLIC(covey_tensor_save(covey_job_result(run->job, k), path));
    }
    return CV_OK;
}

static void print_results(const session *run) {
    for (size_t k = 0; k < covey_program_result_count(run->program); k++) {
        const covey_tensor *result = covey_job_result(run->job, k);
        (void)printf("result %zu: %s\n", k, cv_type_name(&result->type.inner).text);
        cv_display_tensor(stdout, result);
    }
}

static cv_status save_stats(const covey_job *job, const char *path) {
    char text[128];
    int length = snprintf(text, sizeof text,
                          "{\"seconds\": %.9g, \"rounds\": %" PRIu64 ", \"bytes\": %" PRIu64 "}\n",
                          covey_job_seconds(job), covey_job_rounds(job), covey_job_bytes(job));
    if (cv_path_is_standard_output(path)) { /* opening it anew would cut off the results */
        (void)fputs(text, stdout);
        return CV_OK;
    }
    return cv_file_write(path, text, (size_t)length, 0666);
}

static cv_status execute(cv_words words, session *run) {
    const settings *chosen = &run->chosen;
    CV_TRY(read_words(words, run));
    CV_TRY(make_job(run));
    CV_TRY(check_outputs(run));
    CV_TRY_PUBLIC(chosen->cluster != NULL
                      ? covey_cluster_connect(chosen->cluster, chosen->identity, &run->cluster)
                      : covey_cluster_throwaway(NULL, &run->cluster));
    CV_TRY_PUBLIC(covey_job_run(run->job, run->cluster));
    if (chosen->out != NULL)
        CV_TRY(save_results(run));
    else
        print_results(run);
    return chosen->stats != NULL ? save_stats(run->job, chosen->stats) : CV_OK;
}

/* A throwaway daemon's bad end fails the command, and explains any failure before it. */
static cv_status close_cluster(covey_cluster *cluster, cv_status outcome) {
    cv_error earlier = {0};
    cv_error_keep(&earlier, outcome);
    cv_status closed = cv_status_import(covey_cluster_close(cluster));
    if (closed == CV_OK)
        return cv_error_raise(&earlier);
    return outcome == CV_OK ? closed : CV_FAIL(closed, "%s; %s", earlier.message, cv_message());
}

static cv_status run_command(cv_words words) {
    session run = {0};
    cv_status outcome = execute(words, &run);
    cv_status status = close_cluster(run.cluster, outcome);
    covey_job_free(run.job);
    for (size_t k = 0; run.tensors != NULL && k < run.inputs.count; k++)
        covey_tensor_free(run.tensors[k]);
    free((void *)run.tensors);
    covey_program_free(run.program);
    return status;
}

const cv_command cv_command_run = {"run", "run a program on secret inputs and get its results",
                                   help, run_command};
