#include "base/columns.h"

bool columns_find(Columns *columns, ColumnView *wanted, Error *error) {
    for (uint32_t tried = 0; tried < columns->count; tried++) {
        const ColumnView *column = &columns->items[columns->next++ % columns->count];
        if (strcmp(column->name, wanted->name) != 0 || strcmp(column->table, wanted->table) != 0)
            continue;
        if (column->type != wanted->type ||
            (wanted->count != ANY_ROWS && wanted->count != column->count))
            return fail(error, "the column %s/%s has the wrong type or length", wanted->table,
                        wanted->name);
        *wanted = *column;
        return true;
    }
    wanted->first = NULL;
    return true;
}

bool column_refuse(const ColumnView *column, size_t row, Error *error) {
    return fail(error, "row %zu of the column %s/%s is out of range", row, column->table,
                column->name);
}
