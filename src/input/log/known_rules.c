#include "input/log/known_rules.h"

#include "frontend/promql/promql.h"

#include <ctype.h>

static Hash hash_expression(KnownRules *rules, const char *text) {
    Text normal = {0};
    PromqlError ignored;
    Node *tree = promql_lower(&rules->ir, &rules->scratch, text, (PromqlRequest){0}, &ignored);
    if (tree) promql_print(&rules->ir, tree, &normal);
    /* A rule that cannot be planned should still be reported only once. */
    for (; !tree && *text; text++)
        if (!isspace((unsigned char)*text)) text_add_char(&normal, *text);
    Hash hash = hash_string(text_string(&normal));
    text_free(&normal);
    arena_reset(&rules->scratch);
    return hash;
}

static bool may_be_a_rule(const Query *query) {
    return query->text && query->name && query->group_name;
}

void known_rules_init(KnownRules *rules, const Workload *workload) {
    *rules = (KnownRules){.workload = workload,
                          .next_alike = ALLOCATE(uint32_t, workload->queries.count)};
    ir_init(&rules->ir);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (!may_be_a_rule(query)) continue;
        uint32_t first =
            map_intern(&rules->first_by_expression, hash_expression(rules, query->text), i);
        rules->next_alike[i] = first == i ? NO_INDEX : rules->next_alike[first];
        if (first != i) rules->next_alike[first] = i;
    }
}

const Query *known_rules_find(KnownRules *rules, const char *text, const char *group_name) {
    if (!rules->first_by_expression.count) return NULL;
    for (uint32_t i = map_find(&rules->first_by_expression, hash_expression(rules, text));
         i != NO_INDEX; i = rules->next_alike[i]) {
        const Query *rule = &rules->workload->queries.items[i];
        if (strcmp(rule->group_name, group_name) == 0) return rule;
    }
    return NULL;
}

void known_rules_free(KnownRules *rules) {
    ir_free(&rules->ir);
    arena_free(&rules->scratch);
    map_free(&rules->first_by_expression);
    free(rules->next_alike);
}
