/* Places boxes and the arrows between them, by running Graphviz's dot. Boxes have only numbers and
 * sizes, so no user's text reaches it. Lengths are pixels, from the top left. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    Point size;
    Point corner; /* set by layout_solve */
} Box;

typedef struct {
    uint32_t from, to;
    uint32_t first_point, point_count; /* of a cubic spline; set by layout_solve */
} Arrow;

typedef struct {
    VECTOR(Box) boxes;
    VECTOR(Arrow) arrows; /* they point upwards; solving reorders them */
    VECTOR(Point) points;
    Point size;
} Layout;

bool layout_solve(Layout *layout, Error *error);
void layout_free(Layout *layout);
