/* Lists every way to run each group, then tries every combination of them for the queries. */
#include "tests/optimality/brute_force.h"

#include <math.h>

enum { MOST_STEPS = 3000000, STEPS_PER_EXECUTION = 30 };

static double keep_for(BruteForce *all, int64_t *kept_ms, int64_t need_ms, RetentionPrice price) {
    if (need_ms <= *kept_ms) return 0;
    double added = retention_cost(price, need_ms) - retention_cost(price, *kept_ms);
    VECTOR_PUSH(&all->trail, (Undo){kept_ms, *kept_ms, NULL});
    *kept_ms = need_ms;
    return added;
}

/* Adds a read to the plan being priced, and returns what that costs. */
static double add_read(BruteForce *all, Read read) {
    const Memo *memo = all->memo;
    Execution *execution = &all->executions.items[read.execution];
    double cost = keep_for(all, &execution->kept_ms, read.need_ms, execution->price);
    all->steps_left--;
    VECTOR_PUSH(&all->trail, (Undo){.readers = &execution->readers});
    if (execution->readers++) return cost;
    if (execution->raw_need_ms > 0) {
        SourceId source =
            memo->groups.source[memo->candidates.group[execution->candidate.index].index];
        cost += keep_for(all, &all->raw_kept_ms[source.index], execution->raw_need_ms,
                         price_of_raw_data(all->costs, source));
    }
    for (uint32_t i = 0; i < memo->candidates.input_count[execution->candidate.index]; i++)
        cost += add_read(all, execution->reads[i]);
    return cost + execution->cost;
}

static void undo_to(BruteForce *all, uint32_t length) {
    while (all->trail.count > length) {
        Undo undo = VECTOR_POP(&all->trail);
        if (undo.readers)
            --*undo.readers;
        else
            *undo.kept_ms = undo.before_ms;
    }
}

static Reads list_reads(const BruteForce *all, GroupId group, Place wanted, Alternative reader) {
    Reads reads = {0};
    for (uint32_t i = 0; i < all->slots[group.index].count; i++) {
        const Slot *slot = &all->slots[group.index].items[i];
        int64_t need_ms;
        if (!slot_serves(all, group, slot, wanted, reader, &need_ms)) continue;
        for (uint32_t j = 0; j < slot->count; j++)
            VECTOR_PUSH(&reads, (Read){slot->first + j, NO_INDEX, need_ms});
    }
    return reads;
}

static CandidateId producer_of(const BruteForce *all, Read read) {
    return all->executions.items[read.execution].candidate;
}

static void keep_admissible(BruteForce *all, InputId input, Reads *reads) {
    const Memo *memo = all->memo;
    uint32_t kept = 0;
    all->steps_left -= reads->count;
    for (uint32_t i = 0; i < reads->count; i++) {
        Read read = reads->items[i];
        OfferId offer = memo->candidates.offer[producer_of(all, read).index];
        FOR_EACH_EDGE (edge, memo, input) {
            if (memo->edges.verdict[edge.index] || !SAME_ID(memo->edges.offer[edge.index], offer))
                continue;
            read.guarantee = memo->edges.guarantee[edge.index];
            reads->items[kept++] = read;
        }
    }
    reads->count = kept;
}

/* Readouts of one sketch that claim the same of it are one execution, whatever their levels. */
static bool repeats_a_readout(const BruteForce *all, Map *claims, const Execution *readout) {
    const Memo *memo = all->memo;
    Read read = readout->reads[0];
    double failure = read.guarantee == NO_INDEX ? 0 : memo->guarantees.failure[read.guarantee];
    Hash claim = HASH_WORDS(read.execution, number_bits(failure),
                            candidate_level(memo, readout->candidate)->metric);
    uint32_t fresh = claims->count;
    return map_intern(claims, claim, fresh) != fresh;
}

static void add_execution(BruteForce *all, const Slot *slot, Execution execution, Map *claims) {
    const Memo *memo = all->memo;
    CandidateId sized = execution.candidate;
    all->steps_left -= STEPS_PER_EXECUTION;
    if (candidate_reads_sketch(memo, execution.candidate)) {
        if (repeats_a_readout(all, claims, &execution)) return;
        sized = producer_of(all, execution.reads[0]);
    }
    SummaryId summary = memo->candidates.summary[sized.index];
    Run run = run_at(&all->contexts, &all->costs->model, slot->place, slot->alternative);
    execution.cost = cost_of_run(all->costs, execution.candidate, summary, run);
    execution.is_kept = run.kept;
    if (!run.kept && !run.at_ingestion)
        execution.run_seconds = context_of(&all->contexts, slot->place.context)->steps *
                                seconds_of_run(all->costs, execution.candidate, summary, run);
    if (run.kept && run.at_ingestion)
        execution.compaction_seconds =
            seconds_of_compaction(all->costs, execution.candidate, summary);
    if (run.kept)
        execution.price =
            price_of_keeping(all->costs, memo->candidates.group[execution.candidate.index], summary,
                             slot->period_ms, run.at_ingestion);
    if (candidate_operation(memo, execution.candidate)->kind == OPERATOR_SCAN && !run.at_ingestion)
        execution.raw_need_ms = context_of(&all->contexts, slot->place.context)->oldest_ms +
                                slot->place.window.oldest_ms;
    VECTOR_PUSH(&all->executions, execution);
    double alone = add_read(all, (Read){.execution = all->executions.count - 1});
    undo_to(all, 0);
    if (alone > all->ceiling) all->executions.count--;
}

