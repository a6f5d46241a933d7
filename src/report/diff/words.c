#include "report/diff/words.h"

#include <math.h>

enum { LONGEST_VALUE = 200, NAMED_PHRASES = 3 };

static bool is_number(const Field *field) {
    return field->kind == FIELD_NUMBER || field->kind == FIELD_ESTIMATE;
}

bool fields_differ(const Field *before, const Field *after) {
    if (!before || !after || before->kind != after->kind) return true;
    if (!is_number(before)) return !SAME_ID(before->text, after->text);
    double a = before->number, b = after->number;
    if (a == floor(a) && b == floor(b)) return a != b;
    /* Mathematical libraries round differently, which can show in the twelfth digit. */
    return !(fabs(a - b) <= 1e-10 * fmin(fabs(a), fabs(b)));
}

static void add_spaced(Text *text, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        text_add_char(text, (char)(name[i] == '_' || name[i] == '.' ? ' ' : name[i]));
}

/* A value's own unit stands in for that of its key. */
static void add_name(Text *text, const Symbols *symbols, const Field *field) {
    const char *key = symbol_text(symbols, field->key);
    if (field_is_of_summary(symbols, field)) key += strlen("summary.");
    const char *unit = string_ends_with(key, "_ms")           ? "_ms"
                       : string_ends_with(key, "_per_second") ? "_per_second"
                                                              : "";
    add_spaced(text, key, strlen(key) - strlen(unit));
}

static void add_value(Text *text, const Symbols *symbols, const Field *field, bool exactly) {
    const char *key = symbol_text(symbols, field->key);
    if (!is_number(field)) {
        const char *string = symbol_text(symbols, field->text);
        if (field->kind == FIELD_STRING && (!strcmp(key, "timing") || !strcmp(key, "lifetime")))
            add_spaced(text, string, strlen(string));
        else if (field->kind == FIELD_STRING && (!*string || strchr(string, ' ') || exactly))
            text_format(text, "\"%s\"", string);
        else
            text_add_brief(text, string, exactly ? SIZE_MAX : LONGEST_VALUE);
        return;
    }
    double number = field->number;
    bool is_time = string_ends_with(key, "_ms") && strcmp(key, "at_ms") != 0;
    if (exactly)
        text_add_number(text, number);
    else if (is_time && field->kind == FIELD_NUMBER && number == floor(number) &&
             fabs(number) < 0x1p53)
        text_add_duration(text, (int64_t)number);
    else if (field->kind == FIELD_ESTIMATE && !is_time)
        text_add_monthly_cost(text, number);
    else
        text_format(text, number == floor(number) || number >= 1e3 ? "%.0f%s" : "%.3g%s", number,
                    is_time ? " ms" : "");
}

static void describe_member(const Symbols *symbols, const Field *member, bool is_new, Text *text) {
    if (strcmp(symbol_text(symbols, member->key), "assumptions") == 0)
        text_add(text, is_new ? "now assumes: " : "no longer assumes: ");
    else
        text_add(text, is_new ? "cannot read an input: " : "can read an input again, after: ");
    text_add(text, symbol_text(symbols, member->text));
}

void describe_field_change(const Symbols *symbols, const Field *before, const Field *after,
                           Text *text) {
    const Field *either = after ? after : before;
    if (either->kind == FIELD_MEMBER) {
        describe_member(symbols, either, after != NULL, text);
        return;
    }
    add_name(text, symbols, either);
    if (!before || !after) {
        text_add(text, after ? " is now " : " is no longer ");
        add_value(text, symbols, either, false);
        return;
    }
    Text was = {0}, is = {0};
    for (int exactly = 0; exactly < 2 && !strcmp(text_string(&was), text_string(&is)); exactly++) {
        text_clear(&was);
        text_clear(&is);
        add_value(&was, symbols, before, exactly);
        add_value(&is, symbols, after, exactly);
    }
    text_format(text, " %s became %s", text_string(&was), text_string(&is));
    text_free(&was);
    text_free(&is);
}

static int by_key_text(const void *left, const void *right, void *symbols) {
    return symbol_compare(symbols, ((const Field *)left)->key, ((const Field *)right)->key);
}

void describe_summary(const ReadPlan *plan, const Record *node, Text *text) {
    text_add(text, record_text(plan, node, "summary.family"));
    VECTOR(Field) sizes = {0};
    for (uint32_t i = 0; i < node->field_count; i++) {
        Field field = record_fields(plan, node)[i];
        if (is_number(&field) && field_is_of_summary(plan->symbols, &field))
            VECTOR_PUSH(&sizes, field);
    }
    if (sizes.count > 1)
        qsort_r(sizes.items, sizes.count, sizeof(Field), by_key_text, plan->symbols);
    for (uint32_t i = 0; i < sizes.count; i++) {
        text_add_char(text, ' ');
        add_name(text, plan->symbols, &sizes.items[i]);
        text_add_char(text, ' ');
        text_add_number(text, sizes.items[i].number);
    }
    VECTOR_FREE(&sizes);
}

/* Nothing for a node that neither builds states nor is kept. */
static void describe_node(const ReadPlan *plan, const Record *node, Text *text) {
    bool is_chain = record_says(plan, node, "operator", "SummaryTumblingWindowChain");
    bool is_kept = record_says(plan, node, "lifetime", "across_evaluations");
    if (is_chain || record_says(plan, node, "operator", "SummaryAgg"))
        describe_summary(plan, node, text);
    else if (is_kept)
        text_add(text, record_text(plan, node, "operator"));
    else
        return;
    double window_ms = record_number(plan, node, "window_ms");
    if (is_chain && fabs(window_ms) < 0x1p53) {
        text_add(text, " in ");
        text_add_duration(text, (int64_t)window_ms);
        text_add(text, " windows");
    }
    text_add(text, record_says(plan, node, "timing", "ingestion_time") ? " at ingestion"
                   : is_kept                                           ? " kept from query time"
                                                                       : " at query time");
}

void describe_nodes(const ReadPlan *plan, const IndexVector *route, Text *text) {
    Map said = {0};
    Text phrase = {0};
    for (uint32_t i = route->count; i-- > 0;) {
        text_clear(&phrase);
        describe_node(plan, &plan->nodes.items[route->items[i]], &phrase);
        uint32_t count = said.count;
        if (phrase.length && map_intern(&said, hash_string(phrase.bytes), count) == count &&
            count < NAMED_PHRASES)
            text_format(text, "%s%s", count ? " + " : "", phrase.bytes);
    }
    if (said.count > NAMED_PHRASES) text_format(text, " + %u more", said.count - NAMED_PHRASES);
    if (!said.count) text_add(text, "exact from raw data");
    text_free(&phrase);
    map_free(&said);
}
