/* The network of the flow relaxation: each required result sends one unit down its own copy of the
 * graph, and a way is bought to the extent of the largest flow through any of its copies.
 *
 * A way's first input stays in its lane, and the next two go to side lanes. Inputs in one place
 * tend to need the same things, as the oldest ends of a range do. Alternative ways share their side
 * lanes, so that their flows add up there. Ways that can follow each other do not, so a selection
 * passes at most once through each copy. Further inputs are left out. Copies get their arcs only
 * where flow asks for them; until then they let flow out for free. Each of these keeps the bound
 * valid. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "select/search/block.h"

typedef struct {
    uint32_t result, lane;
    uint32_t root; /* the copy of the required result that it serves */
    uint32_t first_arc, arc_count;
} Copy;

enum { MOST_HEADS = 3 };

typedef struct {
    uint32_t way, heads[MOST_HEADS]; /* 0 after the last */
} Arc;

#define EACH_HEAD(arc, head)                                                                       \
    const uint32_t *head = (arc)->heads;                                                           \
    head < (arc)->heads + MOST_HEADS &&*head;                                                      \
    head++

typedef struct {
    const Block *block;
    VECTOR(Copy) copies; /* copy 0 stands for no input, and the roots follow it */
    uint32_t root_count;
    VECTOR(Arc) arcs;
    IndexVector expanded; /* the copies that have arcs, in the order of their arcs */
    Map copy_of;          /* by lane and result */
    Map side_lanes;       /* by lane, place and height */
    uint32_t *heights;    /* per result: the most ways with side lanes that its lane can pass */
} Network;

#define EACH_ARC(network, copy, arc)                                                               \
    Arc *arc = (network)->arcs.items + (network)->copies.items[copy].first_arc,                    \
        *arc##_end = arc + (network)->copies.items[copy].arc_count;                                \
    arc < arc##_end;                                                                               \
    arc++

/* With the roots alone, and no arcs. */
Network network_begin(const Block *block);
void network_expand(Network *network, uint32_t copy);
void network_free(Network *network);

/* The expanded copies, each after those that its arcs lead to. The caller frees it. */
uint32_t *network_bottom_up(const Network *network);
