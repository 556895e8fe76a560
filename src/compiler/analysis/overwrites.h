/* Finds the loads from a cell's own element that a write of the same bytes always precedes. Such a load cannot give a
 * pointer that the vector held at the launch:
 *
 *     own->data = malloc(n); for (...) own->data[i] = 0;      own->data is the new block */
#pragma once

#include "analysis/points_to.h"

/* A set of loads. */
Map find_overwritten_loads(const Kernel *nam, PointsTo *origins);
