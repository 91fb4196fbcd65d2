/* Who is who, as this daemon knows it: clients and their organisations from its own cluster file,
 * and each party's approvers from that party. Not thread-safe. */
#ifndef CV_DAEMON_LEDGER_DIRECTORY_H
#define CV_DAEMON_LEDGER_DIRECTORY_H

#include "covey/v1/consent.pb-c.h"
#include "daemon/config.h"
#include "proto/message.h"

#define CV_STATEMENT_PURPOSE "covey statement v1"

typedef struct cv_directory {
    const cv_cluster *cluster;
    cv_approvers approvers[CV_MAX_PARTIES]; /* as each party last named them */
} cv_directory;

/* A plain value, so it outlasts a reload. */
typedef struct cv_person {
    char name[CV_NAME_SIZE], organisation[CV_NAME_SIZE];
    bool is_approver; /* of its organisation */
    bool is_operator; /* an approver of an organisation that runs a party */
} cv_person;

/* Fails with CV_ERR_DENIED if there is no such client. A party's word makes an approver only of a
 * client whom the cluster file puts in that party's organisation. */
cv_status cv_directory_find(const cv_directory *directory, const char *name, cv_person *out);

/* Whether the cluster file lists the certificate with this fingerprint for a client. */
bool cv_directory_lists_key(const cv_directory *directory, const char *name,
                            ProtobufCBinaryData fingerprint);

/* A statement whose signature has been checked. */
typedef struct cv_checked_statement {
    cv_id id;
    Covey__V1__Statement *statement;
    cv_person signer;
} cv_checked_statement;

/* Reads an untrusted statement into `arena`, and checks its form and its signature. */
cv_status cv_directory_check(const cv_directory *directory, const Covey__V1__SignedStatement *in,
                             cv_arena *arena, cv_checked_statement *out);

#endif
