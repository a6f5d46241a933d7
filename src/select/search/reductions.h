/* The parts of the search that can be switched off. None of them changes the optimum. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define REDUCTIONS(ROW)                                                                            \
    ROW(UNREACHABLE_RESULTS, "unreachable-results")                                                \
    ROW(DOMINATED_WAYS, "dominated-ways")                                                          \
    ROW(FORCED_RESULTS, "forced-results")                                                          \
    ROW(CONTRACTION, "contraction")                                                                \
    ROW(INDEPENDENT_BLOCKS, "independent-blocks")                                                  \
    ROW(DUAL_ASCENT, "dual-ascent")                                                                \
    ROW(LOCAL_SEARCH, "local-search")                                                              \
    ROW(REDUCED_COSTS, "reduced-costs")                                                            \
    ROW(FLOW_RELAXATION, "flow-relaxation")                                                        \
    ROW(BRANCHING, "branching")                                                                    \
    ROW(OVERSIZED_SKETCHES, "oversized-sketches") /* made while the graph is built */

#define REDUCTION_CONSTANT(constant, name) constant,
typedef enum { REDUCTIONS(REDUCTION_CONSTANT) REDUCTION_COUNT } Reduction;

#define ALL_REDUCTIONS ((1U << REDUCTION_COUNT) - 1)

static inline bool is_enabled(uint32_t disabled_reductions, Reduction reduction) {
    return !(disabled_reductions >> reduction & 1);
}
