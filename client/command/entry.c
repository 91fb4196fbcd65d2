#include "client/command/entry.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "client/command/paths.h"
#include "net/yaml.h"

static cv_status read_entry(const cv_yaml *root, cv_entry *out) {
    const cv_yaml *version, *parties, *clients;
    const cv_yaml_key keys[] = {
        {"version", true, &version}, {"parties", false, &parties}, {"clients", false, &clients}};
    uint64_t number = 1;
    size_t party_count = 0, client_count = 0;
    CV_TRY(cv_yaml_mapping(root, keys, CV_COUNT(keys)));
    CV_TRY(cv_yaml_number(version, 1, 1, &number));
    CV_TRY(cv_yaml_list(parties, &party_count));
    CV_TRY(cv_yaml_list(clients, &client_count));
    if (party_count + client_count != 1)
        return cv_yaml_blame(root, CV_FAIL(CV_ERR_INPUT, "expected one party or one client"));
    out->kind = party_count == 1 ? CV_MEMBER_PARTY : CV_MEMBER_CLIENT;
    return cv_member_read(cv_yaml_item(party_count == 1 ? parties : clients, 0), out->kind,
                          &out->member);
}

cv_status cv_entry_load(const char *path, cv_entry *out) {
    cv_yaml_file *file;
    cv_status status = cv_yaml_load(path, &file);
    if (status == CV_OK)
        status = read_entry(cv_yaml_root(file), out);
    cv_yaml_free(file);
    if (status == CV_ERR_INPUT)
        cv_set_message("%s; name a .entry file from `covey init --site` or `covey keygen`",
                       cv_message());
    return status;
}

static cv_member *named(cv_member *members, unsigned count, const char *name) {
    for (unsigned k = 0; k < count; k++)
        if (strcmp(members[k].name, name) == 0)
            return &members[k];
    return NULL;
}

cv_status cv_entry_find(cv_cluster *cluster, const char *name, cv_member_kind *out_kind,
                        cv_member **out) {
    cv_member *party = named(cluster->parties, cluster->party_count, name);
    *out_kind = party != NULL ? CV_MEMBER_PARTY : CV_MEMBER_CLIENT;
    *out = party != NULL ? party : named(cluster->clients, cluster->client_count, name);
    CV_REQUIRE(*out != NULL, CV_ERR_INPUT, "nobody in %s is called %s; see `covey cluster show %s`",
               cluster->path, name, cluster->path);
    return CV_OK;
}

static cv_status publish(const cv_entry *entry, const char *path, cv_bytes *text) {
    CV_TRY(cv_member_print(&entry->member, entry->kind, text));
    if (!cv_path_is_standard_output(path))
        CV_TRY(cv_file_write(path, text->data, text->size, 0644));
    CV_REQUIRE(fputs((const char *)text->data, stdout) >= 0 && fflush(stdout) == 0, CV_ERR_IO,
               "cannot write to standard output: %s", strerror(errno));
    return CV_OK;
}

cv_status cv_entry_publish(const cv_entry *entry, const char *path) {
    cv_bytes text = {0};
    cv_status status = publish(entry, path, &text);
    cv_bytes_free(&text);
    return status;
}

cv_status cv_path_check_new(const char *path) {
    struct stat found;
    CV_REQUIRE(lstat(path, &found) != 0, CV_ERR_INPUT,
               "%s exists already, and this command overwrites nothing; choose another place",
               path);
    return cv_path_check_writable(path);
}

cv_spoken cv_spoken_name(const cv_digest *digest) {
    enum { GROUP = 4 };
    char hex[2 * CV_DIGEST_SIZE + 1];
    cv_digest_text(digest, hex);
    cv_spoken spoken = {0};
    for (size_t from = 0, to = 0; to < sizeof spoken.text; from += GROUP, to += GROUP + 1) {
        memcpy(spoken.text + to, hex + from, GROUP);
        if (to > 0)
            spoken.text[to - 1] = '-';
    }
    return spoken;
}
