/* Shards of format 1 hold no queries or facts. Those are still in the corpus, perhaps, which
 * stats.json names along with the run's options. */
#pragma once

#include "input/input.h"
#include "pipeline/pipeline.h"

/* The `options` in stats.json, of any format, with at least the corpus; or NULL. */
const struct Value *stored_command_line(const char *folder, Arena *arena, Error *error);

/* Zeroed, it has read nothing yet. */
typedef struct {
    Corpus *corpus;
    InputOptions input;
    PlanOptions options;
    Deployment deployment;
    StringVector paths; /* of the corpus and all else that is read; some are NULL */
    Arena arena;
} FirstFormat;

/* Reads a workload from the corpus as it is today, and applies the run's deployment. */
bool first_format_read(FirstFormat *run, const char *folder, const char *id, Workload *workload,
                       PlanOptions *options, Error *error);
void first_format_close(FirstFormat *run);

/* Fails if the run stopped early: without a plan, nothing shows that the corpus is unchanged. */
bool first_format_check_has_plans(const char *folder, const char *id, Error *error);

/* Says what to do instead of solving the folder again, and returns false. */
bool first_format_refuse(const char *folder, Error *error);
