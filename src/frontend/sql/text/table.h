#pragma once

#include "workload/catalog.h"

/* The kind of a type that either dialect names. */
ColumnKind column_kind_of(const char *type, size_t length);
