#include "report/export/export.h"

#include "pipeline/planning.h"
#include "report/export/scope.h"

static void changes_free(Changes *changes) {
    for (uint32_t i = 0; i < changes->changes.count; i++)
        VECTOR_FREE(&changes->changes.items[i].readings);
    VECTOR_FREE(&changes->changes);
    VECTOR_FREE(&changes->rewrites);
    arena_free(&changes->arena);
}

static void scopes_free(ChangesList *scopes) {
    for (uint32_t i = 0; i < scopes->count; i++) changes_free(&scopes->items[i]);
    VECTOR_FREE(scopes);
}

static double saving_of(const ChangesList *scopes) {
    double saving = 0;
    for (uint32_t i = 0; i < scopes->count; i++) saving += scopes->items[i].saving;
    return saving;
}

/* False, with nothing claimed, if another group has one of the new names. */
static bool claim_names(const Changes *changes, Map *claimed) {
    for (int claims = 0; claims <= 1; claims++)
        for (uint32_t i = 0; i < changes->changes.count; i++) {
            const Change *change = &changes->changes.items[i];
            if (!change->expression) continue;
            if (claims)
                map_intern(claimed, hash_string(change->name), 0);
            else if (map_find(claimed, hash_string(change->name)) != NO_INDEX)
                return false;
        }
    return true;
}

static ChangesList plan_apart(Setting setting, uint32_t *first_attempt) {
    setting.max_staleness_ms = 0;
    setting.first_attempt = first_attempt;
    uint32_t count = setting.rules->groups.count;
    ChangesList scopes = {ALLOCATE(Changes, count), count, count};
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (uint32_t group = 0; group < count; group++)
        scopes.items[group] = plan_scope(&setting, &group, 1);

    Map claimed = {0};
    for (uint32_t group = 0; group < count; group++)
        while (!claim_names(&scopes.items[group], &claimed)) {
            changes_free(&scopes.items[group]);
            /* Many groups of one file can have one name, and must not all try the same. */
            first_attempt[group] += first_attempt[group] ? group + 1 : 1;
            scopes.items[group] = plan_scope(&setting, &group, 1);
        }
    map_free(&claimed);
    return scopes;
}

/* A group reads only the new rules of groups before it, so those that can serve others go first. */
static ChangesList plan_together(const Setting *setting) {
    IndexVector groups = {0};
    for (int serves = 1; serves >= 0; serves--)
        for (uint32_t group = 0; group < setting->rules->groups.count; group++)
            if (group_can_serve_others(setting, group) == serves) VECTOR_PUSH(&groups, group);
    ChangesList scopes = {0};
    Changes changes = plan_scope(setting, groups.items, groups.count);
    VECTOR_PUSH(&scopes, changes);
    VECTOR_FREE(&groups);
    return scopes;
}

static int compare_savings(const void *left, const void *right) {
    const Change *a = *(const Change *const *)left, *b = *(const Change *const *)right;
    if (a->saving != b->saving) return COMPARE(b->saving, a->saving);
    if (a->place.group != b->place.group) return COMPARE(a->place.group, b->place.group);
    if (a->place.position != b->place.position)
        return COMPARE(a->place.position, b->place.position);
    return strcmp(a->name, b->name);
}

static void rank_changes(Export *export) {
    export->changes.count = 0;
    for (uint32_t i = 0; i < export->scopes.count; i++) {
        const Changes *scope = &export->scopes.items[i];
        for (uint32_t j = 0; j < scope->changes.count; j++)
            VECTOR_PUSH(&export->changes, &scope->changes.items[j]);
    }
    VECTOR_SORT(&export->changes, compare_savings);
}

