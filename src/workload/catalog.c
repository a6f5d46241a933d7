#include "workload/catalog.h"

const Table *catalog_find(const Catalog *catalog, const char *name) {
    uint32_t index = map_find(&catalog->table_by_name, hash_string(name));
    return index == NO_INDEX ? NULL : &catalog->tables.items[index];
}

void catalog_add(Catalog *catalog, Table table) {
    uint32_t next = catalog->tables.count;
    CHECK(map_intern(&catalog->table_by_name, hash_string(table.name), next) == next);
    VECTOR_PUSH(&catalog->tables, table);
}

void catalog_free(Catalog *catalog) {
    VECTOR_FREE(&catalog->tables);
    map_free(&catalog->table_by_name);
}
