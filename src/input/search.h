/* Finds rules, dashboards and query groups wherever a document has them. They are known by their
 * shape, so manifests, lists, namespaces and Helm values need no reader each. */
#pragma once

#include "input/reader.h"
#include "input/value.h"

/* Adds the queries of the reader's current file, whose tree is `root`. */
void search_for_queries(WorkloadReader *reader, const Value *root);
