#include "select/search/flows.h"

#include "select/search/network.h"
#include "select/search/program.h"

enum { MOST_ARCS = 2000000 };

/* An advance should take about as long as the passes over the whole block that follow it. */
enum { FEWEST_RESTARTS = 8, MOST_RESTARTS = 32, ADVANCE_WORK_PER_WAY = 40 };

/* A root is admitted at this many times an even split of what is missing, among at least so many
 * roots. More than a tenth of the cost is missing only while the incumbent is poor. */
#define ADMITTED_SPLITS 10
#define FEWEST_SHARERS 1000
#define MOST_MISSING 0.1

/* A copy gets its arcs once this much flow leaves through it. */
#define LEAK 0.15F

/* The program has the network's arcs, a junction for each expanded copy, and a purchase for each
 * way that has arcs. */
struct Flows {
    Network network;
    Program program;
    double cost;           /* the program's unit */
    float stride;          /* of the potentials */
    IndexVector junctions; /* per copy; a sink until it is expanded */
    uint32_t *purchases;   /* per way, plus one; 0 for none */
    const Trail *trail;    /* of an ascent, from which each root starts */
    float *potentials;     /* per result, for the root being admitted; negative where it has none */
};

static uint32_t find_purchase(Flows *flows, uint32_t way) {
    PurchaseTable *purchases = &flows->program.purchases;
    if (!flows->purchases[way]) {
        uint32_t added = purchase_table_append(purchases);
        purchases->cost[added] = (float)fmin(flows->network.block->cost[way] / flows->cost, 2);
        flows->purchases[way] = added + 1;
    }
    return flows->purchases[way] - 1;
}

static void add_sinks(Flows *flows) {
    for (uint32_t added = flows->junctions.count; added < flows->network.copies.count; added++)
        VECTOR_PUSH(&flows->junctions, added % SINK_COUNT);
}

/* Call connect_heads afterwards. */
static void expand(Flows *flows, uint32_t copy, double potential) {
    Network *network = &flows->network;
    Program *program = &flows->program;
    network_expand(network, copy);
    add_sinks(flows);
    uint32_t junction = flows->junctions.items[copy] = junction_table_append(&program->junctions);
    program->junctions.supply[junction] = (float)(copy <= network->root_count);
    program->junctions.potential[junction] = (float)(potential / flows->cost);
    for (EACH_ARC(network, copy, arc)) {
        uint32_t at = link_table_append(&program->arcs), purchase = find_purchase(flows, arc->way);
        program->arcs.tail[at] = junction;
        program->arcs.purchase[at] = purchase;
        program->arcs.cost[at] = program->purchases.cost[purchase];
    }
}

static void connect_heads(Flows *flows) {
    LinkTable arcs = flows->program.arcs;
    flows->program.forks.count = 0;
    for (uint32_t i = 0; i < arcs.count; i++) {
        const uint32_t *heads = flows->network.arcs.items[i].heads;
        arcs.head[i] = heads[0] ? flows->junctions.items[heads[0]] : i % SINK_COUNT;
        for (size_t place = 1; place < MOST_HEADS && heads[place]; place++)
            if (flows->junctions.items[heads[place]] >= SINK_COUNT)
                VECTOR_PUSH(&flows->program.forks, (Fork){i, flows->junctions.items[heads[place]]});
    }
}

static bool is_expanded(const Flows *flows, uint32_t copy) {
    return flows->junctions.items[copy] >= SINK_COUNT;
}

/* Sums the root's rises into `potentials`, or clears those again. */
static void follow_trail(Flows *flows, uint32_t required, bool clears) {
    const Trail *trail = flows->trail;
    for (uint32_t at = trail->last_turn[required]; at; at = trail->turns.items[at - 1].earlier) {
        Turn turn = trail->turns.items[at - 1];
        for (uint32_t i = turn.first_rise; i < turn.end_rise; i++) {
            float *potential = &flows->potentials[trail->rises.items[i].result];
            *potential = clears ? -1 : MAX(*potential, 0) + trail->rises.items[i].rise;
        }
    }
}

