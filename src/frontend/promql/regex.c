/* PCRE2 and RE2 disagree on many escapes, classes and group headers, so those are read here, by
 * RE2's rules. PCRE2 gets an outline of the pattern that is valid if the pattern is, and matches
 * the empty string if the pattern does: `(?i)(ab|\d{0,9})+` becomes `(?>xx|x?)+`. With atomic
 * groups and no counts, the outline neither backtracks nor grows when compiled. */
#include "frontend/promql/regex.h"

#include "base/utf8.h"
#include "frontend/promql/literal.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* RE2's limits. Counts that are nested multiply. */
enum { MOST_REPEATS = 1000, DEEPEST_GROUP = 1000 };

typedef struct {
    Parser *parser;
    const char *place, *at, *end;
    char *output;
    bool lacks_named_classes; /* noted so that the search for :] fails at most once */
    char *after_repeat;       /* where the output stood after the last repeat */
    uint32_t depth;
    uint32_t last_repeats;               /* the product of the counts in the last item */
    uint16_t repeats[DEEPEST_GROUP + 1]; /* the largest such product in each open group */
} Outline;

static _Noreturn void refuse(Outline *outline, const char *problem) {
    promql_refuse(outline->parser, outline->place, "invalid regular expression: %s", problem);
}

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static bool skip(Outline *outline, const char *prefix) {
    if (strncmp(outline->at, prefix, strlen(prefix)) != 0) return false;
    outline->at += strlen(prefix);
    return true;
}

static void add(Outline *outline, const char *piece) {
    outline->output = stpcpy(outline->output, piece);
}

static void add_item(Outline *outline, const char *piece, uint32_t repeats) {
    add(outline, piece);
    outline->last_repeats = repeats;
    outline->repeats[outline->depth] = (uint16_t)MAX(outline->repeats[outline->depth], repeats);
}

/* An item that takes a character, and one that holds on the empty string. */
static void add_character(Outline *outline) { add_item(outline, "x", 1); }
static void add_assertion(Outline *outline) { add_item(outline, "(?>)", 1); }

/* ---- Characters and classes ---- */

static uint32_t read_digits(Outline *outline, uint32_t base, size_t least, size_t most) {
    uint32_t value = 0;
    size_t count = 0;
    for (; count < most && digit_value(*outline->at) < base; count++) {
        value = value * base + digit_value(*outline->at++);
        value = MIN(value, LAST_CODE_POINT + 1);
    }
    if (count < least) refuse(outline, "an escape lacks digits");
    return value;
}

static uint32_t read_character(Outline *outline) {
    static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
    uint32_t code;
    if (!skip(outline, "\\")) {
        outline->at += utf8_decode(outline->at, &code);
        return code;
    }
    if (outline->at == outline->end) refuse(outline, "it ends in a backslash");
    char kind = *outline->at;
    if (kind == '0' || (digit_value(kind) < 8 && digit_value(outline->at[1]) < 8))
        return read_digits(outline, 8, 1, 3);
    if (is_digit(kind) || kind == 'g' || kind == 'k') refuse(outline, "RE2 has no backreferences");
    outline->at++;
    if (kind == 'x') {
        if (!skip(outline, "{")) return read_digits(outline, 16, 2, 2);
        code = read_digits(outline, 16, 1, SIZE_MAX);
        if (code > LAST_CODE_POINT || !skip(outline, "}")) refuse(outline, "invalid \\x{...}");
        return code;
    }
    if (is_one_of(kind, letters)) return (uint32_t)controls[strchr(letters, kind) - letters];
    if (kind & 0x80) refuse(outline, "only ASCII characters can be escaped");
    if (is_letter(kind))
        refuse(outline, arena_format(outline->parser->arena, "RE2 has no \\%c here", kind));
    return (uint32_t)kind;
}

/* PCRE2 knows the names of scripts and categories. {0} keeps the class from having any effect. */
static void read_unicode_class(Outline *outline) {
    bool has_braces = skip(outline, "{");
    if (has_braces) skip(outline, "^");
    const char *name = outline->at;
    if (has_braces)
        while (is_name_character(*outline->at)) outline->at++;
    else if (is_letter(*outline->at))
        outline->at++;
    size_t length = (size_t)(outline->at - name);
    if (!length || (has_braces && !skip(outline, "}"))) refuse(outline, "invalid Unicode class");
    add(outline, "\\p{");
    outline->output = mempcpy(outline->output, name, length);
    add(outline, "}{0}");
}

