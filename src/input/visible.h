/* Whether several processes would read the same workload. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"

/* Of the names, sizes and times of these files, and of the inputs in these folders. False if one is
 * missing, or is something that only one reader can have, such as a pipe. */
bool input_fingerprint(const StringVector *paths, Hash *fingerprint);
