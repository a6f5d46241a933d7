/* Draws text from templates. In one, ` stands for a double quote, and $ and a letter for a random
 * phrase (see drawing.c). Queries use single quotes only, so they need no escaping anywhere. */
#pragma once

#include "base/random.h"
#include "bench/generate/generate.h"

typedef struct {
    const char *const *items;
    uint32_t count;
} Phrases;

#define PHRASES(...)                                                                               \
    {                                                                                              \
        (const char *const[]){__VA_ARGS__},                                                        \
            sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)                      \
    }

/* A source's number decides its kind. */
typedef enum { KIND_COUNTER, KIND_GAUGE, KIND_BUCKETS, KIND_LATENCY, KIND_COUNT } SourceKind;

typedef struct {
    const Recipe *recipe;
    Text *text;
    Random random;
    uint64_t workload_seed;
    bool sql;
    uint32_t source, partner; /* what $m names, and the source that it is combined with */
} Drawing;

/* Each part of each workload has its own stream, so it does not depend on what was drawn before. */
Drawing drawing_start(const Recipe *recipe, uint64_t workload, uint64_t part, Text *text);

static inline bool draw_chance(Drawing *drawing, double chance) {
    return random_fraction(&drawing->random) < chance;
}

static inline uint32_t draw_below(Drawing *drawing, uint64_t limit) {
    return random_below(&drawing->random, (uint32_t)limit);
}

/* The same, but with the recipe's chance of sharing it is the source's usual answer on `topic`. */
uint32_t draw_shared(Drawing *drawing, char topic, uint32_t limit);

void draw(Drawing *drawing, const char *template);
void draw_maybe(Drawing *drawing, double chance, const char *template);
void draw_one_of(Drawing *drawing, Phrases templates);
#define DRAW_ONE_OF(drawing, ...) draw_one_of((drawing), (Phrases)PHRASES(__VA_ARGS__))

SourceKind drawing_kind(const Drawing *drawing);
const char *label_name(uint32_t label);
