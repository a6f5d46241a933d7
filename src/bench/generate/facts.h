/* What a workload says about its data and its deployment. */
#pragma once

#include "bench/generate/drawing.h"

typedef struct {
    uint32_t first, end;
} SourceRange;

/* The members `data_workload` and, for SQL, `tables`. A small workload's also vary the deployment.
 */
void draw_facts(Drawing *drawing, SourceRange sources);
