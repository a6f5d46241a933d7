/* Every family. NAME stands for the descriptor NAME_family here, and for its implementation
 * NAME_states in src/replay/states, so neither can be left out. Stored tables hold these positions,
 * so a new family goes at the end. */
#pragma once

#define FAMILIES(FAMILY)                                                                           \
    FAMILY(sum)                                                                                    \
    FAMILY(count)                                                                                  \
    FAMILY(min)                                                                                    \
    FAMILY(max)                                                                                    \
    FAMILY(variance)                                                                               \
    FAMILY(counter)                                                                                \
    FAMILY(irate)                                                                                  \
    FAMILY(kll)                                                                                    \
    FAMILY(ddsketch)                                                                               \
    FAMILY(hll)                                                                                    \
    FAMILY(kmv)                                                                                    \
    FAMILY(count_min)                                                                              \
    FAMILY(count_min_heap)                                                                         \
    FAMILY(count_sketch)                                                                           \
    FAMILY(count_sketch_heap)                                                                      \
    FAMILY(univmon)                                                                                \
    FAMILY(hydra_count_min)                                                                        \
    FAMILY(hydra_count_sketch)                                                                     \
    FAMILY(mean)                                                                                   \
    FAMILY(gauge)                                                                                  \
    FAMILY(trend)                                                                                  \
    FAMILY(sorted)
