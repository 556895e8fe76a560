/* What namcc says about itself. */
#ifndef NAM_DRIVER_HELP_H
#define NAM_DRIVER_HELP_H

void print_usage(void);

/* Takes "E0009", "e9" or "9", and fails for a code that Nam does not have. */
void explain(const char *code);

#endif