static bool read_class_escape(Outline *outline) {
    if (*outline->at != '\\' || !is_one_of(outline->at[1], "dDsSwWpP")) return false;
    outline->at += 2;
    if ((outline->at[-1] | 0x20) == 'p') read_unicode_class(outline);
    return true;
}

static bool read_named_class(Outline *outline) {
    static const char *const names[] = {"alnum", "alpha", "ascii", "blank", "cntrl",
                                        "digit", "graph", "lower", "print", "punct",
                                        "space", "upper", "word",  "xdigit"};
    if (outline->lacks_named_classes || strncmp(outline->at, "[:", 2) != 0) return false;
    const char *name = outline->at + 2 + (outline->at[2] == '^');
    const char *close = memmem(name, (size_t)(outline->end - name), ":]", 2);
    outline->lacks_named_classes = !close;
    if (!close) return false;
    size_t length = (size_t)(close - name);
    outline->at = close + 2;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0) return true;
    refuse(outline, "unknown class name");
}

static void read_class(Outline *outline) {
    skip(outline, "^");
    do {
        if (outline->at == outline->end) refuse(outline, "missing closing ]");
        if (read_named_class(outline) || read_class_escape(outline)) continue;
        uint32_t low = read_character(outline);
        if (outline->end - outline->at >= 2 && outline->at[1] != ']' && skip(outline, "-") &&
            read_character(outline) < low)
            refuse(outline, "a range in a class runs backwards");
    } while (!skip(outline, "]"));
    add_character(outline);
}

static void read_quotation(Outline *outline) {
    for (; outline->at < outline->end && !skip(outline, "\\E"); outline->at++)
        if ((*outline->at & 0xC0) != 0x80) add_character(outline);
}

/* ---- Groups and repeats ---- */

/* What follows `(?`. Returns whether it opens a group, as `(?i)` does not. */
static bool read_group_header(Outline *outline) {
    if (skip(outline, "=") || skip(outline, "!") || skip(outline, "<=") || skip(outline, "<!"))
        refuse(outline, "RE2 has no lookahead or lookbehind");
    if (skip(outline, "P<") || skip(outline, "<")) {
        const char *name = outline->at;
        while (is_name_character(*outline->at)) outline->at++;
        if (outline->at == name || !skip(outline, ">")) refuse(outline, "invalid group name");
        return true;
    }
    outline->at += strspn(outline->at, "imsU");
    if (*outline->at == '-' && is_one_of(outline->at[1], "imsU"))
        outline->at += 1 + strspn(outline->at + 1, "imsU");
    if (skip(outline, ":")) return true;
    if (!skip(outline, ")")) refuse(outline, "RE2 has no such group or flag");
    return false;
}

static void open_group(Outline *outline) {
    if (skip(outline, "?") && !read_group_header(outline)) return;
    if (outline->depth == DEEPEST_GROUP) refuse(outline, "groups are nested too deeply");
    outline->repeats[++outline->depth] = 1;
    add(outline, "(?>");
}

static void close_group(Outline *outline) {
    if (!outline->depth) refuse(outline, "unmatched closing parenthesis");
    add_item(outline, ")", outline->repeats[outline->depth--]);
}

static bool read_count(Outline *outline, uint32_t *count) {
    if (!is_digit(*outline->at) || (*outline->at == '0' && is_digit(outline->at[1]))) return false;
    *count = read_digits(outline, 10, 1, SIZE_MAX);
    return true;
}

/* With no upper limit, `most` is what RE2 has to unroll. A { that starts no count is a literal. */
static bool read_repeat(Outline *outline, uint32_t *least, uint32_t *most) {
    const char *start = outline->at;
    *least = *start == '+';
    *most = 1;
    if (skip(outline, "*") || skip(outline, "+") || skip(outline, "?")) return true;
    if (skip(outline, "{") && read_count(outline, least)) {
        *most = *least;
        if (skip(outline, ",") && !read_count(outline, most)) *most = MAX(*least, 1);
        if (skip(outline, "}")) return true;
    }
    outline->at = start;
    return false;
}

