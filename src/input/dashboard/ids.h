/* Ids of the form dashboard/panel/letter. They come from titles and texts, never from places in a
 * file or from panel numbers, which generators deal out anew whenever a panel is added. */
#pragma once

#include "input/dashboard/layout.h"
#include "input/reader.h"

/* One that no other dashboard of the workload has, in the workload's arena. */
const char *ids_name_dashboard(WorkloadReader *reader, const Value *root, const Value *dashboard);

/* Zeroed but for the dashboard's id, it is ready. */
typedef struct {
    const char *dashboard;
    Map by_id;
    IndexVector uses;
    Text id;
} TargetIds;

/* Every target is announced before the first is named. */
void ids_announce(TargetIds *ids, const PanelTarget *target);

/* `repeat` tells apart the queries of one target, and is empty if there is only one. */
const char *ids_name_target(TargetIds *ids, const PanelTarget *target, const char *text,
                            const char *repeat, Arena *arena);

void ids_free(TargetIds *ids);
