#include "store/legend.h"

#include "physical/physical.h"
#include "rules/dead_candidates.h"
#include "rules/rules.h"
#include "select/search/search.h"

static const char *operator_at(uint32_t i) {
    return i < OPERATOR_KIND_COUNT ? operator_name(i) : NULL;
}

/* As the enumeration spells them, since several are written alike in queries, or not at all. */
static const char *function_at(uint32_t i) {
#define SPELL(name, text, sign) #name,
    static const char *const names[] = {FUNCTIONS(SPELL) NULL};
    return names[i];
}

static const char *family_at(uint32_t i) {
    return i == 0 ? "none" : family_of(i) ? family_of(i)->name : NULL;
}

static const char *verdict_at(uint32_t i) {
    return i <= VERDICT_NO_CONSUMER ? verdict_name(i) : NULL;
}

static const char *prune_reason_at(uint32_t i) {
    return i <= PRUNED_EXCLUDED ? prune_reason_name(i) : NULL;
}

static const struct {
    const char *attribute;
    const char *(*name_at)(uint32_t number); /* NULL past the last */
} enumerations[] = {{"operators", operator_at},
                    {"functions", function_at},
                    {"families", family_at},
                    {"rules", rule_name},
                    {"reductions", search_reduction_name},
                    {"verdicts", verdict_at},
                    {"prune_reasons", prune_reason_at}};

void legend_add(Hdf5Writer *writer) {
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(enumerations); i++) {
        text_clear(&names);
        for (uint32_t number = 0; enumerations[i].name_at(number); number++)
            text_format(&names, "%s%s", number ? "\n" : "", enumerations[i].name_at(number));
        hdf5_add_text_attribute(writer, enumerations[i].attribute, text_string(&names));
    }
    text_free(&names);
}
