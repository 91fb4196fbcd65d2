#include "net/cluster.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "net/yaml.h"

enum { FORMAT_VERSION = 1, MIN_PARTIES = 2 };

static bool is_name(const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && name[i] != '-' && name[i] != '_')
            return false;
    return length < CV_NAME_SIZE && isalpha((unsigned char)name[0]);
}

static cv_status check_distinct(const cv_member *added, const cv_member *members, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const cv_member *old = &members[i];
        CV_REQUIRE(strcmp(old->name, added->name) != 0, CV_ERR_INPUT, "the name %s is used twice",
                   old->name);
        CV_REQUIRE(added->address.port == 0 || strcmp(old->address.text, added->address.text) != 0,
                   CV_ERR_INPUT, "%s and %s have the same address, %s", old->name, added->name,
                   old->address.text);
        CV_REQUIRE(!cv_digest_equal(&old->certificate.fingerprint, &added->certificate.fingerprint),
                   CV_ERR_INPUT, "%s and %s have the same certificate; each needs its own key",
                   old->name, added->name);
    }
    return CV_OK;
}

static cv_status add(cv_cluster *cluster, const char *name, cv_member *member, cv_member **members,
                     unsigned *count) {
    CV_REQUIRE(is_name(name), CV_ERR_INPUT,
               "\"%.80s\" is no name: use up to %d letters, digits, '-' and '_', a letter first",
               name, CV_NAME_SIZE - 1);
    memcpy(member->name, name, strlen(name) + 1);
    CV_TRY(check_distinct(member, cluster->parties, cluster->party_count));
    CV_TRY(check_distinct(member, cluster->clients, cluster->client_count));
    cv_member *grown = reallocarray(*members, *count + 1, sizeof *grown);
    CV_REQUIRE_MEMORY(grown);
    grown[(*count)++] = *member;
    *members = grown;
    return CV_OK;
}

cv_status cv_cluster_add_party(cv_cluster *cluster, const char *name, const char *address,
                               const cv_certificate *certificate) {
    CV_REQUIRE(cluster->party_count < CV_MAX_PARTIES, CV_ERR_INPUT,
               "a cluster has at most %d parties", CV_MAX_PARTIES);
    cv_member party = {.certificate = *certificate};
    CV_TRY(cv_address_parse(address, &party.address));
    return add(cluster, name, &party, &cluster->parties, &cluster->party_count);
}

cv_status cv_cluster_add_client(cv_cluster *cluster, const char *name,
                                const cv_certificate *certificate) {
    CV_REQUIRE(cluster->client_count < CV_MAX_CLIENTS, CV_ERR_INPUT,
               "a cluster has at most %d clients", CV_MAX_CLIENTS);
    cv_member client = {.certificate = *certificate};
    return add(cluster, name, &client, &cluster->clients, &cluster->client_count);
}

static cv_status read_member(cv_cluster *cluster, const cv_yaml *node, bool is_party) {
    const cv_yaml *name_node, *pem_node, *address_node = NULL;
    const cv_yaml_key keys[] = {{"name", true, &name_node},
                                {"certificate", true, &pem_node},
                                {"address", true, &address_node}};
    CV_TRY(cv_yaml_mapping(node, keys, is_party ? 3 : 2));
    const char *name, *pem, *address_text;
    cv_certificate certificate;
    CV_TRY(cv_yaml_text(name_node, &name));
    CV_TRY(cv_yaml_text(pem_node, &pem));
    CV_TRY(cv_yaml_blame(pem_node, cv_certificate_parse(pem, &certificate)));
    if (!is_party)
        return cv_yaml_blame(node, cv_cluster_add_client(cluster, name, &certificate));
    cv_address address;
    CV_TRY(cv_yaml_text(address_node, &address_text));
    CV_TRY(cv_yaml_blame(address_node, cv_address_parse(address_text, &address)));
    return cv_yaml_blame(node, cv_cluster_add_party(cluster, name, address.text, &certificate));
}

static cv_status read_members(cv_cluster *cluster, const cv_yaml *list, bool are_parties) {
    size_t count = 0;
    CV_TRY(cv_yaml_list(list, &count));
    for (size_t i = 0; i < count; i++)
        CV_TRY(read_member(cluster, cv_yaml_item(list, i), are_parties));
    return CV_OK;
}

