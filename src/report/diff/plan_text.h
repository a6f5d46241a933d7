/* A plan as JSON text, of which only the first members have been read. */
#pragma once

#include "input/json.h"

#define PLAN_FORMAT "sketchplan-plan/1"

typedef struct {
    Source source;
    const char *id;
    bool failed;
    double cost; /* dollars per second; 0 if it failed */
} PlanText;

/* Parses a plan and passes each query and node to `take`, which may be NULL. */
bool plan_text_parse(const Source *source, void (*take)(void *state, const Value *item),
                     void *state, Arena *arena, const Value **root, Error *error);

/* Fails unless it starts as a plan does. The id goes into the arena. */
bool plan_text_open(const Source *source, Arena *arena, PlanText *plan, Error *error);

/* Whether both are whole, and differ only in white space. Far quicker than parsing them. */
bool plan_texts_match(const Source *a, const Source *b);

/* One line for each member, query and node, so that a line-based diff is short too. */
void plan_text_lay_out(const Source *source, Text *text);
