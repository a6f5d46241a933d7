/* The passes over a draft that come before any operator is chosen. */
#pragma once

#include "frontend/sql/draft.h"

/* Numbers the relations, pushes conjuncts down, and sets each column's `last_read`. */
void prepare_result(Draft *draft, const Result *result);

/* Moves each conjunct as far down as keeps the answer. The relations must be numbered. */
void push_conjuncts(Draft *draft, Relation *root);

/* The moments at which a relation reads its inputs, and at which the conjuncts above it read it. */
static inline uint32_t own_moment(const Relation *relation) { return 2 * relation->number; }
static inline uint32_t above_moment(const Relation *relation) { return 2 * relation->number + 1; }

/* A CTE or view that is read twice or more. Each reader is a map of its columns. */
static inline bool is_shared(const Relation *relation) { return relation->readers > 1; }
