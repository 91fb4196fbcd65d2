#include "kernels/functions/functions.h"
