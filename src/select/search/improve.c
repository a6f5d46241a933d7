/* Prices only suggest moves, and may be out of date. Each move is then made on reference counts,
 * which give its true effect, and taken back unless it gains. */
#include "select/search/improve.h"

#include "base/vector.h"
#include "select/search/heap.h"

#include <math.h>

/* In a large block, later sweeps gain less than the flows would in the same time. */
enum { MOST_SWEEPS = 12, LARGE_BLOCK_SWEEPS = 2, LARGE_BLOCK_WAYS = 12000 };

typedef struct {
    double price; /* to add it to the selection; if selected, what its removal would save */
    double share; /* if selected: its cost, with each input's split evenly among the readers */
    double offer; /* during a move, the price of `offered_way` */
    uint32_t offered_way;
    uint32_t references;
    uint32_t move; /* the last that queued it */
} Node;

typedef struct {
    uint32_t result, way;
    double price;
} Change;

typedef struct {
    const Block *block;
    uint32_t *choice;
    Node *nodes;
    uint32_t *stack;
    Work *work;
    uint64_t refresh_due; /* in work done */
    bool stale;

    uint32_t move;
    Heap queue; /* results that the move affects, lowest first */
    uint32_t *movers, mover_count;
    VECTOR(Change) journal;
    double loss, turnover;
} Improver;

/* Adds 1 or -1 to the references of the way's inputs. Returns the cost that comes or goes. */
static double count_references(Improver *improver, uint32_t way, int step) {
    const Block *block = improver->block;
    double cost = 0;
    uint32_t count = 0;
    for (improver->stack[count++] = way; count > 0; improver->work->done += 2) {
        way = improver->stack[--count];
        cost += block->cost[way];
        for (EACH_INPUT(block, way, input))
            if ((improver->nodes[*input].references += (uint32_t)step) == (step > 0))
                improver->stack[count++] = improver->choice[*input];
    }
    return cost;
}

static void set_way(Improver *improver, uint32_t result, uint32_t way) {
    if (improver->nodes[result].references && way != improver->choice[result]) {
        double added = count_references(improver, way, 1);
        double removed = count_references(improver, improver->choice[result], -1);
        improver->loss += added - removed;
        improver->turnover += added + removed;
    }
    improver->choice[result] = way;
}

static void change(Improver *improver, uint32_t result, uint32_t way, double price) {
    Node *node = &improver->nodes[result];
    VECTOR_PUSH(&improver->journal, (Change){result, improver->choice[result], node->price});
    node->price = price;
    set_way(improver, result, way);
}

static void undo_to(Improver *improver, uint32_t length) {
    while (improver->journal.count > length) {
        Change undone = VECTOR_POP(&improver->journal);
        improver->nodes[undone.result].price = undone.price;
        set_way(improver, undone.result, undone.way);
    }
}

/* An infinite price marks a result that is being closed. */
static inline double way_price(const Improver *improver, uint32_t way) {
    double price = improver->block->cost[way];
    for (EACH_INPUT(improver->block, way, input)) {
        const Node *node = &improver->nodes[*input];
        if (!node->references || node->price == INFINITY) price += node->price;
    }
    return price;
}

static void find_offer(Improver *improver, uint32_t result) {
    const Block *block = improver->block;
    uint32_t best = block->first_way[result];
    double least = INFINITY;
    for (EACH_WAY(block, result, way)) {
        double price = way_price(improver, way);
        if (price < least) least = price, best = way;
    }
    improver->nodes[result].offer = least;
    improver->nodes[result].offered_way = best;
    improver->work->done += block->first_way[result + 1] - block->first_way[result];
}

static void refresh_prices(Improver *improver) {
    const Block *block = improver->block;
    for (uint32_t result = 0; result < block->result_count; result++) {
        Node *node = &improver->nodes[result];
        if (!node->references) {
            find_offer(improver, result);
            node->share = node->price = node->offer;
            improver->choice[result] = node->offered_way;
            continue;
        }
        node->share = node->price = block->cost[improver->choice[result]];
        for (EACH_INPUT(block, improver->choice[result], input)) {
            const Node *read = &improver->nodes[*input];
            if (read->references == 1) node->price += read->price;
            node->share += read->share / read->references;
        }
    }
    improver->work->done += block->result_count;
    improver->refresh_due = improver->work->done + block->way_count / 2;
    improver->stale = false;
}

static void begin_move(Improver *improver) {
    improver->move++;
    improver->journal.count = improver->mover_count = 0;
    improver->loss = improver->turnover = 0;
}

static bool end_move(Improver *improver) {
    if (improver->loss >= -1e-13 * improver->turnover) {
        undo_to(improver, 0);
        return false;
    }
    /* The move's prices were hypothetical. */
    for (uint32_t i = improver->journal.count; i-- > 0;)
        improver->nodes[improver->journal.items[i].result].price = improver->journal.items[i].price;
    return improver->stale = true;
}

/* Returns whether the result is new to the move. */
static bool enqueue(Improver *improver, uint32_t result) {
    if (improver->nodes[result].move == improver->move) return false;
    improver->nodes[result].move = improver->move;
    heap_push(&improver->queue, result, result);
    improver->work->done += 4;
    return true;
}

