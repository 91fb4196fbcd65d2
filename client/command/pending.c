/* covey pending */
#include "client/command/desk.h"
#include "client/consent/json.h"

static const char help[] =
    "Usage: covey pending [OPTION...]\n"
    "\n"
    "Lists the requests that await your organisation's consent. If none does, it lists\n"
    "your own that await others'. A bundle of jobs is one item, under the id of its last\n"
    "job. The lines that start with | are the purpose, in the submitter's own words.\n"
    "\n"
    "Read a request with `covey show ID`, then `covey approve ID` or `covey deny ID`.\n"
    "\n"
    "Options:\n" CV_DESK_HELP
    "  --json             print an array with an object for each item: its job_id, and\n"
    "                     its jobs\n"
    "\n"
    "Example:\n"
    "  covey pending --cluster trial/cluster.yaml --identity trial/op0.pem\n";

static void add_as_json(cv_page *page, cv_agenda agenda) {
    for (size_t k = 0; k < agenda.count; k++) {
        cv_proposals bundle = agenda.at[k];
        cv_page_add(page, "%s{\"job_id\": \"%s\", \"jobs\": ", k == 0 ? "[\n" : ",\n",
                    cv_id_name(&bundle.at[bundle.count - 1].id).text);
        for (size_t j = 0; j < bundle.count; j++)
            cv_add_json_item(page, j, &bundle.at[j].info->base);
        cv_page_add(page, "]}");
    }
    cv_end_json_array(page, agenda.count);
}

static cv_status make_agenda(cv_inquiry *inquiry, cv_agenda *out) {
    const Covey__V1__DescribeResponse *daemon = inquiry->daemon;
    Covey__V1__ListJobsRequest request = COVEY__V1__LIST_JOBS_REQUEST__INIT;
    request.only_pending = true;
    cv_proposals jobs;
    CV_TRY(cv_inquire_jobs(inquiry, request, &jobs));
    CV_TRY(cv_agenda_make(jobs, daemon->organisation, NULL, &inquiry->arena, out));
    if (out->count > 0)
        return CV_OK;
    CV_TRY(cv_agenda_make(jobs, NULL, daemon->client, &inquiry->arena, out));
    cv_page_add(&inquiry->notes, "Nothing awaits the consent of %s.%s\n",
                cv_shown_name(&inquiry->notes, daemon->organisation),
                out->count > 0 ? " These are your own requests, which await others'." : "");
    return CV_OK;
}

static cv_status list_pending(cv_desk *desk, cv_words words) {
    const cv_option options[] = {CV_DESK_OPTIONS(desk), {"--json", .flag = &desk->as_json}};
    CV_TRY(cv_options_take(desk->command, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 0, desk->command,
                     "pending takes no id; `covey show ID` describes one request");
    CV_TRY(cv_desk_open(desk));
    cv_agenda agenda;
    CV_TRY(make_agenda(&desk->inquiry, &agenda));
    if (desk->as_json)
        add_as_json(&desk->page, agenda);
    else if (agenda.count > 0)
        cv_add_agenda(&desk->page, agenda);
    return CV_OK;
}

static cv_status pending_command(cv_words words) {
    return cv_desk_run(&cv_command_pending, words, list_pending);
}

const cv_command cv_command_pending = {"pending", "list the requests that await consent", help,
                                       pending_command};
