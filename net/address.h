/* Where a daemon listens. Any thread may call. */
#ifndef CV_NET_ADDRESS_H
#define CV_NET_ADDRESS_H

#include "base/status.h"

enum { CV_HOST_SIZE = 256 };

/* A plain value. */
typedef struct cv_address {
    char host[CV_HOST_SIZE]; /* a name, or an IPv4 or IPv6 address without brackets */
    uint16_t port;
    char text[CV_HOST_SIZE + 8]; /* host:port */
} cv_address;

/* Reads "host:port" or "[IPv6]:port". */
cv_status cv_address_parse(const char *text, cv_address *out);

/* Finds a free port on 127.0.0.1. Until the caller closes `out_socket` the system gives that port
 * to nobody else who asks for a free one, yet a daemon can listen on it. */
cv_status cv_address_reserve(cv_address *out, int *out_socket);

#endif
