/* Text from others, made safe to show. Any thread may call. */
#ifndef CV_BASE_TEXT_H
#define CV_BASE_TEXT_H

#include "base/status.h"

/* Copies as much of `text` as fits, with '?' for each byte that is not valid UTF-8 or could steer
 * a terminal. Line ends stay. */
void cv_copy_printable(char out[CV_MESSAGE_SIZE], const char *text);

#endif
