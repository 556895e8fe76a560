/* A file of trace events in the JSON array format, which Perfetto opens even if the program never ends the array. */
#ifndef NAM_RUNTIME_REPORTS_TRACE_H
#define NAM_RUNTIME_REPORTS_TRACE_H

#include <stdio.h>

typedef enum { TRACK_DEVICE = 1, TRACK_HOST } Track;

/* NULL, after a warning, if it cannot be written. A process's second trace gets ".2" after its name, and so on. */
FILE *trace_open(const char *path, const char *device_name);
void trace_close(FILE *trace);

/* Times are in seconds. `details` are the members of a JSON object. */
void trace_span(FILE *trace, Track track, const char *name, double start, double duration, const char *details);
void trace_instant(FILE *trace, Track track, const char *name, double time);

#endif
