#include "report/diff/diff.h"

#include "input/format.h"

#include <math.h>

static double cost_of(const ReadPlan *plan) {
    return record_says(plan, &plan->head, "status", "failed") ? NAN : plan->head.cost;
}

static double known(double cost) { return isnan(cost) ? 0 : cost; }

double change_in_cost(const WorkloadChange *change) {
    return known(change->cost[AFTER]) - known(change->cost[BEFORE]);
}

static void add_change(Diff *diff, WorkloadChange change) {
    change.id = arena_string(&diff->arena, change.id);
    for (int side = 0; side < SIDE_COUNT; side++) diff->cost[side] += known(change.cost[side]);
    diff->counts[change.kind]++;
    VECTOR_PUSH(&diff->changes, change);
}

static void add_unchanged(Diff *diff, const PlanText *plan, double old_cost) {
    diff->cost[BEFORE] += old_cost;
    diff->cost[AFTER] += plan->cost;
    diff->unchanged++;
    diff->still_failing += plan->failed;
}

static void put_first(Findings *findings, FindingKind kind, const char *words, Arena *arena) {
    Finding *items = ARENA_NEW(arena, Finding, findings->count + 1);
    items[0] = (Finding){kind, .words = words};
    for (uint32_t i = 0; i < findings->count; i++) items[i + 1] = findings->items[i];
    *findings = (Findings){items, findings->count + 1};
}

static void compare(Diff *diff, const ReadPlan *plans, const PlanText *plan) {
    WorkloadChange change = {CHANGE_CHANGED, plan->id,
                             .cost = {cost_of(&plans[BEFORE]), cost_of(&plans[AFTER])}};
    if (isnan(change.cost[BEFORE]) != plan->failed) {
        change.findings = find_failures(&plans[AFTER], &diff->arena);
        if (!plan->failed)
            put_first(&change.findings, FINDING_RECOVERED, "no longer fails", &diff->arena);
    } else {
        bool is_tolerated = diff->tolerance > 0 && fabs(change_in_cost(&change)) <=
                                                       diff->tolerance * known(change.cost[BEFORE]);
        change.findings = find_changes(plans, is_tolerated, &diff->arena);
    }
    if (!change.findings.count) {
        add_unchanged(diff, plan, known(change.cost[BEFORE]));
        return;
    }
    if (change.findings.items[0].kind == FINDING_FAILING) change.kind = CHANGE_FAILING;
    add_change(diff, change);
}

static void add_new(Diff *diff, const ReadPlan *read, const PlanText *plan, const char *damage) {
    WorkloadChange change = {plan->failed ? CHANGE_FAILING
                             : damage     ? CHANGE_CHANGED
                                          : CHANGE_ADDED,
                             plan->id,
                             {NAN, cost_of(read)},
                             find_failures(read, &diff->arena)};
    if (damage)
        put_first(&change.findings, FINDING_PLAN,
                  arena_format(&diff->arena, "its snapshot was damaged: %s", damage), &diff->arena);
    add_change(diff, change);
}

static bool add_read_plans(Diff *diff, const Source *old, const PlanText *plan, bool checks_id,
                           ReadPlan *plans, Symbols *symbols, Error *error) {
    TRY(read_plan(&plan->source, symbols, &plans[AFTER], error));
    if (!old->bytes) {
        add_new(diff, &plans[AFTER], plan, NULL);
    } else if (read_plan(old, symbols, &plans[BEFORE], error)) {
        if (checks_id && !SAME_ID(plans[BEFORE].head.id, plans[AFTER].head.id))
            return fail_at(error, old->start, "this is the plan of \"%s\", and not of \"%s\"",
                           record_id(&plans[BEFORE], &plans[BEFORE].head), plan->id);
        compare(diff, plans, plan);
    } else {
        TRY(diff->forgives_damage && (!old->length || format_starts_like_plan(old)));
        add_new(diff, &plans[AFTER], plan, error->message);
    }
    return true;
}

