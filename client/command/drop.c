/* covey drop */
#include <stdio.h>
#include <string.h>

#include "client/caller.h"
#include "client/command/sitting.h"

static const char help[] =
    "Usage: covey drop NAME [OPTION...]\n"
    "\n"
    "Erases a stored value at every party, with its owners' consent, and lists what it erased.\n"
    "It waits for the jobs and holds that use the value.\n"
    "\n"
    "Options:\n" CV_TARGET_HELP
    "  --derived          also erase every stored value that was computed from it\n"
    "  --dry-run          only list what it would erase\n" CV_REQUEST_HELP CV_WAITING_HELP "\n"
    "Examples:\n"
    "  covey drop salaries --derived --dry-run --identity trial/op0.pem\n"
    "  covey drop salaries --derived --identity trial/op0.pem\n";

static cv_status list_doomed(cv_sitting *sitting, const char *name, bool with_derived) {
    CV_TRY(cv_target_connect(&cv_command_drop, &sitting->target, &sitting->cluster));
    Covey__V1__ListValuesRequest request = COVEY__V1__LIST_VALUES_REQUEST__INIT;
    request.name = (char *)name;
    request.with_derived = with_derived;
    cv_question question = {"ListValues", &request.base,
                            &covey__v1__list_values_response__descriptor};
    size_t count = 0;
    for (bool has_more = true; has_more;) {
        Covey__V1__ListValuesResponse *page;
        CV_TRY(cv_ask_home(sitting->cluster, &question, &sitting->arena, &page));
        for (size_t k = 0; k < page->n_values; k++)
            if (page->values[k]->version != NULL)
                (void)printf("would erase @%s\n", cv_line_of(page->values[k]->version->name).text);
        count += page->n_values;
        has_more = strcmp(page->next, request.after) > 0;
        request.after = page->next;
    }
    CV_REQUIRE(count > 0, CV_ERR_INPUT, "there is no stored value @%s; `covey ls` lists them",
               name);
    return CV_OK;
}

static cv_status steps(cv_sitting *sitting, cv_words words) {
    bool with_derived = false;
    bool is_dry_run = false;
    const cv_option options[] = {CV_REQUEST_OPTIONS(sitting),
                                 CV_WAITING_OPTIONS(sitting),
                                 {"--derived", .flag = &with_derived},
                                 {"--dry-run", .flag = &is_dry_run}};
    CV_TRY(cv_options_take(&cv_command_drop, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, &cv_command_drop, "name one stored value");
    const char *name = cv_value_word(words.at[0]);
    CV_TRY_PUBLIC(covey_job_new_drop(name, with_derived, &sitting->job));
    return is_dry_run ? list_doomed(sitting, name, with_derived) : cv_sitting_carry_out(sitting);
}

static cv_status drop(cv_words words) {
    return cv_sitting_run(&cv_command_drop, words, steps);
}

const cv_command cv_command_drop = {"drop", "erase a stored value", help, drop};
