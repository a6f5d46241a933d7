/* WITH RECURSIVE. The second side of its UNION reads the rows that the last round added. Those are
 * a volatile call, so nothing over them is kept, or shared with another recursion. */
#include "frontend/sql/bind/binder.h"

typedef PgQuery__CommonTableExpr NamedQuery;

/* The one that has this name, among the block's recursive queries; or NULL. */
static const NamedQuery *recursive_query_named(Draft *draft, const Block *block, const char *name) {
    const PgQuery__WithClause *with = block->select->with_clause;
    for (size_t i = 0; with && with->recursive && i < with->n_ctes; i++) {
        draft_spend(draft, 1);
        const NamedQuery *named = with->ctes[i]->common_table_expr;
        if (strcmp(named->ctename, name) == 0) return named;
    }
    return NULL;
}

void refuse_early_reference(Binder *binder, const Block *block, const char *name, int location) {
    if (recursive_query_named(binder->draft, block, name))
        REFUSE(binder, location,
               "\"%s\" can be read only after its definition, or in the last side of its own UNION",
               name);
}

void declare_previous_rows(Binder *binder, Block *block, const Result *first_side) {
    Draft *draft = binder->draft;
    const NamedQuery *named = block->empty.outer ? block->empty.outer->block->recursive : NULL;
    const Select *select = block->select;
    if (!named || select->op != PG_QUERY__SET_OPERATION__SETOP_UNION ||
        named->ctequery->select_stmt->larg != select->larg)
        return;
    uint32_t index = block->named_queries.count;
    Hash key = name_key(KEY_NAMED_QUERY, block->serial, named->ctename);
    if (map_intern(&draft->names, key, index) != index) return; /* an inner WITH hides it */

    Terms arguments = {0};
    PUSH(draft, &arguments, draft_string(draft, named->ctename));
    Result rows = {.relation = draft_relation(draft, RELATION_VALUES, NULL, NULL)};
    PUSH(draft, &rows.relation->terms,
         make_volatile_call(binder, "previous_rows", arguments, named->location));
    require_schemas(binder, first_side, named->location, "UNION");
    for (uint32_t i = 0; i < first_side->outputs.count; i++) {
        Output output = first_side->outputs.items[i];
        output.term = draft_column(draft, rows.relation, facts_of(draft, output.term)->type)->term;
        PUSH(draft, &rows.outputs, output);
    }
    block->previous_rows = rows.relation;
    PUSH(draft, &block->named_queries,
         rename_outputs(binder, rows, named->aliascolnames, named->n_aliascolnames,
                        named->location));
}
