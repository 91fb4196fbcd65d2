#include "client/command/site.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "client/command/entry.h"
#include "client/command/paths.h"
#include "client/founding.h"
#include "crypto/random.h"
#include "daemon/config.h"
#include "daemon/key_file.h"

typedef enum site_file { CONFIG, IDENTITY, STORAGE_KEY, ENTRY, FILE_COUNT } site_file;

typedef struct site {
    const char *folder, *name, *organisation, *address, *listen, *proxy, *data;
    bool is_outbound_only;
    const char *approvers[CV_MAX_APPROVERS];
    size_t approver_count;
    cv_entry entry;
    char files[FILE_COUNT][PATH_MAX];
} site;

/* Of a repeated option cv_options_take keeps the last, so it is given these one at a time. */
static cv_status take_approvers(cv_words *words, site *plan) {
    static const char option[] = "--approver";
    size_t kept = 0;
    for (size_t at = 0; at < words->count; at++) {
        if (strncmp(words->at[at], option, strlen(option)) != 0) {
            words->at[kept++] = words->at[at];
            continue;
        }
        CV_REQUIRE(plan->approver_count < CV_MAX_APPROVERS, CV_ERR_INPUT,
                   "a party has at most %d approvers", CV_MAX_APPROVERS);
        bool takes_next = strchr(words->at[at], '=') == NULL && at + 1 < words->count;
        cv_words one = {words->at + at, 1 + (size_t)takes_next};
        const cv_option row = {option, .text = &plan->approvers[plan->approver_count++]};
        CV_TRY(cv_options_take(&cv_command_init, &row, 1, &one));
        at += takes_next;
    }
    words->count = kept;
    return CV_OK;
}

