/* Responses of Prometheus's API: /api/v1/status/tsdb, /api/v1/series and /api/v1/metadata. */
#pragma once

#include "input/facts/scraped.h"
#include "input/value.h"

/* Whether the document is some response, or the `data` of one that has facts. */
bool response_is(const Value *root);

bool response_read(Scraped *scraped, const Value *root, Error *error);