/* Expands the copies that the ascent visited for this root, and takes its potentials. */
static void admit(Flows *flows, uint32_t root) {
    Network *network = &flows->network;
    uint32_t required = network->copies.items[root].result, first_new = network->copies.count;
    follow_trail(flows, required, false);
    expand(flows, root, MAX(flows->potentials[required], 0));
    for (uint32_t copy = first_new; copy < network->copies.count; copy++) {
        float potential = flows->potentials[network->copies.items[copy].result];
        if (potential >= 0 && network->arcs.count < MOST_ARCS) expand(flows, copy, potential);
    }
    follow_trail(flows, required, true);
}

/* Sends the flow of each root whose arcs start at `first_arc` or later along the choice. Only the
 * first roots buy their ways, since later ones would upset the amounts. */
static void start_from_choice(Flows *flows, const uint32_t *choice, uint32_t first_arc) {
    const Network *network = &flows->network;
    Program *program = &flows->program;
    connect_heads(flows);
    LinkTable arcs = program->arcs;
    const float *potential = program->junctions.potential;
    bool *is_fed = ALLOCATE(bool, network->copies.count);
    uint32_t *order = network_bottom_up(network);
    for (uint32_t i = network->expanded.count; i-- > 0;) {
        uint32_t copy = order[i];
        if (network->copies.items[copy].first_arc < first_arc) continue;
        uint32_t chosen = choice[network->copies.items[copy].result];
        for (EACH_ARC(network, copy, arc)) {
            ptrdiff_t at = arc - network->arcs.items;
            float drop = potential[arcs.tail[at]];
            for (EACH_HEAD(arc, head)) drop -= potential[flows->junctions.items[*head]];
            arcs.share[at] = clamp(drop, arcs.cost[at]);
            if (arc->way != chosen || (copy > network->root_count && !is_fed[copy])) continue;
            arcs.flow[at] = 1;
            if (!first_arc) program->purchases.amount[arcs.purchase[at]] = 1;
            for (EACH_HEAD(arc, head)) is_fed[*head] = true;
        }
    }
    free(order);
    free(is_fed);
}

void flows_admit(Flows *flows, const uint32_t *choice, const double *needs, double missing) {
    const Network *network = &flows->network;
    uint32_t first_arc = network->arcs.count;
    double least = ADMITTED_SPLITS * fmin(missing, MOST_MISSING * flows->cost) /
                   MAX(network->root_count, FEWEST_SHARERS);
    for (uint32_t root = 1; root <= network->root_count; root++)
        if (!is_expanded(flows, root) && needs[network->copies.items[root].result] > least)
            admit(flows, root);
    if (network->arcs.count > first_arc) start_from_choice(flows, choice, first_arc);
}

Flows *flows_begin(const Block *block, double cost, Dual ascent, const Trail *trail, Arena *arena) {
    Flows *flows = ARENA_NEW(arena, Flows, 1);
    flows->network = network_begin(block);
    flows->cost = cost;
    flows->purchases = ARENA_NEW(arena, uint32_t, block->way_count);
    for (int sink = 0; sink < SINK_COUNT; sink++) junction_table_append(&flows->program.junctions);
    add_sinks(flows);

    flows->trail = trail;
    flows->potentials = ARENA_RAW(arena, float, block->result_count);
    for (uint32_t result = 0; result < block->result_count; result++)
        flows->potentials[result] = -1;
    /* The wider the gap, the further the potentials have to go. */
    flows->stride = (float)fmin(0.25 + 5 * fmax(1 - ascent.bound / cost, 0), 2);
    flows_admit(flows, block->choice, ascent.gains, cost - ascent.bound);
    return flows;
}

void flows_free(Flows *flows) {
    network_free(&flows->network);
    program_free(&flows->program);
    VECTOR_FREE(&flows->junctions);
}

/* Roots differ in cost by orders of magnitude. Steps follow the square root of that, which measured
 * better than both equal and proportional steps. */
