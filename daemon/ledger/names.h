/* Lists and sets of names, which borrow their strings. Any thread may call. */
#ifndef CV_DAEMON_LEDGER_NAMES_H
#define CV_DAEMON_LEDGER_NAMES_H

#include "daemon/ledger/step.h"

bool cv_names_have(char *const *names, size_t count, const char *name);
bool cv_names_equal(char *const *a, size_t a_count, char *const *b, size_t b_count);

/* Such as "@x, @y and 40 more" with the prefix "@". Empty names are left out. */
typedef struct cv_names_text {
    char text[300];
} cv_names_text;
cv_names_text cv_names_join(const char *prefix, char *const *names, size_t count);

/* Organisations, sorted. A zeroed set is empty. */
typedef struct cv_owner_set {
    char *at[CV_MAX_OWNERS];
    size_t count;
} cv_owner_set;

/* A rule refuses more than the set holds. */
cv_status cv_owner_set_add(cv_step *step, cv_owner_set *set, char *const *names, size_t count);

static inline bool cv_version_is_owned_by(const Covey__V1__Version *version, const char *name) {
    return cv_names_have(version->owners, version->n_owners, name);
}

static inline cv_names_text cv_version_owners(const Covey__V1__Version *version) {
    return cv_names_join("", version->owners, version->n_owners);
}

#endif
