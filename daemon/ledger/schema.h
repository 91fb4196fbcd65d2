/* The ledger's tables. */
#ifndef CV_DAEMON_LEDGER_SCHEMA_H
#define CV_DAEMON_LEDGER_SCHEMA_H

#include "daemon/store/database.h"

/* Makes them if need be. On the loop's thread. */
cv_status cv_schema_prepare(cv_database *database);

#endif
