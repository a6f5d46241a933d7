/* Constants, intervals and casts. */
#include "frontend/sql/bind/binder.h"
#include "frontend/sql/text/interval.h"
#include "frontend/sql/text/table.h"

#include <errno.h>
#include <float.h>

static size_t significant_digits(const char *text) {
    size_t count = 0, zeros = 0;
    for (; *text && (*text | 32) != 'e'; text++) {
        if (*text == '0' && count) zeros++;
        if (*text < '1' || *text > '9') continue;
        count += zeros + 1;
        zeros = 0;
    }
    return count;
}

/* Two different literals must never become one term. */
static TermId bind_number(Draft *draft, const char *text) {
    errno = 0;
    if (strpbrk(text, ".eE")) {
        double number = strtod(text, NULL);
        if (!errno && significant_digits(text) <= DBL_DIG) return draft_decimal(draft, number);
    } else {
        long long number = strtoll(text, NULL, 10), largest = 1LL << DBL_MANT_DIG;
        if (number >= -largest && number <= largest) return draft_number(draft, (double)number);
    }
    return TOTAL(draft, SQL_NUMBER, draft_string(draft, text));
}

TermId bind_constant(Binder *binder, const PgQuery__AConst *constant) {
    Draft *draft = binder->draft;
    switch (constant->val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL: return draft_number(draft, constant->ival->ival);
    case PG_QUERY__A__CONST__VAL_FVAL: return bind_number(draft, constant->fval->fval);
    case PG_QUERY__A__CONST__VAL_SVAL: return draft_string(draft, constant->sval->sval);
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
        return draft_keyword(draft, constant->boolval->boolval ? SQL_TRUE : "FALSE");
    case PG_QUERY__A__CONST__VAL_BSVAL: {
        TermId bits = draft_string(draft, constant->bsval->bsval);
        return TOTAL(draft, SQL_CAST, bits, draft_string(draft, "varbit"));
    }
    default: return draft_null(draft);
    }
}

TermId make_interval(Binder *binder, const char *text) {
    Draft *draft = binder->draft;
    return TOTAL(draft, SQL_INTERVAL, draft_string(draft, interval_normalize(text, &draft->arena)));
}

static const char *type_modifier(Binder *binder, const Syntax *modifier) {
    Arena *arena = &binder->draft->arena;
    if (SYNTAX_IS(modifier, COLUMN_REF))
        return joined_name(binder, modifier->column_ref->fields, modifier->column_ref->n_fields);
    if (SYNTAX_IS(modifier, A_CONST) && modifier->a_const->val_case == PG_QUERY__A__CONST__VAL_IVAL)
        return arena_format(arena, "%d", modifier->a_const->ival->ival);
    if (SYNTAX_IS(modifier, A_CONST) && modifier->a_const->val_case == PG_QUERY__A__CONST__VAL_SVAL)
        return arena_format(arena, "'%s'", modifier->a_const->sval->sval);
    REFUSE(binder, syntax_location(modifier), "write this type as a string: CAST(x, 'Type')");
}

/* The parser turns `interval day to hour` into a first modifier with a bit for each field. */
static const char *with_interval_fields(Arena *arena, const char *text, int32_t bits) {
    static const struct {
        int bit;
        const char *name;
    } fields[] = {{2, "year"},  {1, "month"},   {3, "day"},
                  {10, "hour"}, {11, "minute"}, {12, "second"}};
    enum { NO_FIELDS_NAMED = 0x7FFF };
    const char *first = NULL, *last = NULL;
    for (size_t i = 0; bits != NO_FIELDS_NAMED && i < COUNT_OF(fields); i++)
        if (bits >> fields[i].bit & 1) *(first ? &last : &first) = fields[i].name;
    if (first) text = arena_format(arena, "%s %s", text, first);
    return last ? arena_format(arena, "%s to %s", text, last) : text;
}

static const char *type_text(Binder *binder, const PgQuery__TypeName *type) {
    enum { MOST_PARTS = 16 };
    Arena *arena = &binder->draft->arena;
    if (type->n_typmods + type->n_array_bounds > MOST_PARTS)
        REFUSE(binder, type->location, "this type has too many parts");
    size_t builtin = type->n_names > 1 && strcmp(last_name(type->names, 1), "pg_catalog") == 0;
    const char *text = joined_name(binder, type->names + builtin, type->n_names - builtin);
    size_t first = builtin && type->n_typmods && strcmp(text, "interval") == 0 &&
                   SYNTAX_IS(type->typmods[0], A_CONST) &&
                   type->typmods[0]->a_const->val_case == PG_QUERY__A__CONST__VAL_IVAL;
    if (first) text = with_interval_fields(arena, text, type->typmods[0]->a_const->ival->ival);
    for (size_t i = first; i < type->n_typmods; i++)
        text = arena_format(arena, "%s%s%s%s", text, i > first ? ", " : "(",
                            type_modifier(binder, type->typmods[i]),
                            i + 1 == type->n_typmods ? ")" : "");
    for (size_t i = 0; i < type->n_array_bounds; i++) text = arena_format(arena, "%s[]", text);
    return text;
}

TermId read_as_time(Binder *binder, TermId term) {
    Draft *draft = binder->draft;
    if (term_of(&draft->ir, term)->kind != TERM_STRING) return term;
    const char *text = term_text(&draft->ir, term);
    text += strspn(text, " ");
    if (!word_is_among(text, strcspn(text, " "), "now today yesterday tomorrow")) return term;
    Terms arguments = {0};
    PUSH(draft, &arguments, term);
    return make_timed_call(binder, "time_of", arguments);
}

TermId bind_cast(Binder *binder, const NameScope *scope, const PgQuery__TypeCast *cast) {
    Draft *draft = binder->draft;
    const char *type = type_text(binder, cast->type_name);
    TermId value = bind_expression(binder, scope, cast->arg);
    const Term *operand = term_of(&draft->ir, value);
    bool text = operand->kind == TERM_STRING;
    /* Engines check such a cast before they read a row. */
    bool literal = text || operand->kind == TERM_NUMBER || operand->function == FUNCTION_NULL;
    const char *string = arena_string(&draft->arena, text ? term_text(&draft->ir, value) : "");
    if (text && strcmp(type, "interval") == 0) return make_interval(binder, string);

    ColumnKind kind = strchr(type, '[') ? TYPE_OTHER : column_kind_of(type, strcspn(type, "("));
    if (kind != TYPE_STRING) value = read_as_time(binder, value);
    bool total = literal || strcmp(type, "text") == 0;
    TermId term = draft_named(draft, total ? FUNCTION_NAMED_TOTAL : FUNCTION_NAMED, SQL_CAST,
                              TERM_ARRAY(value, draft_string(draft, type)));
    facts_of(draft, term)->type = kind;
    return term;
}
