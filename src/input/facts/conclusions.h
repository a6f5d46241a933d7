/* The facts that follow from what was scraped. */
#pragma once

#include "input/facts/scraped.h"
#include "input/reader.h"

/* Adds them to the workload, wherever it states nothing itself. */
void conclusions_add(WorkloadReader *reader, Scraped *scraped);
