/* The primal-dual hybrid gradient method, with diagonal steps, reflection and Halpern's anchoring,
 * on this linear program:
 *     minimise the cost of the amounts bought, where
 *     each copy sends on what it receives   (the multiplier is its potential)
 *     no flow exceeds its way's amount      (the multiplier is its share). */
#include "select/search/flows.h"

#include "select/search/network.h"

#include <math.h>

enum { RESTARTS_PER_ADVANCE = 8, STEPS_PER_RESTART = 25, MOST_ARCS = 2000000 };

/* A copy gets its arcs once this much flow leaves through it. */
#define LEAK 0.07F

typedef struct {
    float potential, inflow;
} Junction; /* per copy */

typedef struct {
    float scale, step, anchor;
} Tuning; /* per expanded copy */

typedef struct {
    float cost, amount, anchor, step, reflected;
    float load; /* the sum of its arcs' shares */
} Purchase;     /* per way */

struct Flows {
    Network network;
    VECTOR(Junction) junctions;
    VECTOR(Tuning) tunings;
    Purchase *purchases;
    IndexVector used_ways; /* those that have arcs */
};

/* Written so that it compiles to no branch: the outcome is hard to predict. */
static inline float clamp(float value, float most) {
    value = 0.5F * (value + fabsf(value));
    return MIN(value, most);
}

static void add_junctions(Flows *flows) {
    while (flows->junctions.count < flows->network.copies.count)
        VECTOR_PUSH(&flows->junctions, (Junction){0});
}

static float potential_drop(const Junction *junctions, uint32_t copy, const Arc *arc) {
    return junctions[copy].potential - junctions[arc->heads[0]].potential -
           junctions[arc->heads[1]].potential;
}

/* Expands the copies that an ascent visits, and takes its potentials. */
static void start_from_ascent(Flows *flows, double cost, Work *work, Arena *arena) {
    Network *network = &flows->network;
    Potentials potentials = {0};
    Dual dual = dual_begin(network->block, arena);
    ascend(network->block, &dual, block_fork(network->block, arena).choice, &potentials, work,
           arena);
    for (uint32_t copy = 1; copy < network->copies.count; copy++) {
        const Copy *copies = network->copies.items;
        const double *potential =
            potentials_find(&potentials, copies[copies[copy].root].result, copies[copy].result);
        if (copy > network->root_count && (!potential || network->arcs.count > MOST_ARCS)) continue;
        network_expand(network, copy);
        add_junctions(flows);
        if (potential) flows->junctions.items[copy].potential = (float)(*potential / cost);
    }
    potentials_free(&potentials);
}

Flows *flows_begin(const Block *block, double cost, Work *work, Arena *arena) {
    Flows *flows = ARENA_NEW(arena, Flows, 1);
    Network *network = &flows->network;
    *network = network_begin(block);
    start_from_ascent(flows, cost, work, arena);
    flows->purchases = ARENA_NEW(arena, Purchase, block->way_count);
    for (uint32_t way = 0; way < block->way_count; way++)
        flows->purchases[way].cost = (float)fmin(block->cost[way] / cost, 2);

    Junction *junctions = flows->junctions.items;
    uint32_t *order = network_bottom_up(network);
    for (uint32_t i = network->expanded.count; i-- > 0;) {
        uint32_t copy = order[i], chosen = block->choice[network->copies.items[copy].result];
        bool is_fed = copy <= network->root_count || junctions[copy].inflow > 0;
        for (EACH_ARC(network, copy, arc)) {
            Purchase *purchase = &flows->purchases[arc->way];
            arc->share = clamp(potential_drop(junctions, copy, arc), purchase->cost);
            if (!is_fed || arc->way != chosen) continue;
            arc->flow = purchase->amount = 1;
            junctions[arc->heads[0]].inflow = junctions[arc->heads[1]].inflow = 1;
        }
    }
    free(order);
    return flows;
}

void flows_free(Flows *flows) {
    network_free(&flows->network);
    VECTOR_FREE(&flows->junctions);
    VECTOR_FREE(&flows->tunings);
    VECTOR_FREE(&flows->used_ways);
}

