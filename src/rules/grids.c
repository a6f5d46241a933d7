#include "rules/grids.h"

typedef struct {
    GroupId group;
    int64_t width_ms;
} Visit;

typedef VECTOR(Visit) Visits;

static bool record(Memo *memo, Visit visit) {
    GridTable *grids = &memo->grids;
    uint32_t *first = &memo->groups.first_grid[visit.group.index];
    /* Most groups have one grid, and only the others are worth an entry in the map. */
    if (*first != NO_INDEX) {
        if (grids->width_ms[*first] == visit.width_ms) return false;
        Hash newest = {visit.group.index, (uint64_t)grids->width_ms[*first]};
        map_intern(&memo->grid_by_group, newest, *first);
        Hash key = {visit.group.index, (uint64_t)visit.width_ms};
        if (map_find(&memo->grid_by_group, key) != NO_INDEX) return false;
    }
    uint32_t row = grid_table_append(grids);
    grids->width_ms[row] = visit.width_ms;
    grids->next[row] = *first;
    *first = row;
    return true;
}

static void reach(Memo *memo, Visits *pending, GroupId group, int64_t width_ms) {
    /* What does not change with the evaluation time lies on no grid. */
    bool varies = memo->groups.traits[group.index] & TRAIT_VARIES;
    Visit visit = {group, varies ? width_ms : 0};
    if (record(memo, visit)) VECTOR_PUSH(pending, visit);
}

static void walk(Memo *memo, Visits *pending) {
    while (pending->count) {
        Visit visit = VECTOR_POP(pending);
        FOR_EACH_CANDIDATE (candidate, memo, visit.group) {
            if (!candidate_is_alive(memo, candidate)) continue;
            /* A subquery's steps are aligned to the epoch, whatever its reader's phase. */
            const Operation *operation = candidate_operation(memo, candidate);
            int64_t width =
                operator_has_steps(operation->kind) ? operation->step_ms : visit.width_ms;
            FOR_EACH_INPUT (input, memo, candidate)
                reach(memo, pending, memo->inputs.group[input.index], width);
        }
    }
    VECTOR_FREE(pending);
}

void find_grids(Memo *memo) {
    Visits pending = {0};
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]))
            reach(memo, &pending, memo->roots.items[query],
                  schedule_grid_ms(&memo->workload->queries.items[query].schedule));
    walk(memo, &pending);
}

void pass_grids_on(Memo *memo, GroupId reader, GroupId input) {
    Visits pending = {0};
    for (uint32_t grid = memo->groups.first_grid[reader.index]; grid != NO_INDEX;
         grid = memo->grids.next[grid])
        reach(memo, &pending, input, memo->grids.width_ms[grid]);
    walk(memo, &pending);
}
