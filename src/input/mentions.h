/* Facts about columns, checked once it is known which sources are SQL tables. */
#pragma once

#include "input/reader.h"

/* Needs the workload's catalog and all of its queries. */
void mentions_settle(WorkloadReader *reader);
