/* An HTTP proxy that connections leave through, by CONNECT. Any thread may call. */
#ifndef CV_NET_PROXY_H
#define CV_NET_PROXY_H

#include "net/address.h"

enum { CV_PROXY_CREDENTIALS_SIZE = 512 };

/* A plain value. A zeroed one is no proxy. */
typedef struct cv_proxy {
    cv_address address;
    char credentials[CV_PROXY_CREDENTIALS_SIZE]; /* secret: "user:password", or empty */
} cv_proxy;

/* Reads "[http://][user:password@]host:port", where the credentials may have %XX escapes. A failure
 * does not quote the text. */
cv_status cv_proxy_parse(const char *text, cv_proxy *out);

/* A client's proxy: the one in COVEY_PROXY, or none. */
cv_status cv_proxy_from_environment(cv_proxy *out);

static inline bool cv_proxy_is_set(const cv_proxy *proxy) {
    return proxy->address.port != 0;
}

#endif
