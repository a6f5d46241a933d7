/* Gives every query of a workload an id of its own. */
#pragma once

#include "input/reader.h"

void query_ids_assign(WorkloadReader *reader);
