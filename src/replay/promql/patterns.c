#include "replay/promql/patterns.h"

#include "frontend/promql/literal.h"
#include "ir/properties.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct Pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

/* The length of the `${name}` at the start of the text, or 0. */
static size_t variable_length(const char *text) {
    if (text[0] != '$' || text[1] != '{' || is_digit(text[2])) return 0;
    const char *end = strchr(text, '}');
    return end ? (size_t)(end - text) + 1 : 0;
}

Pattern *pattern_compile(const char *source, size_t length) {
    Text text = {0};
    for (size_t i = 0; i < length;) {
        size_t variable = variable_length(source + i), taken = variable ? variable : 1;
        if (source[i] == '\\' && i + 1 < length) taken = 2;
        if (variable) text_add(&text, "\\Q");
        text_add_bytes(&text, source + i, taken);
        if (variable) text_add(&text, "\\E");
        i += taken;
    }
    int status;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text_string(&text), text.length,
                                     PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_UTF |
                                         PCRE2_DOLLAR_ENDONLY | PCRE2_DUPNAMES,
                                     &status, &offset, NULL);
    text_free(&text);
    if (!code) return NULL;
    Pattern *pattern = ALLOCATE(Pattern, 1);
    *pattern = (Pattern){code, pcre2_match_data_create_from_pattern(code, NULL)};
    CHECK(pattern->match);
    return pattern;
}

Pattern *pattern_of(Store *store, Symbol text) {
    const Symbols *symbols = &store->ir->symbols;
    uint32_t index =
        map_intern(&store->pattern_by_text, map_key(text.index, 0, 0, 0), store->patterns.count);
    if (index == store->patterns.count)
        VECTOR_PUSH(&store->patterns,
                    pattern_compile(symbol_text(symbols, text), symbol_length(symbols, text)));
    return store->patterns.items[index];
}

void pattern_free(Pattern *pattern) {
    if (!pattern) return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_decides(const Pattern *pattern, const char *value, bool *matches) {
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    CHECK(data);
    int status =
        pcre2_match(pattern->code, (PCRE2_SPTR)value, PCRE2_ZERO_TERMINATED, 0, 0, data, NULL);
    pcre2_match_data_free(data);
    *matches = status >= 0;
    return *matches || status == PCRE2_ERROR_NOMATCH;
}

/* One more than the last group that took part, or 0 if there is no match. */
static int match(Store *store, Pattern *pattern, Symbol value) {
    const Symbols *symbols = &store->ir->symbols;
    int groups = pcre2_match(pattern->code, (PCRE2_SPTR)symbol_text(symbols, value),
                             symbol_length(symbols, value), 0, 0, pattern->match, NULL);
    return MAX(groups, 0);
}

/* As in Go, a name takes as many letters as it can, and an unknown one stands for nothing. */
static int group_named(const Pattern *pattern, const char *name, size_t length) {
    char word[64];
    if (length >= sizeof word) return -1;
    snprintf(word, sizeof word, "%.*s", (int)length, name);
    if (strspn(word, "0123456789") == length)
        return length > 4 || (word[0] == '0' && length > 1) ? -1 : (int)strtol(word, NULL, 10);
    return pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)word);
}

bool pattern_replace(Store *store, Pattern *pattern, Symbol value, Symbol replacement, Text *text) {
    int groups = match(store, pattern, value);
    if (!groups) return false;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    const char *subject = symbol_text(&store->ir->symbols, value);
    for (const char *at = symbol_text(&store->ir->symbols, replacement); *at;) {
        bool braced = at[0] == '$' && at[1] == '{';
        const char *name = at + 1 + braced, *end = name;
        while (*at == '$' && is_name_character(*end)) end++;
        if (end == name || (braced && *end != '}')) {
            text_add_char(text, *at);
            at += at[0] == '$' && at[1] == '$' ? 2 : 1;
            continue;
        }
        int group = group_named(pattern, name, (size_t)(end - name));
        const PCRE2_SIZE *part = bounds + (ptrdiff_t)2 * MAX(group, 0);
        if (group >= 0 && group < groups && part[0] != PCRE2_UNSET)
            text_add_bytes(text, subject + part[0], part[1] - part[0]);
        at = end + braced;
    }
    return true;
}

static bool has_pattern(Function function) {
    return function == FUNCTION_LABEL_MATCHES || function == FUNCTION_LABEL_NOT_MATCHES;
}

bool tests_prepare(Store *store, TermId tests, Error *error) {
    const Ir *ir = store->ir;
    for (uint32_t i = 0; i < term_count(ir, tests); i++) {
        TermId test = term_child(ir, tests, i);
        if (has_pattern(term_of(ir, test)->function) && !pattern_of(store, test_value(ir, test)))
            return fail(error, "PCRE2 cannot compile the pattern for \"%s\"",
                        term_text(ir, test_label(ir, test)));
    }
    return true;
}

