/* covey init --site: one party's keys and config, made where they will be used. */
#ifndef CV_CLIENT_COMMAND_SITE_H
#define CV_CLIENT_COMMAND_SITE_H

#include "client/command/command.h"

/* Gets all the words of `covey init`. */
cv_status cv_site_init(cv_words words);

#endif
