/* Solving a run again takes only the new command line, and must not lose an option in silence. */
#include "drivers/command.h"

#include "input/value.h"
#include "store/first_format.h"
#include "store/stored_run.h"

static const struct {
    const char *option, *key;
    const char *usual; /* what stats.json says without the option; else it has no value */
} lasting[] = {{"deployment-capabilities", "deployment_capabilities", NULL},
               {"cost-inputs", "cost_inputs", NULL},
               {"cost-model", "cost_model", "measured"},
               {"rules", "rules", "all"},
               {"disable", "disable", NULL},
               {"ignore-accuracy-guarantees", "ignore_accuracy_guarantees", "false"}};

static bool was_given(const Value *value, const char *usual) {
    if (!value) return false;
    if (value->kind == VALUE_LIST) return value->first;
    return !usual || (value->text && strcmp(value->text, usual) != 0);
}

void warn_of_dropped_options(const char *corpus) {
    if (!is_run_folder(corpus)) return;
    Arena arena = {0};
    Error ignored;
    const Value *options = stored_command_line(corpus, &arena, &ignored);
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (was_given(value_get(options, lasting[i].key), lasting[i].usual) &&
            !options_given(lasting[i].option))
            fprintf(stderr, "warning: %s was made with --%s, which is not carried over\n", corpus,
                    lasting[i].option);
    arena_free(&arena);
}
