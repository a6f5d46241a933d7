/* From a draft to the IR's nodes. */
#pragma once

#include "frontend/sql/draft.h"

Node *emit_result(Draft *draft, Result result, Ir *ir, Arena *arena);
