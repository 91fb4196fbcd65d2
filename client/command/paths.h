/* The folders and files that a command writes. Every failure is CV_ERR_INPUT. */
#ifndef CV_CLIENT_COMMAND_PATHS_H
#define CV_CLIENT_COMMAND_PATHS_H

#include <limits.h>

#include "base/status.h"

cv_status cv_path_format(char out[PATH_MAX], const char *format, ...) CV_PRINTF(2, 3);

/* Makes the folder and its parents where they are missing. Adds their number to `made`, even on
 * failure. */
cv_status cv_folders_make(const char *path, unsigned *made);

/* Removes the folders that cv_folders_make made, if they are still empty. */
void cv_folders_unmake(const char *path, unsigned made);

/* Finds out whether cv_file_write could write the file, and changes nothing. */
cv_status cv_path_check_writable(const char *path);

/* Such as /dev/stdout. */
bool cv_path_is_standard_output(const char *path);

#endif
