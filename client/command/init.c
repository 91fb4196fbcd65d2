/* covey init */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/command/command.h"
#include "client/command/paths.h"
#include "client/founding.h"

enum { DEFAULT_PORT = 7100, FILE_COUNT = 5 * CV_LOCAL_PARTIES + 2 };

static const char help[] =
    "Usage: covey init DIR [--base-port N]\n"
    "\n"
    "Writes a trial cluster of three parties on this machine, with fresh keys:\n"
    "  cluster.yaml               the parties and the clients, with their certificates\n"
    "  p0.yaml, p1.yaml, p2.yaml  each daemon's config\n"
    "  p0.key, p1.key, p2.key     each daemon's private key\n"
    "  p0.data, p0.storage.key    p0's stored values, and the key that seals them; and so on\n"
    "  op0.pem, op1.pem, op2.pem  the private key of each party's approver\n"
    "  analyst.pem                the private key of a client of no party\n"
    "It makes DIR if need be, and overwrites nothing. Whoever can read DIR can act as every\n"
    "party, so a trial cluster keeps no data from them.\n"
    "\n"
    "Options:\n"
    "  --base-port N  the parties listen on 127.0.0.1 at N, N+1 and N+2 (default: 7100)\n"
    "\n"
    "Example:\n"
    "  covey init trial\n"
    "  for party in p0 p1 p2; do coveyd --config trial/$party.yaml & done\n"
    "  covey run richest.mlir p0:a.npy p1:b.npy p2:c.npy --cluster trial/cluster.yaml\n";

typedef struct trial_files {
    cv_founding founding;
    char client[PATH_MAX];
    const char *all[FILE_COUNT];
} trial_files;

static cv_status name_files(const char *folder, unsigned base_port, trial_files *files) {
    cv_founding *founding = &files->founding;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    founding->folder_length = strlen(folder) + strlen(slash);
    const char **next = files->all;
    for (unsigned k = 0; k < CV_LOCAL_PARTIES; k++) {
        founding->parties[k].port = base_port + k;
        CV_TRY(cv_path_format(founding->parties[k].config, "%s%sp%u.yaml", folder, slash, k));
        CV_TRY(cv_path_format(founding->parties[k].identity, "%s%sp%u.key", folder, slash, k));
        CV_TRY(cv_path_format(founding->parties[k].data, "%s%sp%u.data", folder, slash, k));
        CV_TRY(cv_path_format(founding->parties[k].storage_key, "%s%sp%u.storage.key", folder,
                              slash, k));
        CV_TRY(cv_path_format(founding->parties[k].approver, "%s%sop%u.pem", folder, slash, k));
        *next++ = founding->parties[k].data;
        *next++ = founding->parties[k].storage_key;
        *next++ = founding->parties[k].approver;
        *next++ = founding->parties[k].config;
        *next++ = founding->parties[k].identity;
    }
    *next++ = founding->cluster;
    *next = files->client;
    CV_TRY(cv_path_format(founding->cluster, "%s%scluster.yaml", folder, slash));
    return cv_path_format(files->client, "%s%s" CV_LOCAL_IDENTITY_FILE, folder, slash);
}

static cv_status check_files(const trial_files *files) {
    for (size_t k = 0; k < FILE_COUNT; k++) {
        struct stat found;
        CV_REQUIRE(lstat(files->all[k], &found) != 0, CV_ERR_INPUT,
                   "%s exists already, and covey init overwrites nothing; choose another folder",
                   files->all[k]);
    }
    return cv_path_check_writable(files->client);
}

/* Writes all files or none. */
static cv_status write_files(const trial_files *files) {
    cv_cluster cluster = {0};
    cv_identity client = {0};
    cv_status status = cv_found_cluster(&files->founding, &cluster, &client);
    if (status == CV_OK)
        status = cv_identity_save(&client, files->client);
    cv_identity_free(&client);
    cv_cluster_free(&cluster);
    for (size_t k = 0; status != CV_OK && k < FILE_COUNT; k++)
        (void)remove(files->all[k]);
    return status;
}

static void print_next_steps(const char *folder, const cv_founding *founding) {
    (void)printf("Wrote a trial cluster to %s. Start its daemons:\n", folder);
    for (unsigned k = 0; k < CV_LOCAL_PARTIES; k++)
        (void)printf("  coveyd --config %s &\n", founding->parties[k].config);
    (void)printf("Then run a program on them:\n  covey run PROGRAM INPUT... --cluster %s\n",
                 founding->cluster);
}

static cv_status init_command(cv_words words) {
    unsigned base_port = DEFAULT_PORT;
    const cv_option options[] = {
        {"--base-port", .number = &base_port, .most = UINT16_MAX + 1 - CV_LOCAL_PARTIES}};
    CV_TRY(cv_options_take(&cv_command_init, options, CV_COUNT(options), &words));
    CV_REQUIRE_USAGE(words.count == 1, &cv_command_init, "name one folder for the cluster");
    const char *folder = words.at[0];
    unsigned folders_made = 0;
    trial_files files = {0};
    CV_TRY(cv_folders_make(folder, &folders_made));
    CV_TRY(name_files(folder, base_port, &files));
    CV_TRY(check_files(&files));
    CV_TRY(write_files(&files));
    print_next_steps(folder, &files.founding);
    return CV_OK;
}

const cv_command cv_command_init = {"init", "write a trial cluster for this machine", help,
                                    init_command};
