/* The names under which results are stored: hashes of everything that they depend on. */
#pragma once

#include "cluster/rank.h"

/* Of this build and the options that a corpus does not see. */
Hash run_key_of(const Settings *settings);

/* As corpus_keys, but with the run's key in each. */
bool run_workload_keys(const Rank *rank, size_t index, bool look_again, Hash keys[KEY_LEVEL_COUNT]);