static void add_executions(BruteForce *all, const Slot *slot, CandidateId candidate, Map *claims) {
    const Memo *memo = all->memo;
    Place below =
        place_of_inputs(&all->contexts, candidate_operation(memo, candidate), slot->place);
    Reads reads[MAX_INPUTS];
    uint32_t count = 0;
    uint64_t combinations = 1;
    FOR_EACH_INPUT (input, memo, candidate) {
        reads[count] = list_reads(all, memo->inputs.group[input.index], below, slot->alternative);
        keep_admissible(all, input, &reads[count]);
        combinations *= reads[count++].count;
    }
    for (uint64_t number = 0; number < combinations && all->steps_left > 0; number++) {
        Execution execution = {.candidate = candidate, .reads = {{.guarantee = NO_INDEX}}};
        uint64_t digits = number;
        for (uint32_t i = 0; i < count; digits /= reads[i++].count)
            execution.reads[i] = reads[i].items[digits % reads[i].count];
        add_execution(all, slot, execution, claims);
    }
    for (uint32_t i = 0; i < count; i++) VECTOR_FREE(&reads[i]);
}

static void list_executions(BruteForce *all, GroupId group) {
    for (uint32_t i = 0; i < all->slots[group.index].count; i++) {
        Slot *slot = &all->slots[group.index].items[i];
        Map claims = {0};
        slot->first = all->executions.count;
        FOR_EACH_CANDIDATE (candidate, all->memo, group)
            if (all->physical->usable[candidate.index] & ALTERNATIVE_BIT(slot->alternative))
                add_executions(all, slot, candidate, &claims);
        slot->count = all->executions.count - slot->first;
        map_free(&claims);
    }
}

static Reads list_outputs(BruteForce *all, uint32_t query) {
    const Memo *memo = all->memo;
    if (!HAS_ID(memo->roots.items[query])) return (Reads){0};
    Place place = place_of_query(&all->contexts, &memo->workload->queries.items[query]);
    Reads reads = list_reads(all, memo->roots.items[query], place, AT_QUERY);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < reads.count; i++)
        if (paths_meet_target(all, reads.items[i].execution, query) &&
            is_fast_enough(all, reads.items[i].execution, query))
            reads.items[kept++] = reads.items[i];
    reads.count = kept;
    return reads;
}

static void combine(BruteForce *all, const Reads *outputs, uint32_t left, double cost,
                    double *least) {
    if (cost > all->ceiling || cost >= *least) return;
    if (!left) {
        *least = cost;
        return;
    }
    uint32_t length = all->trail.count;
    for (uint32_t i = 0; i < outputs->count && all->steps_left > 0; i++) {
        combine(all, outputs + 1, left - 1, cost + add_read(all, outputs->items[i]), least);
        undo_to(all, length);
    }
}

BruteForceOutcome brute_force(const Planning *planning, double ceiling) {
    const Memo *memo = &planning->memo;
    BruteForce all = {.memo = memo,
                      .physical = &planning->physical,
                      .costs = &planning->costs,
                      .slots = ALLOCATE(Slots, memo->groups.count),
                      .raw_kept_ms = ALLOCATE(int64_t, memo->sources.count),
                      .ceiling = ceiling,
                      .steps_left = MOST_STEPS};
    contexts_init(&all.contexts, planning->costs.model.horizon_seconds);
    list_slots(&all);
    for (uint32_t i = 0; i < memo->order.count; i++) list_executions(&all, memo->order.items[i]);

    BruteForceOutcome outcome = {.cost = INFINITY};
    Reads *outputs = ALLOCATE(Reads, memo->roots.count);
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        Reads reads = list_outputs(&all, query);
        if (reads.count)
            outputs[outcome.feasible_queries++] = reads;
        else
            VECTOR_FREE(&reads);
    }
    combine(&all, outputs, outcome.feasible_queries, 0, &outcome.cost);
    outcome.finished = all.steps_left > 0;

    for (uint32_t i = 0; i < outcome.feasible_queries; i++) VECTOR_FREE(&outputs[i]);
    for (uint32_t i = 0; i < memo->groups.count; i++) VECTOR_FREE(&all.slots[i]);
    free(outputs);
    free(all.slots);
    free(all.raw_kept_ms);
    VECTOR_FREE(&all.executions);
    VECTOR_FREE(&all.trail);
    contexts_free(&all.contexts);
    return outcome;
}