static cv_status read_cluster(cv_cluster *cluster, const cv_yaml *root, const char *path) {
    const cv_yaml *version_node, *parties, *clients;
    const cv_yaml_key keys[] = {{"version", true, &version_node},
                                {"parties", true, &parties},
                                {"clients", false, &clients}};
    CV_TRY(cv_yaml_mapping(root, keys, CV_COUNT(keys)));
    uint64_t version;
    CV_TRY(cv_yaml_number(version_node, 1, UINT32_MAX, &version));
    if (version != FORMAT_VERSION)
        return cv_yaml_blame(
            version_node,
            CV_FAIL(CV_ERR_INPUT, "this covey reads only version %d; upgrade it", FORMAT_VERSION));
    CV_TRY(read_members(cluster, parties, true));
    if (cluster->party_count < MIN_PARTIES)
        return cv_yaml_blame(parties, CV_FAIL(CV_ERR_INPUT, "expected at least %d", MIN_PARTIES));
    cluster->path = strdup(path);
    CV_REQUIRE_MEMORY(cluster->path);
    return read_members(cluster, clients, false);
}

cv_status cv_cluster_load(const char *path, cv_cluster *out) {
    *out = (cv_cluster){0};
    cv_yaml_file *file;
    CV_TRY(cv_yaml_load(path, &file));
    cv_status status = read_cluster(out, cv_yaml_root(file), path);
    cv_yaml_free(file);
    if (status != CV_OK)
        cv_cluster_free(out);
    return status;
}

static cv_status print_member(cv_bytes *text, const cv_member *member) {
    CV_TRY(cv_bytes_printf(text, "  - name: %s\n", member->name));
    if (member->address.port != 0)
        CV_TRY(cv_bytes_printf(text, "    address: \"%s\"\n", member->address.text));
    CV_TRY(cv_bytes_printf(text, "    certificate: |\n"));
    for (const char *line = member->certificate.pem; *line != '\0';) {
        size_t length = strcspn(line, "\n");
        CV_TRY(cv_bytes_printf(text, "      %.*s\n", (int)length, line));
        line += length + (line[length] == '\n');
    }
    return CV_OK;
}

static cv_status print_cluster(cv_bytes *text, const cv_cluster *cluster) {
    CV_TRY(cv_bytes_printf(text,
                           "# A covey cluster. Every party and client has a copy, and it holds no "
                           "secret.\nversion: %d\nparties:\n",
                           FORMAT_VERSION));
    for (unsigned i = 0; i < cluster->party_count; i++)
        CV_TRY(print_member(text, &cluster->parties[i]));
    CV_TRY(cv_bytes_printf(text, "clients:\n"));
    for (unsigned i = 0; i < cluster->client_count; i++)
        CV_TRY(print_member(text, &cluster->clients[i]));
    return CV_OK;
}

cv_status cv_cluster_save(const cv_cluster *cluster, const char *path) {
    cv_bytes text = {0};
    cv_status status = print_cluster(&text, cluster);
    if (status == CV_OK)
        status = cv_file_write(path, text.data, text.size, 0644);
    cv_bytes_free(&text);
    return status;
}

cv_status cv_cluster_party_named(const cv_cluster *cluster, const char *name, unsigned *out) {
    for (unsigned i = 0; i < cluster->party_count; i++) {
        if (strcmp(cluster->parties[i].name, name) == 0) {
            *out = i;
            return CV_OK;
        }
    }
    cv_set_message("no party is called \"%.80s\"; the parties are", name);
    for (unsigned i = 0; i < cluster->party_count; i++)
        cv_set_message("%s%s %s", cv_message(), i > 0 ? "," : "", cluster->parties[i].name);
    return CV_ERR_INPUT;
}

const cv_member *cv_member_find(const cv_member *members, unsigned count,
                                const cv_digest *fingerprint) {
    for (unsigned i = 0; i < count; i++)
        if (cv_digest_equal(&members[i].certificate.fingerprint, fingerprint))
            return &members[i];
    return NULL;
}

cv_digest cv_cluster_digest(const cv_cluster *cluster) {
    cv_hash hash;
    cv_hash_start(&hash, "covey cluster v1");
    for (unsigned i = 0; i < cluster->party_count; i++) {
        const cv_member *party = &cluster->parties[i];
        cv_hash_add(&hash, party->name, strlen(party->name));
        cv_hash_add(&hash, party->certificate.fingerprint.bytes, CV_DIGEST_SIZE);
    }
    return cv_hash_finish(&hash);
}

void cv_cluster_free(cv_cluster *cluster) {
    free(cluster->path);
    free(cluster->parties);
    free(cluster->clients);
    *cluster = (cv_cluster){0};
}
