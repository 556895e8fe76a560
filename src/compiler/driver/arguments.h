/* The command line with its files of further arguments read in. */
#ifndef NAM_DRIVER_ARGUMENTS_H
#define NAM_DRIVER_ARGUMENTS_H

#include "support/text.h"

/* Leaves out the program's name, and expands `@FILE` and `--cmake-flags=FILE`. */
StringList expand_arguments(int argc, char **argv);

/* Cuts the text into its lines that are not empty. */
StringList split_lines(Buffer text);

#endif
