/* What raymarch.c and its twins share. */
#ifndef BENCH_WORKLOADS_RAYMARCH_H
#define BENCH_WORKLOADS_RAYMARCH_H

#include "job.h"

#define SCENE_FUNCTION SHARED
#include "raymarch/scene.h"

enum { PIXELS };

#endif