static void set_scales(Flows *flows) {
    const Network *network = &flows->network;
    JunctionTable junctions = flows->program.junctions;
    float count = (float)network->root_count;
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t copy = network->expanded.items[i], at = SINK_COUNT + i;
        uint32_t root = flows->junctions.items[network->copies.items[copy].root];
        junctions.scale[at] =
            root == at ? flows->stride * sqrtf(junctions.potential[at] * count + 0.1F) / count
                       : junctions.scale[root];
    }
}

/* Flow may end at a result that another copy carries in full: that copy pays for what is below. */
static void expand_leaks(Flows *flows) {
    Network *network = &flows->network;
    LinkTable arcs = flows->program.arcs;
    uint32_t copy_count = network->copies.count;
    float *carried = ALLOCATE(float, network->block->result_count);
    float *inflow = ALLOCATE(float, copy_count);
    float *outflow = ALLOCATE(float, flows->program.junctions.count);
    for (uint32_t i = 0; i < arcs.count; i++) {
        outflow[arcs.tail[i]] += arcs.flow[i];
        for (EACH_HEAD(&network->arcs.items[i], head)) inflow[*head] += arcs.flow[i];
    }
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t result = network->copies.items[network->expanded.items[i]].result;
        carried[result] = MAX(carried[result], outflow[SINK_COUNT + i]);
    }
    for (uint32_t copy = 1; copy < copy_count; copy++)
        if (inflow[copy] > LEAK && !is_expanded(flows, copy) &&
            carried[network->copies.items[copy].result] < 1 - LEAK &&
            network->arcs.count < MOST_ARCS)
            expand(flows, copy, 0);
    connect_heads(flows);
    free(carried);
    free(inflow);
    free(outflow);
}

void flows_advance(Flows *flows, Work *work) {
    if (!flows->network.arcs.count) return;
    uint64_t due = work->done + ADVANCE_WORK_PER_WAY * (uint64_t)flows->network.block->way_count;
    for (int i = 0; i < MOST_RESTARTS && !work_is_spent(work); i++) {
        if (i >= FEWEST_RESTARTS && work->done >= due) break;
        set_scales(flows);
        program_iterate(&flows->program);
        expand_leaks(flows);
        work->done += (uint64_t)STEPS_PER_RESTART * flows->network.arcs.count;
    }
}

static double distance_below(const Arc *arc, const double *distance) {
    double sum = 0;
    for (EACH_HEAD(arc, head)) sum += distance[*head];
    return sum;
}

/* Each way's whole cost is split in proportion to the shares. A root then pays for its cheapest
 * route, and what it does not need of its shares is handed back. */
Dual flows_dual(const Flows *flows, Arena *arena) {
    const Network *network = &flows->network;
    const Block *block = network->block;
    const float *shares = flows->program.arcs.share;
    const double least_share = 1e-30; /* splits a way that has no shares evenly */
    Dual dual = dual_begin(block, arena);
    double *load = ALLOCATE(double, block->way_count);
    double *distance = ALLOCATE(double, network->copies.count);
    for (uint32_t i = 0; i < network->arcs.count; i++)
        load[network->arcs.items[i].way] += shares[i] + least_share;
    uint32_t *order = network_bottom_up(network);
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        double least = INFINITY;
        for (EACH_ARC(network, order[i], arc)) {
            double share = (shares[arc - network->arcs.items] + least_share) / load[arc->way] *
                           block->cost[arc->way];
            least = fmin(least, share + distance_below(arc, distance));
        }
        distance[order[i]] = least;
        for (EACH_ARC(network, order[i], arc))
            dual_pay(&dual, block, arc->way, least - distance_below(arc, distance));
    }
    for (uint32_t root = 1; root <= network->root_count; root++) dual.bound += distance[root];
    free(order);
    free(distance);
    free(load);
    return dual;
}

void flows_usage(const Flows *flows, double *usage) {
    const Network *network = &flows->network;
    memset(usage, 0, network->block->way_count * sizeof *usage);
    for (uint32_t i = 0; i < network->arcs.count; i++) {
        const Arc *arc = &network->arcs.items[i];
        usage[arc->way] = MAX(usage[arc->way], flows->program.arcs.flow[i]);
    }
}
