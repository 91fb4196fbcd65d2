/* covey keygen */
#include <stdio.h>
#include <string.h>

#include "client/command/command.h"
#include "client/command/entry.h"
#include "client/command/paths.h"
#include "client/founding.h"

static const char help[] =
    "Usage: covey keygen --client NAME [--organisation ORG] [--out FILE]\n"
    "       covey keygen --next NAME --cluster FILE --out FILE\n"
    "\n"
    "Makes a private key, which never leaves this machine, and prints its public entry for\n"
    "`covey cluster add`. The entry is also saved beside the key, with the ending .entry.\n"
    "It overwrites nothing.\n"
    "\n"
    "Options:\n"
    "  --client NAME       a new person's or program's identity\n"
    "  --organisation ORG  whom they work for, if that organisation runs a party. Without it\n"
    "                      they own their data themselves\n"
    "  --next NAME         the next key of a party or client that is in the cluster file\n"
    "  --cluster FILE      that cluster file\n"
    "  --out FILE          where the key goes (default for a new client: NAME.pem)\n"
    "\n"
    "To replace a key, with no loss of data:\n"
    "  1. its owner runs `covey keygen --next`, and sends the entry round;\n"
    "  2. every site runs `covey cluster add` and reloads, and now both keys are good;\n"
    "  3. the owner moves the new key over the old one, and a party restarts;\n"
    "  4. every site runs `covey cluster retire` and reloads, and the old key is refused.\n"
    "\n"
    "Example:\n"
    "  covey keygen --client clinic-steward --organisation clinic\n";

typedef struct wishes {
    const char *client, *organisation, *next, *cluster, *out;
} wishes;

static cv_status read_words(cv_words words, wishes *out) {
    const cv_option options[] = {
        {"--client", .text = &out->client}, {"--organisation", .text = &out->organisation},
        {"--next", .text = &out->next},     {"--cluster", .text = &out->cluster},
        {"--out", .text = &out->out},
    };
    const cv_command *keygen = &cv_command_keygen;
    CV_TRY(cv_options_take(keygen, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 0, keygen, "unexpected '%s'", words.at[0]);
    CV_REQUIRE_USAGE((out->client != NULL) != (out->next != NULL), keygen,
                     "give either --client NAME or --next NAME");
    CV_REQUIRE_USAGE(out->next != NULL || out->cluster == NULL, keygen,
                     "--cluster goes with --next; `covey cluster add` admits a new client");
    CV_REQUIRE_USAGE(out->next == NULL || (out->cluster != NULL && out->out != NULL), keygen,
                     "--next needs --cluster FILE and --out FILE");
    CV_REQUIRE_USAGE(out->next == NULL || out->organisation == NULL, keygen,
                     "a next key keeps its owner's organisation; leave --organisation out");
    return CV_OK;
}

static cv_status load_member(const char *path, const char *name, cv_entry *out) {
    cv_cluster cluster;
    CV_TRY(cv_cluster_load(path, &cluster));
    cv_member *member;
    cv_status status = cv_entry_find(&cluster, name, &out->kind, &member);
    if (status == CV_OK)
        out->member = *member;
    cv_cluster_free(&cluster);
    return status;
}

static cv_status draft_entry(const wishes *given, cv_entry *out) {
    if (given->next == NULL) {
        out->kind = CV_MEMBER_CLIENT;
        return cv_member_make(given->client, given->organisation, NULL, &(cv_certificate){0},
                              &out->member);
    }
    CV_TRY(load_member(given->cluster, given->next, out));
    CV_REQUIRE(!cv_member_has_next(&out->member), CV_ERR_INPUT,
               "%s has a next key already; finish that change with `covey cluster retire` first",
               given->next);
    return CV_OK;
}

static cv_status name_files(const wishes *given, char key[PATH_MAX], char entry[PATH_MAX]) {
    CV_TRY(given->out != NULL ? cv_path_format(key, "%s", given->out)
                              : cv_path_format(key, "%s.pem", given->client));
    const char *ending = strrchr(key, '.');
    bool has_ending = ending != NULL && strchr(ending, '/') == NULL;
    int length = has_ending ? (int)(ending - key) : (int)strlen(key);
    CV_TRY(cv_path_format(entry, "%.*s.entry", length, key));
    CV_REQUIRE(strcmp(key, entry) != 0, CV_ERR_INPUT,
               "--out names the private key, so it cannot end in .entry; end it in .pem");
    CV_TRY(cv_path_check_new(key));
    return cv_path_is_standard_output(entry) ? CV_OK : cv_path_check_new(entry);
}

static cv_status keygen_command(cv_words words) {
    wishes given = {0};
    cv_entry entry;
    char key_path[PATH_MAX], entry_path[PATH_MAX];
    CV_TRY(read_words(words, &given));
    CV_TRY(draft_entry(&given, &entry));
    CV_TRY(name_files(&given, key_path, entry_path));
    cv_certificate *made =
        given.next != NULL ? &entry.member.next_certificate : &entry.member.certificate;
    CV_TRY(cv_found_identity(entry.member.name, key_path, made));
    CV_TRY(cv_entry_publish(&entry, entry_path));
    (void)fprintf(stderr,
                  "Wrote the private key %s, which stays here. Its fingerprint is\n"
                  "  %s\n"
                  "Send %s to every site, for `covey cluster add`.\n",
                  key_path, cv_spoken_name(&made->fingerprint).text, entry_path);
    return CV_OK;
}

const cv_command cv_command_keygen = {"keygen", "make a person's key, or anyone's next key", help,
                                      keygen_command};
