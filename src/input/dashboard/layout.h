/* Finds the targets in each of the layouts that Grafana has had. */
#pragma once

#include "input/dashboard/variables.h"

/* One query of a panel. Any value but `model` may be NULL. */
typedef struct {
    const Value *model;   /* with the query's text, and what else its plugin saves */
    const Value *options; /* the panel's interval, maxDataPoints, timeFrom and timeShift */
    const Value *datasource, *panel_datasource;
    const char *plugin; /* if the schema names it beside the datasource */
    const char *title, *letter;
    uint32_t place; /* among the panel's targets */
    const Repeat *repeats;
} PanelTarget;

typedef struct {
    /* Returns whether to go on. */
    bool (*visit)(void *state, const PanelTarget *target);
    void (*miss_library_panel)(void *state, const Value *link);
    void *state;
    Arena *arena; /* for the repeats */
} LayoutVisitor;

/* The dashboard itself, without the wrapper of the API or of a resource. NULL if there is none. */
const Value *layout_find_dashboard(const Value *root);

/* In the order of the file. False if the visitor stopped it. */
bool layout_visit_targets(const Value *dashboard, const LayoutVisitor *visitor);