bool value_passes_test(Store *store, Symbol value, TermId test) {
    Function function = term_of(store->ir, test)->function;
    Symbol wanted = test_value(store->ir, test);
    const Symbols *symbols = &store->ir->symbols;
    if (store->has_variables && function == FUNCTION_LABEL_MATCHES &&
        variable_length(symbol_text(symbols, value)) && !strstr(symbol_text(symbols, wanted), "${"))
        return true;
    bool agrees = has_pattern(function) ? match(store, pattern_of(store, wanted), value) > 0
                                        : SAME_ID(value, wanted);
    return agrees == (function == FUNCTION_LABEL_EQUAL || function == FUNCTION_LABEL_MATCHES);
}

bool key_passes_tests(Store *store, uint32_t key, TermId tests) {
    const Ir *ir = store->ir;
    for (uint32_t i = 0; i < term_count(ir, tests); i++) {
        TermId test = term_child(ir, tests, i);
        Symbol label = term_of(ir, test_label(ir, test))->symbol;
        if (!value_passes_test(store, label_value(store, key, label), test)) return false;
    }
    return true;
}

/* ---- Examples ---- */

typedef struct {
    const char *start, *at, *filler;
    Random *random;
    Text *text;
} Example;

enum { LONGEST_EXAMPLE = 4096 };

static void add_choice(Example *example);

static char example_of_escape(char letter) {
    static const char letters[] = "dDwWsSnt", examples[] = "1xa- x\n\t";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return (char)(found ? examples[found - letters] : letter);
}

/* Its first member; of a negated class, a character that is not named in it. */
static void add_class(Example *example) {
    bool negated = *example->at == '^';
    const char *start = example->at + negated, *end = start + (*start == ']');
    for (; *end && *end != ']'; end++) {
        if (*end == '\\' && end[1]) end++;
        const char *close = end[0] == '[' && end[1] == ':' ? strstr(end, ":]") : NULL;
        if (close) end = close + 1;
    }
    const char *other = "x7_~";
    while (other[1] && memchr(start, *other, (size_t)(end - start))) other++;
    bool is_named = start[0] == '[' && start[1] == ':';
    text_add_char(example->text, (char)(negated          ? *other
                                        : is_named       ? (start[2] == 'd' ? '1' : 'a')
                                        : *start == '\\' ? example_of_escape(start[1])
                                                         : *start));
    example->at = end + (*end != '\0');
}

static void add_group(Example *example) {
    if (*example->at == '?') {
        example->at += strcspn(example->at, ":>)");
        if (!*example->at || *example->at++ == ')') return;
    }
    add_choice(example);
    example->at += *example->at == ')';
}

static void add_atom(Example *example) {
    size_t variable = variable_length(example->at);
    if (variable) {
        text_add_bytes(example->text, example->at, variable);
        example->at += variable;
        return;
    }
    char first = *example->at++;
    if (first == '(') {
        add_group(example);
    } else if (first == '[') {
        add_class(example);
    } else if (first == '.' && (*example->at == '*' || *example->at == '+')) {
        /* Dashes keep it clear of a word boundary on either side. */
        if (example->at - example->start >= 3 && strncmp(example->at - 3, "\\b", 2) == 0)
            text_add_char(example->text, '-');
        text_add(example->text, example->filler);
        if (strncmp(++example->at, "\\b", 2) == 0) text_add_char(example->text, '-');
    } else if (first == '.') {
        text_add_char(example->text, (char)('0' + random_below(example->random, 3)));
    } else if (first == '\\' && *example->at) {
        char letter = *example->at++;
        if (!strchr("bBAz", letter)) text_add_char(example->text, example_of_escape(letter));
    } else if (!strchr("^$?", first)) {
        text_add_char(example->text, first);
        while ((*example->at & 0xC0) == 0x80) text_add_char(example->text, *example->at++);
    }
}

static void add_item(Example *example) {
    const char *atom = example->at;
    size_t before = example->text->length;
    add_atom(example);
    const char *end = example->at;
    unsigned long times = 1;
    if (*end == '{' && is_digit(end[1]) && strchr(end, '}')) {
        times = strtoul(end + 1, NULL, 10);
        end = strchr(end, '}') + 1;
    } else if (*end == '*' || *end == '+' || (*end == '?' && end[-1] != '*' && end[-1] != '+')) {
        times = *end++ == '+' ? 1 : random_below(example->random, 2);
    }
    if (!times) example->text->length = before;
    for (; times > 1 && example->text->length > before && example->text->length < LONGEST_EXAMPLE;
         times--) {
        example->at = atom;
        add_atom(example);
    }
    example->at = end;
}

/* Each alternative is written, and replaces the ones before it with a chance that falls. */
static void add_choice(Example *example) {
    Text *text = example->text;
    size_t start = text->length;
    for (uint32_t count = 1;; count++, example->at++) {
        size_t own = text->length;
        while (*example->at && *example->at != '|' && *example->at != ')') add_item(example);
        size_t length = text->length - own;
        bool is_chosen = random_below(example->random, count) == 0;
        if (is_chosen && length) memmove(text->bytes + start, text->bytes + own, length);
        text->length = is_chosen ? start + length : own;
        if (*example->at != '|') return;
    }
}

void pattern_add_example(const char *pattern, const char *filler, Random *random, Text *text) {
    add_choice(&(Example){pattern, pattern, filler, random, text});
}
