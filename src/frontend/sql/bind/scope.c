/* From names to columns and aliases. */
#include "frontend/sql/bind/binder.h"

Hash name_key(KeyKind kind, uint32_t serial, const char *name) {
    Hash hash = hash_string(name);
    return HASH_WORDS(kind, serial, HASH_PARTS(hash));
}

Column *define_once(Binder *binder, Relation *relation, TermId definition) {
    uint32_t next = relation->columns.count;
    Hash key = term_key(KEY_DEFINITION, relation->serial, definition);
    uint32_t position = map_intern(&binder->draft->names, key, next);
    return position < next ? relation->columns.items[position]
                           : draft_define(binder->draft, relation, definition);
}

Source *make_source(Binder *binder, const char *name) {
    Source *source = ARENA_NEW(&binder->draft->arena, Source, 1);
    *source = (Source){.name = name, .serial = ++binder->draft->serial};
    return source;
}

static Column *star_in(const Binder *binder, TermId term) {
    Column *column = facts_of(binder->draft, term)->column;
    return column && column->star_of ? column : NULL;
}

void add_field(Binder *binder, Source *source, const char *name, TermId term) {
    Draft *draft = binder->draft;
    uint32_t first = source->fields.count;
    draft_spend(draft, 1);
    if (star_in(binder, term)) {
        source->star = star_in(binder, term);
        source->star_count++;
    } else {
        first = map_intern(&draft->names, name_key(KEY_FIELD, source->serial, name), first);
    }
    if (first < source->fields.count) source->fields.items[first].repeated = true;
    PUSH(draft, &source->fields, (Field){.name = name, .term = term});
}

void require_schema(Binder *binder, TermId term, int location, const char *what) {
    const Column *star = star_in(binder, term);
    if (star)
        REFUSE(binder, location, "%s needs the columns of \"%s\": name them, or give its schema",
               what, star->star_of);
}

void require_schemas(Binder *binder, const Result *result, int location, const char *what) {
    for (uint32_t i = 0; i < result->outputs.count; i++)
        require_schema(binder, result->outputs.items[i].term, location, what);
}

/* The column of that name among those that a star stands for. */
static Column *infer(Binder *binder, const Column *star, const char *name) {
    Draft *draft = binder->draft;
    Relation *relation = star->relation;
    draft_spend(draft, 1);
    if (relation->kind == RELATION_MAP) {
        const Column *inner = star_in(binder, relation->terms.items[star->position]);
        return define_once(binder, relation, infer(binder, inner, name)->term);
    }
    uint32_t next = relation->columns.count;
    uint32_t position =
        map_intern(&draft->names, name_key(KEY_INFERRED, relation->serial, name), next);
    if (position == next) draft_column(draft, relation, TYPE_NUMBER)->name = name;
    return relation->columns.items[position];
}

/* What one scope has for a name. */
typedef struct {
    Field *field;
    Source *source; /* of the field, or else one that might have it */
    uint32_t fields, stars;
    bool named; /* whether some source has the qualifier */
} Search;

static Search search(Binder *binder, const NameScope *scope, const char *qualifier,
                     const char *name) {
    Search found = {0};
    draft_spend(binder->draft, 1 + scope->end - scope->begin);
    for (uint32_t i = scope->begin; i < scope->end; i++) {
        Source *source = scope->block->sources.items[i];
        if (qualifier && strcmp(source->name, qualifier) != 0) continue;
        found.named = true;
        uint32_t index = map_find(&binder->draft->names, name_key(KEY_FIELD, source->serial, name));
        if (index == NO_INDEX) {
            found.stars += source->star_count;
            if (source->star && !found.field) found.source = source;
        } else if (qualifier || !source->fields.items[index].merged) {
            /* Of two tables, ClickHouse takes the left one. */
            if (found.field && !qualifier && binder->draft->clickhouse &&
                scope->end - scope->begin == 2)
                break;
            found.field = &source->fields.items[index];
            found.source = source;
            found.fields += 1 + found.field->repeated;
        }
    }
    return found;
}

/* Whether the name could be an enclosing query's, were it not the star's. Another copy of the same
 * table could not have it then. */
static bool has_rival(Binder *binder, const NameScope *scope, const Column *star,
                      const char *name) {
    for (; scope; scope = scope->outer) {
        Search found = search(binder, scope, NULL, name);
        if (!found.source) continue;
        bool guessed = found.field ? found.field->inferred : found.stars == 1;
        if (!guessed || strcmp(found.source->star->star_of, star->star_of) != 0) return true;
    }
    return false;
}

static Field *infer_field(Binder *binder, const NameScope *scope, Search found, bool qualified,
                          const char *name, int location) {
    Source *source = found.source;
    /* ClickHouse's subqueries are seldom correlated, and were long unable to be. */
    bool looks_out = !qualified && !binder->draft->clickhouse;
    if (found.stars > 1 || (looks_out && has_rival(binder, scope->outer, source->star, name)))
        REFUSE(binder, location,
               "cannot tell which table has the column \"%s\": qualify it, or give the schemas",
               name);
    if (strcmp(name, SQL_STAR) == 0) return NULL;
    add_field(binder, source, name, infer(binder, source->star, name)->term);
    VECTOR_LAST(&source->fields).inferred = true;
    return &VECTOR_LAST(&source->fields);
}

