/* SQL table schemas. They are checked and not kept, as no query language uses them yet. */
#pragma once

#include "input/value.h"

bool tables_check(const Value *tables, Error *error);
bool tables_check_file(const char *path, Error *error);
