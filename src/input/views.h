/* The views of .sql files. One lasts from its CREATE to its DROP, and one that its file leaves
 * standing applies to all inputs, unless it is temporary. */
#pragma once

#include "input/reader.h"

/* The views of one file so far. Zeroed, it has none. */
typedef struct {
    View *newest, *oldest;
    VECTOR(ViewDefinition) changes;
} FileViews;

/* A definition without a statement drops the view. */
void views_change(FileViews *views, ViewDefinition definition, Arena *arena);

/* Hands the views that still stand to the reader, and frees the rest. */
void views_end_file(FileViews *views, WorkloadReader *reader);

void views_add_standing(WorkloadReader *reader, const ViewDefinition *definition);

/* Lets every SQL query see the standing views, behind those of its own file. */
void views_share(WorkloadReader *reader);
