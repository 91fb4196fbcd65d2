/* The fields of untrusted messages in plain words. Each accepts a missing message. */
#ifndef CV_CLIENT_CONSENT_PHRASES_H
#define CV_CLIENT_CONSENT_PHRASES_H

#include "client/consent/page.h"
#include "covey/v1/job.pb-c.h"

/* Such as "1 job" and "2 jobs". */
const char *cv_say_count(cv_page *page, uint64_t count, const char *noun);

const char *cv_say_hex(cv_page *page, ProtobufCBinaryData bytes);
const char *cv_say_short_id(cv_page *page, ProtobufCBinaryData id);
const char *cv_say_time(cv_page *page, uint64_t milliseconds);

/* Such as "p0, p1 and p2", or "nobody". */
const char *cv_say_names(cv_page *page, char *const *names, size_t count);

/* Such as "p0,p1,p2" with `prefix` before each, or "-". Leaves out empty names. */
const char *cv_say_list(cv_page *page, const char *prefix, char *const *names, size_t count);

/* Such as "tensor<569x30xf32>", and "569 x 30 = 17070 numbers (tensor<569x30xf32>)". */
const char *cv_say_type(cv_page *page, const Covey__V1__GraphType *type);
const char *cv_say_shape(cv_page *page, const Covey__V1__GraphType *type);

/* "secret", "public" or such as "only p0", and the same as a clause. */
const char *cv_say_visibility(cv_page *page, const Covey__V1__Visibility *visibility);
const char *cv_say_who_sees(cv_page *page, const Covey__V1__Visibility *visibility);

const char *cv_say_options(cv_page *page, const Covey__V1__JobOptions *options);
const char *cv_say_state(Covey__V1__JobState state);

/* As quoted lines. */
const char *cv_say_failure(cv_page *page, int indent, const Covey__V1__Failure *failure);

/* Adds lines with every element of a tensor in the clear, row by row. */
void cv_add_elements(cv_page *page, int indent, const Covey__V1__GraphType *type,
                     const void *elements);

/* 0 for a malformed type. */
size_t cv_elements_in(const Covey__V1__GraphType *type);

bool cv_is_among(const char *name, char *const *names, size_t count);

/* Sorts the names and takes out repeats. Returns how many are left. */
size_t cv_names_sort(char **names, size_t count);

#endif
