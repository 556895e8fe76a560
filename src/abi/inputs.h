/* The file that `namcc --list-inputs` writes. Each record is one of these marks, a path, and a NUL. The path may be
 * relative to the folder in which namcc ran, and need not exist. */
#ifndef NAM_ABI_INPUTS_H
#define NAM_ABI_INPUTS_H

enum {
    NAM_INPUT_CONTENTS = 'c', /* one of the user's own files, which they may edit at any moment */
    NAM_INPUT_STATUS = 's',   /* an installed or absent file, of which the size and time say enough */
};

#endif
