/* What the commands that read a party's ledger have in common: their options, their connection,
 * and the printing of what they have to say. */
#ifndef CV_CLIENT_COMMAND_DESK_H
#define CV_CLIENT_COMMAND_DESK_H

#include "client/command/target.h"
#include "client/consent/inquiry.h"

typedef struct cv_desk {
    const cv_command *command;
    cv_target target;
    const char *party;
    bool as_json;
    bool is_about_party; /* so that no other may answer in its place */
    covey_cluster *cluster;
    cv_inquiry inquiry; /* its notes go to standard error */
    cv_page page;       /* goes to standard output */
} cv_desk;

#define CV_DESK_OPTIONS(desk)             \
    CV_TARGET_OPTIONS(&(desk)->target), { \
        "--party", .text = &(desk)->party \
    }
#define CV_DESK_HELP                                                                     \
    CV_TARGET_HELP                                                                       \
    "  --party NAME       the party to ask (default: your organisation's, or else the\n" \
    "                     one that numbers the jobs)\n"

/* Runs `work`, prints the page and the notes however that ends, and frees the desk. */
cv_status cv_desk_run(const cv_command *command, cv_words words,
                      cv_status (*work)(cv_desk *desk, cv_words words));

/* Connects, once the options have been read. */
cv_status cv_desk_open(cv_desk *desk);

/* Prints the page so far, and empties it. */
cv_status cv_desk_flush(cv_desk *desk);

#endif
