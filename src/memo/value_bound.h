/* How many values a result can hold. Failure probabilities are summed over values, so these are
 * bounds that follow from stated facts, never estimates. Infinity means that none follows. */
#pragma once

#include "memo/memo.h"

double derive_value_bound(const Memo *memo, GroupId group);

/* The most series that a result's evaluations can have between them. */
double series_over_time(const Memo *memo, GroupId group);

/* The most groups that grouping a result by `keys` can give, by its labels' stated counts. */
double key_combination_bound(const Memo *memo, GroupId input, TermId keys);

/* The same for a relation, whose source's series_count bounds its groups by plain columns too. */
double relation_group_bound(const Memo *memo, GroupId input, TermId keys);

/* The stated number of values of a label in a result's source. */
double label_value_bound(const Memo *memo, GroupId group, TermId label);

/* The series that an operation returns, given those of its inputs. Whatever `series` holds, bounds
 * or estimates, the result is of the same kind. */
double series_through(const Memo *memo, Expression expression, const double *series);

/* A column of the group as its source's schema has it, or NULL. */
const TableColumn *declared_column(const Memo *memo, GroupId group, TermId column);

/* The type that its source's schema gives a column of the group, if it gives one. */
ColumnKind declared_type(const Memo *memo, GroupId group, TermId column, ColumnKind otherwise);
