/* The cost of many nodes, summed by what they do. A zeroed Spending is empty and ready. */
#pragma once

#include "base/arena.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "base/vector.h"

typedef struct {
    const char *operator_name, *family, *timing; /* the family may be empty */
    double cost;
} Expense;

typedef struct {
    Arena arena;
    VECTOR(Expense) expenses;
    Map index;
} Spending;

void spending_add(Spending *spending, Expense expense);

/* As the member "spending". Frees it. */
void spending_put(JsonWriter json, Spending *spending);
