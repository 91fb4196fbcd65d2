/* Includes and predicates for those rows. */
#include "kernels/index/index.h"
