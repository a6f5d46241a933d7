/* A line chart on two logarithmic axes, as SVG. */
#pragma once

#include "base/text.h"
#include "base/vector.h"

#include <stdbool.h>

typedef struct {
    const char *line;
    double x, y;
    bool hollow; /* not a plain measurement; the plot's note says why */
} PlotPoint;

typedef struct {
    const char *title, *note, *x_title, *y_title;
    const char *guide; /* the line of this name is drawn as a grey reference */
    VECTOR(PlotPoint) points;
} Plot;

/* Each line's points come in order of x. One that a logarithmic axis cannot show is left out. */
void plot_add(Plot *plot, PlotPoint point);

/* The plot must have a point. */
void plot_write(const Plot *plot, Text *text);
