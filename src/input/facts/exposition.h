/* What a target serves at /metrics, in Prometheus's text format or in OpenMetrics. */
#pragma once

#include "input/facts/scraped.h"
#include "input/source.h"

/* As in a scrape, one bad line fails it all. */
bool exposition_read(Scraped *scraped, const Source *source, Error *error);
