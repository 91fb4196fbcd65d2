#include "daemon/config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "net/yaml.h"

enum { MAX_WORKERS = 256, MAX_TILES = 1024, MAX_SECONDS = 24 * 60 * 60 };

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define MAX_SIZE ((size_t)1 << 50)

static cv_config defaults(void) {
    return (cv_config){
        .workers = CV_MIN(uv_available_parallelism(), MAX_WORKERS),
        .log_level = CV_LOG_INFO,
        .limits = {.jobs = 16, .input_bytes = 4 * GIB, .graph_bytes = 256 * MIB, .kept_bytes = GIB},
        .timeouts = {.link = 3, .request = 10, .idle = 60},
    };
}

static cv_status read_count(const cv_yaml *node, unsigned most, unsigned *out) {
    uint64_t number = *out;
    CV_TRY(cv_yaml_number(node, 1, most, &number));
    *out = (unsigned)number;
    return CV_OK;
}

/* size = digits [ "KiB" | "MiB" | "GiB" ] */
static cv_status parse_size(const char *text, size_t least, size_t *out) {
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    char *rest;
    unsigned long long number = strtoull(text, &rest, 10);
    size_t unit = 0;
    while (unit < CV_COUNT(units) && strcmp(rest + (*rest == ' '), units[unit]) != 0)
        unit++;
    CV_REQUIRE(isdigit((unsigned char)text[0]) && unit < CV_COUNT(units), CV_ERR_INPUT,
               "'%s' is not a size; write bytes, or such as 64KiB, 8MiB or 4GiB", text);
    CV_REQUIRE(number <= MAX_SIZE >> (10 * unit), CV_ERR_INPUT, "%s is too large", text);
    *out = (size_t)number << (10 * unit);
    CV_REQUIRE(*out >= least, CV_ERR_INPUT, "%s is too small; the least is %zu", text, least);
    return CV_OK;
}

static cv_status read_size(const cv_yaml *node, size_t least, size_t *out) {
    const char *text = NULL;
    CV_TRY(cv_yaml_text(node, &text));
    return text == NULL ? CV_OK : cv_yaml_blame(node, parse_size(text, least, out));
}

static cv_status read_limits(const cv_yaml *node, cv_config *config) {
    const cv_yaml *jobs = NULL, *input = NULL, *graph = NULL, *window = NULL, *concurrency = NULL,
                  *tiles = NULL, *kept = NULL;
    const cv_yaml_key keys[] = {
        {"jobs", false, &jobs},
        {"input_bytes", false, &input},
        {"graph_bytes", false, &graph},
        {"window_bytes", false, &window},
        {"concurrency", false, &concurrency},
        {"tiles", false, &tiles},
        {"kept_bytes", false, &kept},
    };
    CV_TRY(cv_yaml_mapping(node, keys, CV_COUNT(keys)));
    CV_TRY(read_count(jobs, CV_MAX_JOBS, &config->limits.jobs));
    CV_TRY(read_size(input, 0, &config->limits.input_bytes));
    CV_TRY(read_size(graph, 1, &config->limits.graph_bytes));
    CV_TRY(read_size(window, 1, &config->limits.job.window));
    CV_TRY(read_count(concurrency, CV_MAX_CONCURRENCY, &config->limits.job.concurrency));
    CV_TRY(read_count(tiles, MAX_TILES, &config->limits.job.tiles));
    return read_size(kept, 0, &config->limits.kept_bytes);
}

static cv_status read_timeouts(const cv_yaml *node, cv_config *config) {
    const cv_yaml *link = NULL, *request = NULL, *idle = NULL;
    const cv_yaml_key keys[] = {
        {"link", false, &link}, {"request", false, &request}, {"idle", false, &idle}};
    CV_TRY(cv_yaml_mapping(node, keys, CV_COUNT(keys)));
    CV_TRY(read_count(link, MAX_SECONDS, &config->timeouts.link));
    CV_TRY(read_count(request, MAX_SECONDS, &config->timeouts.request));
    return read_count(idle, MAX_SECONDS, &config->timeouts.idle);
}

static cv_status read_log_level(const cv_yaml *node, cv_config *config) {
    const char *name = NULL;
    CV_TRY(cv_yaml_text(node, &name));
    return name == NULL ? CV_OK : cv_yaml_blame(node, cv_log_level_named(name, &config->log_level));
}

static cv_status read_party(const cv_yaml *party, const cv_yaml *cluster, cv_config *config) {
    const char *name = NULL, *path = NULL;
    CV_TRY(cv_yaml_text(party, &name));
    CV_TRY(cv_yaml_path(cluster, &path));
    CV_TRY(cv_yaml_blame(cluster, cv_cluster_load(path, &config->cluster)));
    return cv_yaml_blame(party, cv_cluster_party_named(&config->cluster, name, &config->party));
}

static cv_status load_identity(const char *path, cv_config *config) {
    const cv_member *self = &config->cluster.parties[config->party];
    CV_TRY(cv_identity_load(path, &config->identity));
    CV_REQUIRE(
        cv_digest_equal(&config->identity.certificate.fingerprint, &self->certificate.fingerprint),
        CV_ERR_INPUT, "%s is not the identity that %s pins for %s; name this party's own key file",
        path, config->cluster.path, self->name);
    return CV_OK;
}

static cv_status read_identity(const cv_yaml *node, cv_config *config) {
    const char *path = NULL;
    CV_TRY(cv_yaml_path(node, &path));
    return cv_yaml_blame(node, load_identity(path, config));
}

static cv_status read_listen(const cv_yaml *node, cv_config *config) {
    const char *text = config->cluster.parties[config->party].address.text;
    CV_TRY(cv_yaml_text(node, &text));
    return cv_yaml_blame(node, cv_address_parse(text, &config->listen));
}

static cv_status read_config(const cv_yaml *root, cv_config *config) {
    const cv_yaml *party, *cluster, *identity, *listen, *workers, *log_level, *limits, *timeouts;
    const cv_yaml_key keys[] = {
        {"party", true, &party},       {"cluster", true, &cluster},
        {"identity", true, &identity}, {"listen", false, &listen},
        {"workers", false, &workers},  {"log_level", false, &log_level},
        {"limits", false, &limits},    {"timeouts", false, &timeouts},
    };
    CV_TRY(cv_yaml_mapping(root, keys, CV_COUNT(keys)));
    CV_TRY(read_count(workers, MAX_WORKERS, &config->workers));
    CV_TRY(read_log_level(log_level, config));
    CV_TRY(read_limits(limits, config));
    CV_TRY(read_timeouts(timeouts, config));
    CV_TRY(read_party(party, cluster, config));
    CV_TRY(read_identity(identity, config));
    return read_listen(listen, config);
}

static cv_status load(const char *path, cv_config *config) {
    config->path = strdup(path);
    CV_REQUIRE_MEMORY(config->path);
    cv_yaml_file *file;
    CV_TRY(cv_yaml_load(path, &file));
    cv_status status = read_config(cv_yaml_root(file), config);
    cv_yaml_free(file);
    return status;
}

cv_status cv_config_load(const char *path, cv_config *out) {
    *out = defaults();
    cv_status status = load(path, out);
    if (status != CV_OK)
        cv_config_free(out);
    return status;
}

void cv_config_free(cv_config *config) {
    cv_identity_free(&config->identity);
    cv_cluster_free(&config->cluster);
    free(config->path);
    *config = (cv_config){0};
}