/* Roots differ in cost by orders of magnitude. Steps follow the square root of that, which measured
 * better than both equal and proportional steps. */
static float root_scale(const Flows *flows, uint32_t root) {
    float count = (float)flows->network.root_count;
    return 0.8F * sqrtf(flows->junctions.items[root].potential * count + 0.1F) / count;
}

/* Sets the anchors, and the steps by Pock and Chambolle's rule: one over a row's or column's sum.
 */
static void restart(Flows *flows) {
    const Network *network = &flows->network;
    Junction *junctions = flows->junctions.items;
    for (uint32_t i = 0; i < flows->used_ways.count; i++) {
        Purchase *purchase = &flows->purchases[flows->used_ways.items[i]];
        purchase->step = purchase->load = 0;
    }
    flows->used_ways.count = flows->tunings.count = 0;
    /* For now `inflow` counts the arcs that lead to a copy. */
    for (uint32_t copy = 0; copy < network->copies.count; copy++) junctions[copy].inflow = 0;
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t copy = network->expanded.items[i];
        float scale = root_scale(flows, network->copies.items[copy].root);
        VECTOR_PUSH(&flows->tunings, (Tuning){.scale = scale, .anchor = junctions[copy].potential});
        for (EACH_ARC(network, copy, arc)) {
            Purchase *purchase = &flows->purchases[arc->way];
            if (purchase->step == 0) VECTOR_PUSH(&flows->used_ways, arc->way);
            arc->flow_anchor = arc->flow;
            arc->share_anchor = arc->share;
            purchase->step += scale;
            purchase->load += arc->share;
            junctions[arc->heads[0]].inflow++;
            junctions[arc->heads[1]].inflow++;
        }
    }
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t copy = network->expanded.items[i];
        float degree = junctions[copy].inflow + (float)network->copies.items[copy].arc_count;
        flows->tunings.items[i].step = flows->tunings.items[i].scale / degree;
    }
    for (uint32_t copy = 0; copy < network->copies.count; copy++) junctions[copy].inflow = 0;
    for (uint32_t i = 0; i < flows->used_ways.count; i++) {
        Purchase *purchase = &flows->purchases[flows->used_ways.items[i]];
        purchase->step = 1 / purchase->step;
        purchase->anchor = purchase->amount;
    }
}

/* The weights of a value's next, present and anchored states. */
typedef struct {
    float next, present, anchor;
} Blend;

static inline float blend(Blend weights, float next, float present, float anchor) {
    return weights.next * next + weights.present * present + weights.anchor * anchor;
}

static void step_arcs(Flows *flows, uint32_t copy, float scale, Blend weights) {
    Junction *junctions = flows->junctions.items;
    float flow_step = 1 / (3 * scale), share_step = scale / 2, outflow = 0;
    for (EACH_ARC(&flows->network, copy, arc)) {
        Purchase *purchase = &flows->purchases[arc->way];
        float gain = potential_drop(junctions, copy, arc) - arc->share;
        float flow = clamp(arc->flow + flow_step * gain, 1), reflected = 2 * flow - arc->flow;
        float excess = reflected - purchase->reflected;
        float share = clamp(arc->share + share_step * excess, purchase->cost);
        arc->flow = blend(weights, flow, arc->flow, arc->flow_anchor);
        arc->share = blend(weights, share, arc->share, arc->share_anchor);
        purchase->load += arc->share;
        outflow += reflected;
        junctions[arc->heads[0]].inflow += reflected;
        if (arc->heads[1]) junctions[arc->heads[1]].inflow += reflected;
    }
    junctions[copy].inflow -= outflow;
}

