/* Entries: the public halves of new keys, from which the sites put the cluster file together. */
#ifndef CV_CLIENT_COMMAND_ENTRY_H
#define CV_CLIENT_COMMAND_ENTRY_H

#include "net/cluster.h"

/* A plain value. */
typedef struct cv_entry {
    cv_member_kind kind;
    cv_member member;
} cv_entry;

/* Reads a file of one entry. */
cv_status cv_entry_load(const char *path, cv_entry *out);

/* Points `out` at the party or client called `name` in a cluster that was loaded. */
cv_status cv_entry_find(cv_cluster *cluster, const char *name, cv_member_kind *out_kind,
                        cv_member **out);

/* Writes the entry to standard output and to a new file, unless that is standard output. */
cv_status cv_entry_publish(const cv_entry *entry, const char *path);

/* Refuses a path where there is anything already, or where no file can be made. */
cv_status cv_path_check_new(const char *path);

/* 160 bits of a digest, in groups that can be read out: printf("%s", cv_spoken_name(&d).text). */
typedef struct cv_spoken {
    char text[50];
} cv_spoken;
cv_spoken cv_spoken_name(const cv_digest *digest);

#endif
