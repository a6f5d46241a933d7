/* A sweep times one kind of work, and judges its targets. On failure it sets the session's error.
 */
#pragma once

#include "bench/session.h"

/* dense.c */
bool sweep_dense(Session *session);

/* inputs.c */
bool sweep_rules(Session *session);
bool sweep_readers(Session *session);
bool sweep_corpora(Session *session);

/* growth.c */
bool sweep_growth(Session *session);
bool sweep_memory(Session *session);

/* scaling.c */
bool sweep_strong(Session *session);
bool sweep_weak(Session *session);

/* rerun.c */
bool sweep_rerun(Session *session);

/* `plan --format json` of an input, and `run` of a corpus into a new folder.
 * The trial's words are left to them. NULL on failure. */
Measurement *measure_plan(Session *session, Trial trial, const char *input);
Measurement *measure_run(Session *session, Trial trial, const char *corpus, const char *solve_on);

/* JSON Lines of small workloads, or NULL on failure. */
const char *generate_corpus(Session *session, uint64_t workloads);
