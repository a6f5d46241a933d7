/* The file of a workload's snapshot, relative to the snapshot folder. */
#pragma once

#include "base/arena.h"

/* ID.json. An id that could leave the folder, hide, be too long for a path or take another's file
 * gets a flat name that ends in its hash, so no two ids share a name. */
const char *snapshot_name(const char *id, Arena *arena);
