/* What a program that took the runtime for static programs has in its .comment section; see src/static/no_loader.c. */
#ifndef NAM_DRIVER_STATIC_MARK_H
#define NAM_DRIVER_STATIC_MARK_H

#define STATIC_RUNTIME_MARK "Nam: the runtime for static programs"

#endif