static bool add_pair(Diff *diff, const Source *old, const PlanText *plan, bool checks_id,
                     Error *error) {
    if (old->bytes && plan_texts_match(old, &plan->source)) {
        add_unchanged(diff, plan, plan->cost);
        return true;
    }
    Symbols symbols;
    symbols_init(&symbols);
    ReadPlan plans[SIDE_COUNT] = {0};
    bool sound = add_read_plans(diff, old, plan, checks_id, plans, &symbols, error);
    for (int side = 0; side < SIDE_COUNT; side++) read_plan_free(&plans[side]);
    symbols_free(&symbols);
    return sound;
}

bool diff_add(Diff *diff, PlanSet *old, const PlanText *plan, Error *error) {
    Source source;
    return !diff_wants(diff, plan->id) || (plan_set_take(old, plan->id, &source, error) &&
                                           add_pair(diff, &source, plan, true, error));
}

static int largest_first(const void *left, const void *right) {
    const WorkloadChange *a = left, *b = right;
    int order = COMPARE(a->kind, b->kind);
    if (!order) order = COMPARE(fabs(change_in_cost(b)), fabs(change_in_cost(a)));
    return order ? order : strcmp(a->id, b->id);
}

bool diff_finish(Diff *diff, PlanSet *old, Error *error) {
    bool is_complete = diff->only_id && diff->changes.count + diff->unchanged;
    for (PlanText plan; !is_complete;) {
        TRY(plan_set_next(old, &plan, error));
        if (!plan.id) break;
        if (diff_wants(diff, plan.id))
            add_change(diff, (WorkloadChange){CHANGE_REMOVED, plan.id,
                                              .cost = {plan.failed ? NAN : plan.cost, NAN}});
    }
    VECTOR_SORT(&diff->changes, largest_first);
    if (diff->changes.count + diff->unchanged) return true;
    return diff->only_id
               ? fail(error, "neither %s nor %s has a workload \"%s\"", diff->name[BEFORE],
                      diff->name[AFTER], diff->only_id)
               : fail(error, "neither %s nor %s has plans", diff->name[BEFORE], diff->name[AFTER]);
}

/* A snapshot that was passed over as no plan is damaged, if the other side has its workload. */
static bool check_removals(const Diff *diff, PlanSet *fresh, Error *error) {
    for (uint32_t i = 0; i < diff->changes.count; i++) {
        if (diff->changes.items[i].kind != CHANGE_REMOVED) continue;
        Source source;
        PlanText plan;
        TRY(plan_set_take(fresh, diff->changes.items[i].id, &source, error));
        if (source.bytes) TRY(plan_text_open(&source, &fresh->scratch, &plan, error));
    }
    return true;
}

static bool diff_sets(Diff *diff, PlanSet *old, PlanSet *fresh, Error *error) {
    /* Two files are meant as two versions of one plan, though its id follows its input's name. */
    if (old->is_one_document && fresh->is_one_document && !diff->only_id)
        return add_pair(diff, &old->file.source, &fresh->entries.items[0].plan, false, error);
    for (PlanText plan;;) {
        TRY(plan_set_next(fresh, &plan, error));
        if (!plan.id) return diff_finish(diff, old, error) && check_removals(diff, fresh, error);
        TRY(diff_add(diff, old, &plan, error));
    }
}

/* An empty folder has no plans yet. One with only other files is the wrong folder. */
static bool check_folder(const Diff *diff, const PlanSet *set, Error *error) {
    return !set->folder || !set->entries.count || set->gave_a_plan || diff->only_id ||
           fail(error, "%s is no run folder, and none of its files is a snapshot", set->folder);
}

bool diff_paths(Diff *diff, Error *error) {
    PlanSet old = {0}, fresh = {0};
    bool done = plan_set_open(&old, diff->name[BEFORE], error) &&
                plan_set_open(&fresh, diff->name[AFTER], error) &&
                diff_sets(diff, &old, &fresh, error) && check_folder(diff, &old, error) &&
                check_folder(diff, &fresh, error);
    plan_set_close(&old);
    plan_set_close(&fresh);
    return done;
}

void diff_free(Diff *diff) {
    VECTOR_FREE(&diff->changes);
    arena_free(&diff->arena);
}
