/* The cluster file: the parties in order, and the clients that they admit. Once built, a cluster
 * may be read by any thread. */
#ifndef CV_NET_CLUSTER_H
#define CV_NET_CLUSTER_H

#include "base/limits.h"
#include "crypto/identity.h"
#include "net/address.h"

enum { CV_NAME_SIZE = 64, CV_MAX_CLIENTS = 1024 };

typedef struct cv_member {
    char name[CV_NAME_SIZE];
    char organisation[CV_NAME_SIZE]; /* its own name, unless the file gives another */
    cv_address address;              /* zeroed for a client */
    cv_certificate certificate;
} cv_member;

/* Owns all that it points to. A zeroed one is empty. */
typedef struct cv_cluster {
    char *path; /* of the file that it was read from, or NULL */
    cv_member *parties, *clients;
    unsigned party_count, client_count;
    unsigned sequencer; /* the party that numbers the jobs */
    bool is_trial;      /* one person runs every party, so roles need not be kept apart */
} cv_cluster;

/* Both block. A failure to load leaves `out` empty. */
cv_status cv_cluster_load(const char *path, cv_cluster *out);
cv_status cv_cluster_save(const cv_cluster *cluster, const char *path);

/* Each copies its arguments, and refuses a name, address or certificate that is there already.
 * A name is letters, digits, '-' and '_', and starts with a letter. The member is an organisation
 * of its own. */
cv_status cv_cluster_add_party(cv_cluster *cluster, const char *name, const char *address,
                               const cv_certificate *certificate);
cv_status cv_cluster_add_client(cv_cluster *cluster, const char *name,
                                const cv_certificate *certificate);

/* The client called `name`, or NULL. */
const cv_member *cv_cluster_client_named(const cv_cluster *cluster, const char *name);

/* Whether an organisation runs a party, and the first that it runs. `out` may be NULL. One that
 * runs none is a single client, which is its own approver. */
bool cv_cluster_party_of(const cv_cluster *cluster, const char *organisation, unsigned *out);

/* Refuses to let `client` send data that only `party` sees, unless that is the party of its own
 * organisation or the cluster is a trial. */
cv_status cv_cluster_check_private(const cv_cluster *cluster, const cv_member *client,
                                   unsigned party);

/* The number of the party called `name`. The failure lists the parties. */
cv_status cv_cluster_party_named(const cv_cluster *cluster, const char *name, unsigned *out);

/* The one of `members` that has this certificate, or NULL. */
const cv_member *cv_member_find(const cv_member *members, unsigned count,
                                const cv_digest *fingerprint);

/* Covers the parties' order, names, organisations and certificates, the sequencer, and whether it
 * is a trial. Addresses and clients may differ between
 * the parties' files. */
cv_digest cv_cluster_digest(const cv_cluster *cluster);

/* Leaves the cluster empty. */
void cv_cluster_free(cv_cluster *cluster);

#endif