static void choose_changes(Export *export, Setting setting) {
    uint32_t *first_attempt = ALLOCATE(uint32_t, setting.rules->groups.count);
    setting.first_attempt = first_attempt;
    export->scopes = plan_apart(setting, first_attempt);
    /* Together, groups get common rollups in place of their own, which is not always better. */
    bool are_together = false;
    if (setting.max_staleness_ms) {
        ChangesList together = plan_together(&setting), apart = export->scopes;
        are_together = saving_of(&together) > saving_of(&apart);
        if (are_together) export->scopes = together;
        scopes_free(are_together ? &apart : &together);
    }
    rank_changes(export);

    uint32_t found = export->changes.count;
    if (export->options.most_changes && found > export->options.most_changes) {
        /* Changes build on each other, so the rules are planned again with just the best. */
        Map permitted = {0};
        for (uint32_t i = 0; i < export->options.most_changes; i++) {
            const Change *change = export->changes.items[i];
            map_intern(&permitted, change_key(change->name, change->expression, change->place), 0);
        }
        setting.permitted = &permitted;
        scopes_free(&export->scopes);
        export->scopes =
            are_together ? plan_together(&setting) : plan_apart(setting, first_attempt);
        map_free(&permitted);
        rank_changes(export);
        export->left_out = found - export->changes.count;
    }
    free(first_attempt);
}

static void collect_edits(Export *export, const Changes *scope, Map *obstacles) {
    export->cost_before += scope->cost_before;
    export->saving += scope->saving;
    uint32_t known = obstacles->count;
    if (scope->obstacle &&
        map_intern(obstacles, hash_string(scope->obstacle->text), known) == known)
        VECTOR_PUSH(&export->obstacles, scope->obstacle);
    for (uint32_t i = 0; i < scope->changes.count; i++) {
        Change *change = &scope->changes.items[i];
        if (change->expression) VECTOR_PUSH(&export->edits[change->place.group].new_rules, change);
    }
    for (uint32_t i = 0; i < scope->rewrites.count; i++) {
        Rewrite rewrite = scope->rewrites.items[i];
        export->edits[rewrite.place.group].expressions[rewrite.place.position] = rewrite.expression;
    }
}

Export export_plan(const RuleSet *rules, Workload *workload, const PlanOptions *plan_options,
                   ExportOptions options) {
    Export export = {.rules = rules, .options = options};
    PlanOptions parse_only = *plan_options;
    parse_only.last_stage = STAGE_PARSE;
    Planning *whole = planning_begin(workload, &parse_only);
    export.open_selectors = open_selectors_find(&whole->memo, rules);
    Map taken_names = find_taken_names(&whole->memo, workload);
    Ties ties = ties_find(&whole->memo, rules);
    whole->costs = costs_estimate(
        &whole->memo,
        cost_model(plan_options->unit_costs ? COSTS_UNIT : COSTS_MEASURED, &workload->deployment));
    choose_changes(&export,
                   (Setting){rules, plan_options, &whole->costs, &ties, &taken_names,
                             &export.open_selectors, .max_staleness_ms = options.max_staleness_ms});

    export.edits = ARENA_NEW(&export.arena, GroupEdits, rules->groups.count);
    for (uint32_t i = 0; i < rules->groups.count; i++)
        export.edits[i].expressions =
            ARENA_NEW(&export.arena, const char *, rules->groups.items[i].rules.count);
    Map obstacles = {0};
    for (uint32_t i = 0; i < export.scopes.count; i++)
        collect_edits(&export, &export.scopes.items[i], &obstacles);
    map_free(&obstacles);
    map_free(&taken_names);
    ties_free(&ties);
    planning_free(whole);
    narrow_open_selectors(&export);
    return export;
}

void export_free(Export *export) {
    for (uint32_t i = 0; i < export->rules->groups.count; i++)
        VECTOR_FREE(&export->edits[i].new_rules);
    scopes_free(&export->scopes);
    VECTOR_FREE(&export->changes);
    VECTOR_FREE(&export->obstacles);
    VECTOR_FREE(&export->narrowed);
    open_selectors_free(&export->open_selectors);
    arena_free(&export->arena);
}
