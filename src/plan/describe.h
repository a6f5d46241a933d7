/* Words for operators and results, shared by every writer. */
#pragma once

#include "base/json_writer.h"
#include "memo/memo.h"

/* One operator on its own, with $1, $2, ... for its inputs. */
void describe_candidate(const Memo *memo, CandidateId candidate, Text *text);

/* The whole of what a group computes. */
void describe_group(const Memo *memo, GroupId group, Text *text);

/* " in windows of 5m", with which those two end for a chain; nothing for another operator. */
void describe_windows(const Operation *operation, Text *text);

/* " alpha=0.02", or nothing for an exact state. */
void describe_size(const Memo *memo, SummaryId summary, Text *text);

/* `letter` and sixteen digits of the hash. */
typedef struct {
    char text[18];
} Name;

Name name_of(char letter, Hash hash);

/* The members "operator" and "expression", the operator's own settings, and "summary". */
void put_operator(JsonWriter json, const Memo *memo, CandidateId candidate, SummaryId summary,
                  Text *scratch);

/* An array of the texts of a list's terms. */
void put_labels(JsonWriter json, const char *key, const Ir *ir, TermId labels);

void put_accuracy(JsonWriter json, const char *key, Metric metric, double error,
                  double failure_probability);

/* A query's "id", "origin", "text" and "status", and its "reason" if it has one. */
void put_query(JsonWriter json, const Query *query, Text *scratch);

/* In quotes, as Graphviz reads it back unchanged. */
void add_dot_string(Text *text, const char *string);
