#include "pipeline/pipeline.h"

#include "rules/rules.h"

const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"stage0", "stage1_pass1", "stage1_pass2",
                                                   "stage2", "stage3"};
    return names[stage];
}

PlanOptions plan_options_default(void) {
    return (PlanOptions){.last_stage = STAGE_SELECT, .search = {.gap = 1e-4}};
}

/* Rule 0 is the query as written, which cannot be switched off. */
enum { FIRST_RULE = 1 };

static bool set_bit(uint32_t *bits, const char *(*name_of)(uint32_t), uint32_t first,
                    const char *name) {
    for (uint32_t i = first; name_of(i); i++) {
        if (strcmp(name_of(i), name) != 0) continue;
        *bits |= 1U << i;
        return true;
    }
    return false;
}

#define PARTITION "partition"

bool plan_options_disable(PlanOptions *options, const char *name) {
    if (strcmp(name, PARTITION) == 0) return options->undivided = true;
    return set_bit(&options->disabled_rules, rule_name, FIRST_RULE, name) ||
           set_bit(&options->search.disabled_reductions, search_reduction_name, 0, name);
}

void plan_options_list_switches(Text *text) {
    for (uint32_t i = FIRST_RULE; rule_name(i); i++)
        text_format(text, "%s%s", i == FIRST_RULE ? "" : ", ", rule_name(i));
    for (uint32_t i = 0; search_reduction_name(i); i++)
        text_format(text, ", %s", search_reduction_name(i));
    text_add(text, ", " PARTITION);
}
