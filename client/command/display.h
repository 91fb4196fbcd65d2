/* Results as text for people. */
#ifndef CV_CLIENT_COMMAND_DISPLAY_H
#define CV_CLIENT_COMMAND_DISPLAY_H

#include <stdio.h>

#include "client/tensor.h"

/* Prints every element, in nested brackets, and floats with enough digits to read them back. */
void cv_display_tensor(FILE *stream, const covey_tensor *tensor);

#endif
