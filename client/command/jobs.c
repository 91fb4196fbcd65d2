/* covey jobs */
#include "client/command/desk.h"
#include "client/consent/json.h"

enum { FEW_ENDED = 10 };

static const char help[] =
    "Usage: covey jobs [OPTION...]\n"
    "\n"
    "Lists the jobs that have not ended, and the last 10 that have. Under each it says\n"
    "what the job waits for (someone's consent, an earlier job that uses the same value,\n"
    "or a free slot), or why it failed. `covey show ID` says more about one.\n"
    "\n"
    "Options:\n" CV_DESK_HELP "  --all              list every job that has ended\n"
    "  --dot              draw which job waits for which, for Graphviz\n"
    "  --json             print an array with an object for each job\n"
    "\n"
    "Examples:\n"
    "  covey jobs --cluster trial/cluster.yaml\n"
    "  covey jobs --dot | dot -Tsvg > jobs.svg\n";

static cv_status list_jobs(cv_desk *desk, cv_words words) {
    bool is_all = false, as_dot = false;
    const cv_option options[] = {CV_DESK_OPTIONS(desk),
                                 {"--all", .flag = &is_all},
                                 {"--dot", .flag = &as_dot},
                                 {"--json", .flag = &desk->as_json}};
    CV_TRY(cv_options_take(desk->command, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 0, desk->command,
                     "jobs takes no id; `covey show ID` describes one job");
    CV_REQUIRE_USAGE(!as_dot || !desk->as_json, desk->command, "choose one of --dot and --json");
    CV_TRY(cv_desk_open(desk));
    Covey__V1__ListJobsRequest request = COVEY__V1__LIST_JOBS_REQUEST__INIT;
    request.ended = is_all ? UINT32_MAX : FEW_ENDED;
    cv_proposals jobs;
    CV_TRY(cv_inquire_jobs(&desk->inquiry, request, &jobs));
    if (desk->as_json) {
        for (size_t k = 0; k < jobs.count; k++)
            cv_add_json_item(&desk->page, k, &jobs.at[k].info->base);
        cv_end_json_array(&desk->page, jobs.count);
    } else if (as_dot) {
        cv_add_job_drawing(&desk->page, jobs);
    } else if (jobs.count > 0) {
        cv_add_jobs(&desk->page, jobs);
    } else {
        cv_page_add(&desk->inquiry.notes, "There are no jobs.\n");
    }
    return CV_OK;
}

static cv_status jobs_command(cv_words words) {
    return cv_desk_run(&cv_command_jobs, words, list_jobs);
}

const cv_command cv_command_jobs = {"jobs", "list the jobs, and what each waits for", help,
                                    jobs_command};
