/* covey grants and covey revoke */
#include "client/command/desk.h"
#include "client/consent/decision.h"
#include "client/consent/grant.h"
#include "client/consent/json.h"
#include "client/consent/phrases.h"

static const char grants_help[] =
    "Usage: covey grants [OPTION...]\n"
    "\n"
    "Lists the grants: the organisation that gave each, the clients that it is for and\n"
    "that results go to, what it reads, the uses left and its expiry. Under one that\n"
    "serves no more it says why. `covey show ID` describes one.\n"
    "\n"
    "Options:\n" CV_DESK_HELP "  --json             print an array with an object for each grant\n"
    "\n"
    "Example:\n"
    "  covey grants --cluster trial/cluster.yaml\n";

static const char revoke_help[] =
    "Usage: covey revoke ID [OPTION...]\n"
    "\n"
    "Ends a grant of your organisation. From then on no job starts under it; one that is\n"
    "running goes on, unless you `covey cancel` it. The first digits of the ID are enough.\n"
    "Only an approver may revoke.\n"
    "\n"
    "Options:\n" CV_DESK_HELP "\n"
    "Example:\n"
    "  covey revoke 7be1 --cluster trial/cluster.yaml --identity trial/op0.pem\n";

static cv_status list_grants(cv_desk *desk, cv_words words) {
    const cv_option options[] = {CV_DESK_OPTIONS(desk), {"--json", .flag = &desk->as_json}};
    CV_TRY(cv_options_take(desk->command, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 0, desk->command,
                     "grants takes no id; `covey show ID` describes one grant");
    CV_TRY(cv_desk_open(desk));
    cv_grant_list grants;
    CV_TRY(cv_inquire_grants(&desk->inquiry, &grants));
    if (desk->as_json) {
        for (size_t k = 0; k < grants.count; k++)
            cv_add_json_item(&desk->page, k, &grants.at[k]->base);
        cv_end_json_array(&desk->page, grants.count);
    } else if (grants.count > 0) {
        cv_add_grants(&desk->page, grants);
    } else {
        cv_page_add(&desk->inquiry.notes, "There are no grants.\n");
    }
    return CV_OK;
}

static cv_status revoke_grant(cv_desk *desk, cv_words words) {
    const cv_option options[] = {CV_DESK_OPTIONS(desk)};
    CV_TRY(cv_options_take(desk->command, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, desk->command, "name one grant to revoke");
    CV_TRY(cv_desk_open(desk));
    CV_TRY(cv_require_approver(&desk->inquiry, "revoke"));
    Covey__V1__GrantInfo *grant;
    CV_TRY(cv_inquire_grant(&desk->inquiry, words.at[0], &grant));
    CV_REQUIRE(grant != NULL, CV_ERR_INPUT, "there is no grant %s; `covey grants` lists them",
               words.at[0]);
    Covey__V1__Revocation revocation = COVEY__V1__REVOCATION__INIT;
    revocation.grant_id = grant->grant_id;
    Covey__V1__Statement statement = COVEY__V1__STATEMENT__INIT;
    statement.kind_case = COVEY__V1__STATEMENT__KIND_REVOCATION;
    statement.revocation = &revocation;
    CV_TRY(cv_declare(desk->cluster, &statement, NULL));
    cv_page_add(&desk->page, "Grant %s is revoked. No job starts under it from now on.\n",
                cv_say_short_id(&desk->page, grant->grant_id));
    return CV_OK;
}

static cv_status grants_command(cv_words words) {
    return cv_desk_run(&cv_command_grants, words, list_grants);
}

static cv_status revoke_command(cv_words words) {
    return cv_desk_run(&cv_command_revoke, words, revoke_grant);
}

const cv_command cv_command_grants = {"grants", "list the grants", grants_help, grants_command};
const cv_command cv_command_revoke = {"revoke", "end a grant", revoke_help, revoke_command};
