/* States over a plain range of a stream, and the pieces that windows cut them into. */
#pragma once

#include "rules/rule.h"

typedef struct {
    GroupId group;
    Operation build, range, shift; /* the shift is zeroed where there is none */
    GroupId rows, shifted_rows;    /* the scan or steps, and what the range reads */
    const SummaryList *sizes;      /* of the sketches that its cluster can use */
    bool holds_both_ends;          /* SQL's BETWEEN */
} RangedState;

/* Gets the states that could share a chain: those that differ only in range and offset. */
typedef void (*RangeRule)(const RuleRun *run, const RangedState *states, uint32_t count);

void apply_to_ranged_states(const RuleRun *run, RangeRule rule);

/* The widest windows that tile its range, wherever it lies; 0 if none do. */
int64_t widest_tile(const RangedState *state);

/* Those of the chains that chains and whole-windows let a state be merged from. */
typedef struct {
    IntegerVector ragged, tiling; /* ascending */
} Widths;

Widths widths_offered(const Memo *memo, GroupId state);

/* The width at which a window costs about as much as the rows that it leaves to a raw end. */
int64_t width_of_running_total(const Memo *memo, const RangedState *state);

/* The width that scheduled-widths asks for, or 0. */
int64_t scheduled_width(const RuleRun *run, const RangedState *state);

/* Whether the windows of these states can be built at ingestion, and never change once closed. */
bool windows_are_final(const Memo *memo, GroupId states);

GroupId add_chain(const RuleRun *run, const RangedState *state, int64_t width_ms);

/* The group of the windows that `taken` takes from a chain, at the state's offset. */
GroupId add_taken(const RuleRun *run, const RangedState *state, Operation taken, GroupId chain);

/* The group of the windows that `taken` takes from the state's chain of that width. */
GroupId add_windows(const RuleRun *run, const RangedState *state, Operation taken,
                    int64_t width_ms);

/* What whole windows of that width leave at one end of the range, and the state of its rows. */
Operation range_end(const RangedState *state, int64_t width_ms, bool oldest);
GroupId add_end_state(const RuleRun *run, const RangedState *state, int64_t width_ms, bool oldest);

/* Lets `group`, the state or one of its ends, be merged from adjacent parts, oldest first. */
void add_merge(const RuleRun *run, const RangedState *state, GroupId group, const GroupId *parts,
               uint32_t count);