/* Within a move: keeps the switch only if it gains by itself. */
static void try_way(Improver *improver, uint32_t result, uint32_t way) {
    double loss = improver->loss;
    change(improver, result, way, improver->nodes[result].price);
    if (improver->loss >= loss) undo_to(improver, improver->journal.count - 1);
}

static bool reroute(Improver *improver, uint32_t result) {
    bool gained = false;
    for (EACH_WAY(improver->block, result, way)) {
        improver->work->done++;
        if (way == improver->choice[result] ||
            way_price(improver, way) >= improver->nodes[result].price)
            continue;
        begin_move(improver);
        change(improver, result, way, improver->nodes[result].price);
        gained |= end_move(improver);
    }
    return gained;
}

/* Passes a lower price up to the selected results, and returns what they might save. */
static double spread_offers(Improver *improver) {
    const Block *block = improver->block;
    double saving = 0;
    while (improver->queue.count) {
        uint32_t result = heap_pop(&improver->queue).item;
        Node *node = &improver->nodes[result];
        if (node->references) {
            improver->movers[improver->mover_count++] = result;
            saving += node->share - node->offer;
            continue;
        }
        change(improver, result, node->offered_way, node->offer);
        for (EACH_READER(block, result, way)) {
            Node *reader = &improver->nodes[block->owner[*way]];
            double price = way_price(improver, *way);
            improver->work->done += 2;
            if (price >= (reader->references ? reader->share : reader->price)) continue;
            if (!enqueue(improver, block->owner[*way]) && price >= reader->offer) continue;
            reader->offer = price;
            reader->offered_way = *way;
        }
    }
    return saving;
}

/* Readers move if the offer beats their share, not just their own cost, so that together they can
 * give up what they shared. Where that does not come off, they move back. */
static bool open_result(Improver *improver, uint32_t opened) {
    Node *node = &improver->nodes[opened];
    double price = node->price;
    begin_move(improver);
    enqueue(improver, opened);
    node->offer = 0;
    node->offered_way = improver->choice[opened];
    if (spread_offers(improver) <= price) return end_move(improver);

    uint32_t first_switch = improver->journal.count;
    for (uint32_t i = improver->mover_count; i-- > 0;) {
        const Node *mover = &improver->nodes[improver->movers[i]];
        if (mover->references)
            change(improver, improver->movers[i], mover->offered_way, mover->price);
    }
    for (uint32_t i = improver->journal.count; i-- > first_switch;)
        try_way(improver, improver->journal.items[i].result, improver->journal.items[i].way);
    return end_move(improver);
}

/* Its readers take their next best way. One that has none is closed with it. */
static bool close_result(Improver *improver, uint32_t closed) {
    const Block *block = improver->block;
    begin_move(improver);
    enqueue(improver, closed);
    while (improver->queue.count) {
        uint32_t result = heap_pop(&improver->queue).item;
        Node *node = &improver->nodes[result];
        node->offer = INFINITY;
        if (result != closed) find_offer(improver, result);
        if (node->references && node->offer < INFINITY) {
            improver->movers[improver->mover_count++] = result;
            continue;
        }
        if (block->required[result]) {
            improver->queue.count = 0;
            return end_move(improver);
        }
        change(improver, result, node->references ? improver->choice[result] : node->offered_way,
               node->offer);
        for (EACH_READER(block, result, way)) {
            improver->work->done++;
            if (improver->choice[block->owner[*way]] == *way) enqueue(improver, block->owner[*way]);
        }
    }
    for (uint32_t i = improver->mover_count; i-- > 0;) {
        const Node *mover = &improver->nodes[improver->movers[i]];
        if (!mover->references) continue;
        /* Earlier movers may have opened something better. */
        find_offer(improver, improver->movers[i]);
        change(improver, improver->movers[i], mover->offered_way, mover->price);
    }
    return end_move(improver);
}

static bool try_moves(Improver *improver, uint32_t result, bool promising) {
    const Block *block = improver->block;
    const Node *node = &improver->nodes[result];
    if (!node->references) return promising && node->price > 0 && open_result(improver, result);
    return reroute(improver, result) ||
           (!block->required[result] && node->price > 0 && close_result(improver, result));
}

void improve(const Block *block, uint32_t *choice, const bool *promising, Work *work,
             Arena *arena) {
    Improver improver = {.block = block,
                         .choice = choice,
                         .nodes = ARENA_NEW(arena, Node, block->result_count),
                         .stack = ARENA_NEW(arena, uint32_t, block->result_count),
                         .work = work,
                         .stale = true,
                         .queue = {.entries = ARENA_NEW(arena, HeapEntry, block->result_count)},
                         .movers = ARENA_NEW(arena, uint32_t, block->result_count)};
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result] && improver.nodes[result].references++ == 0)
            count_references(&improver, choice[result], 1);

    bool gained = true;
    int most_sweeps = block->way_count > LARGE_BLOCK_WAYS ? LARGE_BLOCK_SWEEPS : MOST_SWEEPS;
    for (int sweep = 0; sweep < most_sweeps && gained; sweep++) {
        gained = false;
        improver.refresh_due = 0;
        for (uint32_t result = block->result_count; result-- > 0 && !work_is_spent(work);) {
            if (improver.stale && work->done >= improver.refresh_due) refresh_prices(&improver);
            gained |= try_moves(&improver, result, promising[result]);
        }
    }
    VECTOR_FREE(&improver.journal);
}
