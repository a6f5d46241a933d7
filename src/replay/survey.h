/* Generates the data for some requests: a run over no data shows which spans they read. */
#pragma once

#include "replay/times.h"

/* The rows that a state must take in to strain the plan's largest sketch; 0 if it has none. */
uint32_t rows_for_sketches(const Program *planned);

/* `queries` and `planned` are parts with the same outputs, and `requests` has an entry for each.
 * Only `round`, `random` and `is_even` of the request are read. */
Dataset generate_data(Replay *replay, const Program *queries, const Program *planned,
                      const Requests *requests, DataRequest request);
