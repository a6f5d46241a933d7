#include "select/search/program.h"

/* Arcs are gathered, stepped and scattered in batches that stay in the first cache. */
enum { BATCH = 256 };

/* The weights of a value's next, present and anchored states. */
typedef struct {
    float next, present, anchor;
} Blend;

static inline float blend(Blend weights, float next, float present, float anchor) {
    return weights.next * next + weights.present * present + weights.anchor * anchor;
}

/* Sets the anchors, and the steps by Pock and Chambolle's rule: one over a row's or column's sum.
 */
static void restart(Program *program) {
    JunctionTable junctions = program->junctions;
    PurchaseTable purchases = program->purchases;
    LinkTable arcs = program->arcs;
    memset(junctions.step, 0, junctions.count * sizeof(float));
    memset(purchases.step, 0, purchases.count * sizeof(float));
    memset(purchases.load, 0, purchases.count * sizeof(float));
    memcpy(arcs.flow_anchor, arcs.flow, arcs.count * sizeof(float));
    memcpy(arcs.share_anchor, arcs.share, arcs.count * sizeof(float));
    for (uint32_t i = 0; i < arcs.count; i++) {
        arcs.scale[i] = junctions.scale[arcs.tail[i]];
        purchases.step[arcs.purchase[i]] += arcs.scale[i];
        purchases.load[arcs.purchase[i]] += arcs.share[i];
        junctions.step[arcs.tail[i]]++;
        junctions.step[arcs.head[i]]++;
    }
    for (uint32_t i = 0; i < program->forks.count; i++)
        junctions.step[program->forks.items[i].head]++;
    for (uint32_t i = SINK_COUNT; i < junctions.count; i++) {
        junctions.step[i] = junctions.scale[i] / junctions.step[i];
        junctions.anchor[i] = junctions.potential[i];
        junctions.surplus[i] = junctions.supply[i];
    }
    for (uint32_t i = 0; i < purchases.count; i++) {
        purchases.step[i] = 1 / purchases.step[i];
        purchases.anchor[i] = purchases.amount[i];
    }
}

static inline void step_purchases(PurchaseTable table, Blend weights) {
#pragma omp simd
    for (size_t i = 0; i < table.count; i++) {
        float old = table.amount[i];
        float amount = clamp(old + table.step[i] * (table.load[i] - table.cost[i]), 1);
        table.reflected[i] = 2 * amount - old;
        table.amount[i] = blend(weights, amount, old, table.anchor[i]);
        table.load[i] = 0;
    }
}

/* Returns the next batch's first fork. */
static inline size_t step_arcs(const Program *program, size_t first, size_t first_fork,
                               Blend weights) {
    LinkTable arcs = program->arcs;
    const float *potential = program->junctions.potential, *amounts = program->purchases.reflected;
    float *surplus = program->junctions.surplus, *load = program->purchases.load;
    size_t count = MIN(BATCH, arcs.count - first);
    float drop[BATCH], bought[BATCH], sent[BATCH];
    for (size_t i = 0, at = first; i < count; i++, at++) {
        drop[i] = potential[arcs.tail[at]] - potential[arcs.head[at]];
        bought[i] = amounts[arcs.purchase[at]];
    }
    const Fork *forks = program->forks.items;
    size_t end_fork = first_fork;
    for (; end_fork < program->forks.count && forks[end_fork].arc < first + count; end_fork++)
        drop[forks[end_fork].arc - first] -= potential[forks[end_fork].head];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        size_t at = first + i;
        float old_flow = arcs.flow[at], old_share = arcs.share[at], scale = arcs.scale[at];
        float flow = clamp(old_flow + (drop[i] - old_share) / (3 * scale), 1);
        sent[i] = 2 * flow - old_flow;
        float share = clamp(old_share + scale / 2 * (sent[i] - bought[i]), arcs.cost[at]);
        arcs.flow[at] = blend(weights, flow, old_flow, arcs.flow_anchor[at]);
        arcs.share[at] = blend(weights, share, old_share, arcs.share_anchor[at]);
    }
    /* Most arcs carry nothing. */
    uint32_t carriers[BATCH], carrier_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        load[arcs.purchase[first + i]] += arcs.share[first + i];
        carriers[carrier_count] = i;
        carrier_count += fabsf(sent[i]) > 0;
    }
    for (const uint32_t *i = carriers; i < carriers + carrier_count; i++) {
        surplus[arcs.head[first + *i]] += sent[*i];
        surplus[arcs.tail[first + *i]] -= sent[*i];
    }
    for (size_t i = first_fork; i < end_fork; i++)
        surplus[forks[i].head] += sent[forks[i].arc - first];
    return end_fork;
}

static inline void step_junctions(JunctionTable table, Blend weights) {
#pragma omp simd
    for (size_t i = SINK_COUNT; i < table.count; i++) {
        float old = table.potential[i], next = old + table.step[i] * table.surplus[i];
        table.potential[i] = blend(weights, 0.5F * (next + fabsf(next)), old, table.anchor[i]);
        table.surplus[i] = table.supply[i];
    }
}

static void step(const Program *program, Blend weights) {
    step_purchases(program->purchases, weights);
    for (size_t first = 0, fork = 0; first < program->arcs.count; first += BATCH)
        fork = step_arcs(program, first, fork, weights);
    step_junctions(program->junctions, weights);
}

static void iterate(Program *program) {
    restart(program);
    for (int count = 2; count <= STEPS_PER_RESTART; count++) {
        float anchor = 1 / (float)count;
        step(program, (Blend){2 * (1 - anchor), anchor - 1, anchor});
    }
    /* A plain step ends within the limits on flows and shares. */
    step(program, (Blend){.next = 1});
}

/* Wider vectors save a sixth of the time, and change no bit. glibc has already asked the processor,
 * which target_clones would do again at every start, and that is slow in a virtual machine. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
#include <sys/platform/x86.h>

__attribute__((target("avx2"), flatten)) static void iterate_widely(Program *program) {
    iterate(program);
}

void program_iterate(Program *program) {
    (CPU_FEATURE_ACTIVE(AVX2) ? iterate_widely : iterate)(program);
}
#else
void program_iterate(Program *program) { iterate(program); }
#endif

void program_free(Program *program) {
    junction_table_free(&program->junctions);
    purchase_table_free(&program->purchases);
    link_table_free(&program->arcs);
    VECTOR_FREE(&program->forks);
}
