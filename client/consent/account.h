/* What a job or a bundle would do, in plain words for those who must consent to it. */
#ifndef CV_CLIENT_CONSENT_ACCOUNT_H
#define CV_CLIENT_CONSENT_ACCOUNT_H

#include "client/consent/exhibit.h"

/* `bundle` has an exhibit for each job from the first to the one asked about, checked or not.
 * `organisation` is the reader's. */
void cv_add_account(cv_page *page, const cv_exhibit *bundle, size_t count,
                    const char *organisation);

/* Adds a warning if a released result could be all of a stored value. With `is_same` it is. */
void cv_add_exposure(cv_page *page, const Covey__V1__GraphType *result,
                     const Covey__V1__Version *value, bool is_same);

/* Warns if a program that reads this value can give it away by other means than its results. */
void cv_add_clear_work(cv_page *page, const Covey__V1__Version *value);

#endif
