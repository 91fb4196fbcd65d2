#include "kernels/pad.h"
