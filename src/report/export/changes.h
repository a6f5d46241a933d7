/* What an export changes in the rules. */
#pragma once

#include "report/export/open_selectors.h"

/* How a rule comes to read a recorded series. */
enum {
    READ_FILTERED = 1 << 0,
    READ_ROLLED_UP = 1 << 1,
};

typedef struct {
    RulePlace rule;
    const char *name;     /* its id, or the name of a new rule */
    unsigned how;         /* READ_ flags */
    int64_t staleness_ms; /* 0 unless it reads across groups */
} Reading;

/* A recorded series, and those that now read it. */
typedef struct {
    const char *name;
    const char *expression; /* of a new rule; NULL if the rule is the user's own */
    RulePlace place;        /* of the user's rule, or of the one that the new rule goes before */
    double saving;          /* dollars a second */
    double series;          /* that it adds */
    VECTOR(Reading) readings;
    Onlookers onlookers;
} Change;

typedef struct {
    RulePlace place;
    const char *expression;
} Rewrite;

/* For one group, or for all that are planned together. Zeroed, there are none. */
typedef struct {
    Arena arena;
    VECTOR(Change) changes; /* each after those that its new rule reads */
    VECTOR(Rewrite) rewrites;
    double cost_before, saving;
    const OpenSelector *obstacle; /* one that kept some result from being recorded; else NULL */
} Changes;

typedef VECTOR(Changes) ChangesList;

const char *expression_text(const Ir *ir, const Node *tree, Arena *arena);

/* Tells a change from all others, also in another planning of the same rules. */
static inline Hash change_key(const char *name, bool is_new, RulePlace place) {
    return hash_combine(hash_string(name),
                        map_key(place.group, is_new ? NO_INDEX : place.position, 0, 0));
}