static bool translate_repeat(Outline *outline) {
    uint32_t least, most;
    if (!is_one_of(*outline->at, "*+?{") || !read_repeat(outline, &least, &most)) return false;
    if (least > most) refuse(outline, "the counts in {} run backwards");
    if (most * outline->last_repeats > MOST_REPEATS) refuse(outline, "more than 1000 repeats");
    /* Flags let one repeat follow another, as in `a+(?i)*`, and the outline takes them as one. */
    if (outline->after_repeat && outline->output == outline->after_repeat &&
        *--outline->output == '?')
        least = 0;
    add_item(outline, least ? "+" : "?", most * outline->last_repeats);
    outline->after_repeat = outline->output;
    skip(outline, "?");
    if (read_repeat(outline, &least, &most))
        refuse(outline, "RE2 has no possessive or doubled repeats");
    return true;
}

static void translate_item(Outline *outline) {
    if (translate_repeat(outline)) return;
    if (skip(outline, "("))
        open_group(outline);
    else if (skip(outline, ")"))
        close_group(outline);
    else if (skip(outline, "["))
        read_class(outline);
    else if (skip(outline, "|"))
        add(outline, "|");
    else if (skip(outline, "\\Q"))
        read_quotation(outline);
    else if (skip(outline, "^") || skip(outline, "$") || skip(outline, "\\A") ||
             skip(outline, "\\z") || skip(outline, "\\B"))
        add_assertion(outline);
    else {
        /* Like a character, a word boundary is not found in the empty string. */
        if (!skip(outline, "\\b") && !read_class_escape(outline)) read_character(outline);
        add_character(outline);
    }
}

/* ---- Checking ---- */

static bool match_empty_string(const pcre2_code *code) {
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    CHECK(data);
    int result = pcre2_match(code, (PCRE2_SPTR) "", 0, 0, 0, data, NULL);
    pcre2_match_data_free(data);
    return result >= 0;
}

static void check_outline(Outline *outline, const char *text, bool *matches_empty) {
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    CHECK(context);
    pcre2_set_parens_nest_limit(context, DEEPEST_GROUP + 1);
    int status;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, (PCRE2_SIZE)(outline->output - text),
                      PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE, &status, &offset, context);
    pcre2_compile_context_free(context);
    /* The size is checked after the syntax, and RE2 allows far more. */
    if (!code && status != PCRE2_ERROR_PATTERN_TOO_LARGE) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(status, message, sizeof message);
        refuse(outline, (const char *)message);
    }
    if (matches_empty) *matches_empty = code && match_empty_string(code);
    pcre2_code_free(code);
}

/* Most patterns are like `5..` or `get|list.*`, and need no library. */
static bool check_plain(const char *at, const char *end, bool *matches_empty) {
    bool found = false, can_repeat = false;
    size_t required = 0; /* the characters that this alternative must take */
    for (; at < end; at++) {
        switch (*at) {
        case '|':
            found |= required == 0;
            required = 0;
            can_repeat = false;
            break;
        case '*':
        case '?':
        case '+':
            if (!can_repeat) return false;
            required -= *at != '+';
            can_repeat = false;
            break;
        case '\\':
        case '(':
        case ')':
        case '[':
        case '{':
        case '^':
        case '$': return false;
        default:
            if (*at & 0x80) return false;
            required++;
            can_repeat = true;
        }
    }
    if (matches_empty) *matches_empty = found || required == 0;
    return true;
}

static void check_pattern(Parser *parser, const char *place, Symbol pattern, bool closes_groups,
                          bool *matches_empty) {
    const char *bytes = symbol_text(&parser->ir->symbols, pattern);
    size_t length = symbol_length(&parser->ir->symbols, pattern);
    if (check_plain(bytes, bytes + length, matches_empty)) return;

    /* No byte of the pattern gives more than four of the outline. */
    char *text = ARENA_NEW(parser->arena, char, 4 * length + 1);
    Outline outline = {
        .parser = parser, .place = place, .at = bytes, .end = bytes + length, .output = text};
    if (!promql_is_utf8(bytes, length)) refuse(&outline, "it is not UTF-8");
    while (outline.at < outline.end) translate_item(&outline);
    while (closes_groups && outline.depth) close_group(&outline);
    check_outline(&outline, text, matches_empty);
}

void promql_check_matcher(Parser *parser, const char *place, Symbol pattern, bool *matches_empty) {
    check_pattern(parser, place, pattern, false, matches_empty);
}

void promql_check_replace_pattern(Parser *parser, const char *place, Symbol pattern) {
    check_pattern(parser, place, pattern, true, NULL);
}
