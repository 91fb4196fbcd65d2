/* Random names of jobs, uploads, statements and ledgers. Any thread may call. */
#ifndef CV_BASE_ID_H
#define CV_BASE_ID_H

#include "base/status.h"

enum { CV_ID_SIZE = 16, CV_SHORT_ID_DIGITS = 12 };

typedef struct cv_id {
    uint8_t bytes[CV_ID_SIZE];
} cv_id;

bool cv_id_equal(const cv_id *a, const cv_id *b);

/* In hexadecimal, whole or as lists and logs show it: printf("%s", cv_id_short(&id).text). */
typedef struct cv_id_text {
    char text[2 * CV_ID_SIZE + 1];
} cv_id_text;
cv_id_text cv_id_name(const cv_id *id);
cv_id_text cv_id_short(const cv_id *id);

#endif
