#include "daemon/ledger/names.h"

#include <stdio.h>
#include <string.h>

bool cv_names_have(char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

bool cv_names_equal(char *const *a, size_t a_count, char *const *b, size_t b_count) {
    if (a_count != b_count)
        return false;
    for (size_t i = 0; i < a_count; i++)
        if (strcmp(a[i], b[i]) != 0)
            return false;
    return true;
}

cv_names_text cv_names_join(const char *prefix, char *const *names, size_t count) {
    enum { TAIL_SIZE = 40 };
    cv_names_text out = {""};
    size_t size = 0, left_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (names[i][0] == 0)
            continue;
        if (left_out > 0 || size + strlen(prefix) + strlen(names[i]) + TAIL_SIZE > sizeof out.text)
            left_out++;
        else
            size += (size_t)snprintf(out.text + size, sizeof out.text - size, "%s%s%s",
                                     size > 0 ? ", " : "", prefix, names[i]);
    }
    if (left_out > 0)
        (void)snprintf(out.text + size, sizeof out.text - size, " and %zu more", left_out);
    return out;
}

cv_status cv_owner_set_add(cv_step *step, cv_owner_set *set, char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cv_names_have(set->at, set->count, names[i]))
            continue;
        CV_RULE(step, set->count < CV_MAX_OWNERS, CV_ERR_LIMIT,
                "the job concerns more than %d organisations; split it", CV_MAX_OWNERS);
        size_t at = set->count++;
        for (; at > 0 && strcmp(set->at[at - 1], names[i]) > 0; at--)
            set->at[at] = set->at[at - 1];
        set->at[at] = names[i];
    }
    return CV_OK;
}