/* A copy without arcs keeps adding up its inflow until the restart. */
static void step(Flows *flows, Blend weights) {
    const Network *network = &flows->network;
    for (uint32_t i = 0; i < flows->used_ways.count; i++) {
        Purchase *purchase = &flows->purchases[flows->used_ways.items[i]];
        float gain = purchase->load - purchase->cost;
        float amount = clamp(purchase->amount + purchase->step * gain, 1);
        purchase->reflected = 2 * amount - purchase->amount;
        purchase->amount = blend(weights, amount, purchase->amount, purchase->anchor);
        purchase->load = 0;
    }
    for (uint32_t i = 0; i < network->expanded.count; i++)
        step_arcs(flows, network->expanded.items[i], flows->tunings.items[i].scale, weights);
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t copy = network->expanded.items[i];
        Junction *junction = &flows->junctions.items[copy];
        Tuning tuning = flows->tunings.items[i];
        float surplus = junction->inflow + (float)(copy <= network->root_count);
        float potential = clamp(junction->potential + tuning.step * surplus, INFINITY);
        *junction = (Junction){blend(weights, potential, junction->potential, tuning.anchor), 0};
    }
}

/* Flow may end at a result that another copy carries in full: that copy pays for what is below. */
static void expand_leaks(Flows *flows) {
    Network *network = &flows->network;
    float *carried = ALLOCATE(float, network->block->result_count);
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        uint32_t copy = network->expanded.items[i], result = network->copies.items[copy].result;
        float outflow = 0;
        for (EACH_ARC(network, copy, arc)) outflow += arc->flow;
        carried[result] = MAX(carried[result], outflow);
    }
    for (uint32_t copy = 1; copy < flows->junctions.count; copy++)
        if (flows->junctions.items[copy].inflow > LEAK * STEPS_PER_RESTART &&
            carried[network->copies.items[copy].result] < 1 - LEAK &&
            network->arcs.count < MOST_ARCS)
            network_expand(network, copy);
    add_junctions(flows);
    free(carried);
}

void flows_advance(Flows *flows, Work *work) {
    for (int i = 0; i < RESTARTS_PER_ADVANCE && !work_is_spent(work); i++) {
        restart(flows);
        for (int count = 2; count <= STEPS_PER_RESTART; count++) {
            float anchor = 1 / (float)count;
            step(flows, (Blend){2 * (1 - anchor), anchor - 1, anchor});
        }
        /* A plain step ends within the limits on flows and shares. */
        step(flows, (Blend){.next = 1});
        expand_leaks(flows);
        work->done += (uint64_t)STEPS_PER_RESTART * flows->network.arcs.count;
    }
}

/* Each way's whole cost is split in proportion to the shares. A root then pays for its cheapest
 * route, and what it does not need of its shares is handed back. */
Dual flows_dual(const Flows *flows, Arena *arena) {
    const Network *network = &flows->network;
    const Block *block = network->block;
    const double least_share = 1e-30; /* splits a way that has no shares evenly */
    Dual dual = dual_begin(block, arena);
    double *load = ALLOCATE(double, block->way_count);
    double *distance = ALLOCATE(double, network->copies.count);
    for (uint32_t i = 0; i < network->arcs.count; i++)
        load[network->arcs.items[i].way] += network->arcs.items[i].share + least_share;
    uint32_t *order = network_bottom_up(network);
    for (uint32_t i = 0; i < network->expanded.count; i++) {
        double least = INFINITY;
        for (EACH_ARC(network, order[i], arc)) {
            double share = (arc->share + least_share) / load[arc->way] * block->cost[arc->way];
            least = fmin(least, share + distance[arc->heads[0]] + distance[arc->heads[1]]);
        }
        distance[order[i]] = least;
        for (EACH_ARC(network, order[i], arc))
            dual_pay(&dual, block, arc->way,
                     least - distance[arc->heads[0]] - distance[arc->heads[1]]);
    }
    for (uint32_t root = 1; root <= network->root_count; root++) dual.bound += distance[root];
    free(order);
    free(distance);
    free(load);
    return dual;
}

double *flows_usage(const Flows *flows, Arena *arena) {
    const Network *network = &flows->network;
    double *usage = ARENA_NEW(arena, double, network->block->way_count);
    for (uint32_t i = 0; i < network->arcs.count; i++) {
        const Arc *arc = &network->arcs.items[i];
        usage[arc->way] = MAX(usage[arc->way], arc->flow);
    }
    return usage;
}
