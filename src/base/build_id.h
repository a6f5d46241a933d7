/* Tells builds apart. The linker's id is a hash of the code, so it changes even if the version
 * number does not. */
#pragma once

#include "base/hash.h"

Hash build_id(void);

/* Of the loaded shared library with this in its path; zero if there is none, or it has no id. */
Hash build_id_of_library(const char *name);
