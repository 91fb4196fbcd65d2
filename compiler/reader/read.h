/* Reads StableHLO text. */
#ifndef CV_COMPILER_READER_READ_H
#define CV_COMPILER_READER_READ_H

#include "compiler/module.h"

/* Gives the function @main, which lives in `arena` with all that it calls. Literals and file names
 * go straight to the arena of `graph`, which will keep them. */
cv_status cv_read_program(cv_arena *arena, cv_graph *graph, cv_text text, cv_function **out);

#endif
