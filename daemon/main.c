/* coveyd: one party's daemon. */
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/version.h"
#include "crypto/random.h"
#include "daemon/daemon.h"

enum { EXIT_BAD_INPUT = 2 };

static const char usage[] =
    "Usage: coveyd --config FILE [OPTION...]\n"
    "Runs one party of a covey cluster until SIGTERM or SIGINT.\n"
    "\n"
    "  --config FILE    the party's YAML config; `covey init DIR` writes three to try\n"
    "  --check          check the config and the files that it names, and exit\n"
    "  --lifeline-fd N  stop when the other end of this inherited pipe is closed\n"
    "  --help           print this\n"
    "  --version        print the version\n"
    "\n"
    "Exit status: 0 stopped cleanly, 2 could not start as configured, 1 any other failure.\n";

typedef struct arguments {
    const char *config;
    int lifeline;
    bool check, help, version;
} arguments;

static cv_status read_lifeline(const char *text, int *out) {
    char *rest;
    long number = strtol(text, &rest, 10);
    bool is_number = rest != text && *rest == 0 && number >= 0 && number <= INT_MAX;
    CV_REQUIRE(is_number && fcntl((int)number, F_GETFD) >= 0, CV_ERR_INPUT,
               "--lifeline-fd: '%s' is not an open file descriptor", text);
    *out = (int)number;
    return CV_OK;
}

static cv_status take_option(int letter, const char *word, arguments *out) {
    out->check |= letter == 'k';
    out->help |= letter == 'h';
    out->version |= letter == 'v';
    if (letter == 'c')
        out->config = optarg;
    if (letter == 'p')
        return read_lifeline(optarg, &out->lifeline);
    CV_REQUIRE(letter != ':', CV_ERR_INPUT, "%s needs a value; see coveyd --help", word);
    CV_REQUIRE(letter != '?', CV_ERR_INPUT, "unknown option %s; see coveyd --help", word);
    return CV_OK;
}

static cv_status read_arguments(int count, char **words, arguments *out) {
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},      {"check", no_argument, NULL, 'k'},
        {"lifeline-fd", required_argument, NULL, 'p'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},           {0},
    };
    int letter;
    for (int at = optind; (letter = getopt_long(count, words, "+:h", options, NULL)) != -1;
         at = optind)
        CV_TRY(take_option(letter, words[at], out));
    CV_REQUIRE(optind >= count, CV_ERR_INPUT, "unexpected '%s'; see coveyd --help", words[optind]);
    CV_REQUIRE(out->config != NULL || out->help || out->version, CV_ERR_INPUT,
               "--config FILE is missing; see coveyd --help");
    return CV_OK;
}

static cv_status serve(const cv_config *config, int lifeline) {
    /* A core file would put shares, private inputs and keys on the disk. */
    CV_REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0, CV_ERR_INTERNAL,
               "cannot turn core files off");
    (void)signal(SIGPIPE, SIG_IGN);
    cv_log_configure(cv_party_name(config, config->party), config->log_level);
    return cv_daemon_serve(config, lifeline);
}

static cv_status run(const arguments *given) {
    cv_config config;
    CV_TRY(cv_crypto_init());
    CV_TRY(cv_config_load(given->config, &config));
    cv_status status = CV_OK;
    if (given->check)
        printf("%s is good: party %s would %s%s\n", config.path,
               cv_party_name(&config, config.party),
               config.listens ? "listen on " : "only dial out", config.listen.text);
    else
        status = serve(&config, given->lifeline);
    cv_config_free(&config);
    return status;
}

static cv_status obey(int count, char **words) {
    arguments given = {.lifeline = -1};
    CV_TRY(read_arguments(count, words, &given));
    if (!given.help && !given.version)
        return run(&given);
    (void)fputs(given.help ? usage : "coveyd " CV_VERSION "\n", stdout);
    return CV_OK;
}

int main(int count, char **words) {
    cv_status status = obey(count, words);
    if (status == CV_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "coveyd: %s\n", cv_message());
    return status == CV_ERR_MEMORY || status == CV_ERR_INTERNAL ? EXIT_FAILURE : EXIT_BAD_INPUT;
}