static cv_status read_words(cv_words words, site *plan) {
    const cv_option options[] = {
        {"--site", .text = &plan->folder},
        {"--name", .text = &plan->name},
        {"--organisation", .text = &plan->organisation},
        {"--address", .text = &plan->address},
        {"--outbound-only", .flag = &plan->is_outbound_only},
        {"--listen", .text = &plan->listen},
        {"--proxy", .text = &plan->proxy},
        {"--data", .text = &plan->data},
    };
    const cv_command *init = &cv_command_init;
    CV_TRY(take_approvers(&words, plan));
    CV_TRY(cv_options_take(init, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 0, init, "unexpected '%s'", words.at[0]);
    CV_REQUIRE_USAGE(plan->folder != NULL && plan->name != NULL, init,
                     "name this site's party with --name NAME");
    CV_REQUIRE_USAGE((plan->address != NULL) != plan->is_outbound_only, init,
                     "give either --address HOST:PORT, where the other sites reach this one, or "
                     "--outbound-only");
    return CV_OK;
}

static cv_status check_approvers(const site *plan) {
    for (size_t k = 0; k < plan->approver_count; k++) {
        const char *name = plan->approvers[k];
        cv_member approver;
        CV_TRY(cv_member_make(name, NULL, NULL, &plan->entry.member.certificate, &approver));
        CV_REQUIRE(strcmp(name, plan->name) != 0, CV_ERR_INPUT,
                   "%s is the party's name; an approver is a person with a key of their own", name);
        for (size_t earlier = 0; earlier < k; earlier++)
            CV_REQUIRE(strcmp(name, plan->approvers[earlier]) != 0, CV_ERR_INPUT,
                       "%s is named twice", name);
    }
    return CV_OK;
}

static cv_status check_address(const cv_address *address) {
    CV_REQUIRE(strcmp(address->host, "0.0.0.0") != 0 && strcmp(address->host, "::") != 0,
               CV_ERR_INPUT,
               "--address is what the other sites dial, and %s names no machine; give that one "
               "to --listen",
               address->text);
    return CV_OK;
}

/* Finds now what the daemon would refuse later. */
static cv_status check_values(site *plan) {
    cv_address listen;
    cv_proxy proxy;
    plan->entry.kind = CV_MEMBER_PARTY;
    CV_TRY(cv_member_make(plan->name, plan->organisation, plan->address, &(cv_certificate){0},
                          &plan->entry.member));
    CV_TRY(check_address(&plan->entry.member.address));
    if (plan->listen != NULL && strcmp(plan->listen, "none") != 0)
        CV_TRY(cv_annotate(cv_address_parse(plan->listen, &listen), "--listen"));
    if (plan->proxy != NULL)
        CV_TRY(cv_annotate(cv_proxy_parse(plan->proxy, &proxy), "--proxy"));
    CV_REQUIRE(plan->data == NULL || plan->data[0] == '/', CV_ERR_INPUT,
               "--data: give the whole path of %s, starting with /", plan->data);
    return cv_annotate(check_approvers(plan), "--approver");
}

static cv_status name_files(site *plan) {
    CV_TRY(cv_path_format(plan->files[CONFIG], "%s/coveyd.yaml", plan->folder));
    CV_TRY(cv_path_format(plan->files[IDENTITY], "%s/party.key", plan->folder));
    CV_TRY(cv_path_format(plan->files[STORAGE_KEY], "%s/storage.key", plan->folder));
    CV_TRY(cv_path_format(plan->files[ENTRY], "%s/%s.entry", plan->folder, plan->name));
    for (size_t k = 0; k < FILE_COUNT; k++)
        CV_TRY(cv_path_check_new(plan->files[k]));
    return CV_OK;
}

/* Writes nothing for a NULL value. */
static cv_status print_setting(cv_bytes *text, const char *key, const char *value) {
    if (value == NULL)
        return CV_OK;
    CV_TRY(cv_bytes_printf(text, "%s: \"", key));
    for (const char *at = value; *at != 0; at++) {
        CV_REQUIRE((unsigned char)*at >= ' ', CV_ERR_INPUT, "--%s holds a control character", key);
        CV_TRY(cv_bytes_printf(text, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at));
    }
    return cv_bytes_printf(text, "\"\n");
}

static cv_status print_config(const site *plan, cv_bytes *text) {
    CV_TRY(cv_bytes_printf(text,
                           "# This site's daemon. Relative paths start at this file's folder.\n"
                           "party: %s\n"
                           "cluster: cluster.yaml\n"
                           "identity: party.key\n"
                           "storage_key: storage.key\n",
                           plan->name));
    CV_TRY(print_setting(text, "data", plan->data != NULL ? plan->data : "data"));
    CV_TRY(print_setting(text, "listen", plan->listen));
    CV_TRY(print_setting(text, "proxy", plan->proxy));
    CV_TRY(cv_bytes_printf(text, "approvers: ["));
    for (size_t k = 0; k < plan->approver_count; k++)
        CV_TRY(cv_bytes_printf(text, "%s%s", k > 0 ? ", " : "", plan->approvers[k]));
    return cv_bytes_printf(text, "]\n");
}

static cv_status write_files(site *plan, cv_bytes *config) {
    CV_TRY(print_config(plan, config));
    CV_TRY(cv_crypto_init());
    CV_TRY(cv_found_identity(plan->name, plan->files[IDENTITY], &plan->entry.member.certificate));
    CV_TRY(cv_storage_key_generate(plan->files[STORAGE_KEY]));
    bool has_password = plan->proxy != NULL && strchr(plan->proxy, '@') != NULL;
    mode_t mode = has_password ? 0600 : 0644;
    CV_TRY(cv_file_write(plan->files[CONFIG], config->data, config->size, mode));
    /* The daemon's data is synced, and would be lost with a key that a power cut had emptied. */
    CV_TRY(cv_file_sync(plan->files[STORAGE_KEY]));
    CV_TRY(cv_file_sync(plan->files[IDENTITY]));
    CV_TRY(cv_file_sync(plan->folder));
    return cv_entry_publish(&plan->entry, plan->files[ENTRY]);
}

/* Writes all files or none. */
static cv_status write_site(site *plan) {
    CV_TRY(name_files(plan));
    cv_bytes config = {0};
    cv_status status = write_files(plan, &config);
    cv_bytes_free(&config);
    for (size_t k = 0; status != CV_OK && k < FILE_COUNT; k++)
        unlink(plan->files[k]);
    return status;
}

static void print_next_steps(const site *plan) {
    (void)fprintf(stderr,
                  "Wrote the keys and config of %s to %s. Its key's fingerprint is\n"
                  "  %s\n"
                  "Next:\n"
                  "  Send %s, and no other file, to whoever runs `covey cluster create`.\n"
                  "  Save the cluster file that comes back as %s/cluster.yaml.\n"
                  "  Keep a safe copy of %s: no stored value can be read here without it.\n",
                  plan->name, plan->folder,
                  cv_spoken_name(&plan->entry.member.certificate.fingerprint).text,
                  plan->files[ENTRY], plan->folder, plan->files[STORAGE_KEY]);
}

cv_status cv_site_init(cv_words words) {
    site plan = {0};
    CV_TRY(read_words(words, &plan));
    CV_TRY(check_values(&plan));
    unsigned folders_made = 0;
    cv_status status = cv_folders_make(plan.folder, &folders_made);
    if (status == CV_OK)
        status = write_site(&plan);
    if (status == CV_OK)
        print_next_steps(&plan);
    else
        cv_folders_unmake(plan.folder, folders_made);
    return status;
}
