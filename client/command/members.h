/* A cluster file as people compare it. */
#ifndef CV_CLIENT_COMMAND_MEMBERS_H
#define CV_CLIENT_COMMAND_MEMBERS_H

#include "net/cluster.h"

/* Prints a line for each member, and then a digest of all names, organisations and keys. Two files
 * that differ only in addresses or in the order of their clients have the same digest. */
void cv_members_print(const cv_cluster *cluster);

#endif