void note_reference(Binder *binder, Block *block, const Field *field, int location,
                    bool from_subquery) {
    Draft *draft = binder->draft;
    bool ungrouped = block->in_measure || block->clause == CLAUSE_GROUP;
    Reference reference = {facts_of(draft, field->term)->column, field->name, location,
                           from_subquery, block->clause >= CLAUSE_SELECT && !ungrouped};
    if (reference.column) {
        PUSH(draft, &block->references, reference);
        return;
    }
    /* A full join's USING column is made of two. */
    for (uint32_t i = 0; i < term_count(&draft->ir, field->term); i++) {
        Field part = {.name = field->name, .term = term_child(&draft->ir, field->term, i)};
        note_reference(binder, block, &part, location, from_subquery);
    }
}

Field *scope_find(Binder *binder, const NameScope *innermost, const char *qualifier,
                  const char *name, int location) {
    for (const NameScope *scope = innermost; scope; scope = scope->outer) {
        Search found = search(binder, scope, qualifier, name);
        if (found.fields > 1) REFUSE(binder, location, "the column \"%s\" is ambiguous", name);
        if (!found.field && found.source)
            found.field = infer_field(binder, scope, found, qualifier, name, location);
        if (found.field)
            note_reference(binder, scope->block, found.field, location,
                           scope->block != innermost->block);
        if (found.field || (qualifier && found.named)) return found.field;
    }
    return NULL;
}

/* An alias does not see itself, nor an aggregate where none may stand. */
static bool find_alias(Binder *binder, Block *block, const char *name, TermId *term) {
    Draft *draft = binder->draft;
    uint32_t index = map_find(&draft->names, name_key(KEY_ALIAS, block->serial, name));
    if (index >= block->items.count || block->items.items[index].active) return false;
    *term = item_term(binder, block, &block->items.items[index]);
    block->shares_subqueries |= draft_holds(draft, *term, HOLDS_DEFERRED);
    return !(draft_holds(draft, *term, HOLDS_MEASURE) &&
             (block->in_measure || block->clause == CLAUSE_WHERE));
}

/* Each use reads the expression anew, where it stands. */
static bool find_with_item(Binder *binder, const NameScope *use, const char *name, TermId *term) {
    for (const NameScope *scope = use; scope; scope = scope->outer) {
        Block *block = scope->block;
        draft_spend(binder->draft, 1);
        if (!block->with_items.count) continue;
        uint32_t index =
            map_find(&binder->draft->names, name_key(KEY_WITH_ITEM, block->serial, name));
        if (index == NO_INDEX || block->with_items.items[index].active) continue;
        Item *item = &block->with_items.items[index];
        item->active = true;
        *term = bind_expression(binder, use, item->syntax);
        item->active = false;
        return true;
    }
    return false;
}

static TermId bind_name(Binder *binder, const NameScope *scope, const char *name, int location) {
    Block *block = scope->block;
    /* PostgreSQL prefers a column to an alias, but a guessed column is no such reason. */
    bool alias_first =
        binder->draft->clickhouse || (block->clause >= CLAUSE_GROUP && !block->in_measure &&
                                      !search(binder, scope, NULL, name).field);
    TermId term;
    if (alias_first && find_alias(binder, block, name, &term)) return term;
    if (find_with_item(binder, scope, name, &term)) return term;
    const Field *field = scope_find(binder, scope, NULL, name, location);
    if (field) return field->term;
    if (!alias_first && find_alias(binder, block, name, &term)) return term;
    REFUSE(binder, location, "unknown column \"%s\"", name);
}

TermId bind_column(Binder *binder, const NameScope *scope, const PgQuery__ColumnRef *reference) {
    size_t count = reference->n_fields;
    int location = reference->location;
    if (SYNTAX_IS(reference->fields[count - 1], A_STAR))
        REFUSE(binder, location, "\"*\" may only stand as a select item");
    const char *name = last_name(reference->fields, count);
    if (count == 1) return bind_name(binder, scope, name, location);

    const char *qualifier = last_name(reference->fields, count - 1);
    const Field *field = scope_find(binder, scope, qualifier, name, location);
    if (field) return field->term;
    for (const NameScope *outer = scope; outer; outer = outer->outer)
        if (search(binder, outer, qualifier, name).named)
            REFUSE(binder, location, "unknown column \"%s.%s\"", qualifier, name);
    /* The columns of ClickHouse's nested structures have dots in their names. */
    if (binder->draft->clickhouse)
        return bind_name(binder, scope, joined_name(binder, reference->fields, count), location);
    REFUSE(binder, location, "unknown table \"%s\"", qualifier);
}

void expand_star(Binder *binder, const NameScope *scope, const char *qualifier, int location,
                 Result *result) {
    bool found = false;
    for (uint32_t i = scope->begin; i < scope->end; i++) {
        const Source *source = scope->block->sources.items[i];
        draft_spend(binder->draft, 1);
        if (qualifier && strcmp(source->name, qualifier) != 0) continue;
        found = true;
        draft_spend(binder->draft, 4 * (size_t)source->fields.count);
        for (uint32_t j = 0; j < source->fields.count; j++) {
            const Field *field = &source->fields.items[j];
            bool merged = field->merged && !qualifier;
            if (merged && field->inferred)
                require_schema(binder, source->star->term, location, "\"*\" after USING");
            if (merged || field->inferred) continue;
            note_reference(binder, scope->block, field, location, false);
            PUSH(binder->draft, &result->outputs, (Output){field->name, field->term});
        }
    }
    if (!found && qualifier) REFUSE(binder, location, "unknown table \"%s\"", qualifier);
    if (!found) REFUSE(binder, location, "\"*\" needs a FROM clause");
}
