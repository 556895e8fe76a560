/* What happens to open devices when the program exits. */
#ifndef NAM_RUNTIME_EXIT_H
#define NAM_RUNTIME_EXIT_H

/* The exit handler. It reports each device's leftovers once, however often it is called. */
void exit_report(void);

#endif
