/* Includes and predicates for those rows. */
#include "kernels/sort/sort.h"
