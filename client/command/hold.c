/* covey hold and covey release */
#include <stdio.h>

#include "base/id.h"
#include "client/command/sitting.h"

static const char hold_help[] =
    "Usage: covey hold NAME [OPTION...]\n"
    "\n"
    "Keeps later jobs from overwriting or dropping a value that your organisation owns, until\n"
    "`covey release` or the end of the time. They wait, and jobs that only read it go on. The\n"
    "command returns once the hold is in force, which is after the writers that came before it.\n"
    "\n"
    "Options:\n" CV_TARGET_HELP
    "  --for DURATION     such as 90s, 15m, 12h or 30d (default: 1h)\n" CV_REQUEST_HELP
        CV_WAITING_HELP "\n"
    "Example:\n"
    "  covey hold weights --for 12h --identity trial/op0.pem\n";

static const char release_help[] =
    "Usage: covey release NAME [OPTION...]\n"
    "\n"
    "Ends your holds on a stored value, so that its writers go on. An approver ends all those of\n"
    "its organisation.\n"
    "\n"
    "Options:\n" CV_TARGET_HELP "\n"
    "Example:\n"
    "  covey release weights --identity trial/op0.pem\n";

static cv_status hold_steps(cv_sitting *sitting, cv_words words) {
    const char *duration = "1h";
    const cv_option options[] = {
        CV_REQUEST_OPTIONS(sitting), CV_WAITING_OPTIONS(sitting), {"--for", .text = &duration}};
    CV_TRY(cv_options_take(&cv_command_hold, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, &cv_command_hold, "name one stored value");
    const char *name = cv_value_word(words.at[0]);
    unsigned seconds;
    CV_TRY(cv_duration_read("--for", duration, &seconds));
    CV_TRY_PUBLIC(covey_job_new_hold(name, seconds, &sitting->job));
    CV_TRY(cv_sitting_carry_out(sitting));
    if (sitting->no_wait)
        return CV_OK;
    bool is_in_force = covey_job_state(sitting->job) == COVEY_STATE_HOLDING;
    (void)printf("%s @%s as job %.*s\n", is_in_force ? "holding" : "no longer holding", name,
                 CV_SHORT_ID_DIGITS, covey_job_id(sitting->job));
    return CV_OK;
}

static cv_status release_steps(cv_sitting *sitting, cv_words words) {
    const cv_option options[] = {CV_TARGET_OPTIONS(&sitting->target)};
    CV_TRY(cv_options_take(&cv_command_release, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, &cv_command_release, "name one stored value");
    const char *name = cv_value_word(words.at[0]);
    CV_TRY(cv_target_connect(&cv_command_release, &sitting->target, &sitting->cluster));
    CV_TRY_PUBLIC(covey_cluster_release(sitting->cluster, name));
    (void)printf("ended your holds on @%s\n", name);
    return CV_OK;
}

static cv_status hold(cv_words words) {
    return cv_sitting_run(&cv_command_hold, words, hold_steps);
}

static cv_status release(cv_words words) {
    return cv_sitting_run(&cv_command_release, words, release_steps);
}

const cv_command cv_command_hold = {"hold", "keep writers off a stored value", hold_help, hold};
const cv_command cv_command_release = {"release", "end a hold", release_help, release};
