#include "input/dashboard/comparison.h"

#include "frontend/sql/text/token.h"

#define OPERATOR_CHARACTERS "<>=!-+*/%^|&~@#?:"
#define COMPARISONS "= == <> != < <= > >= like ilike"
#define CONDITION_STARTS "( , and or not on when where prewhere having"
#define CONDITION_ENDS                                                                             \
    ") , ; and or then group order having limit union window join inner left right full cross "    \
    "where"

static bool is_among(Slice word, const char *words) {
    return word_is_among(word.start, slice_length(word), words);
}

static bool is_operator_character(char character) {
    return character && strchr(OPERATOR_CHARACTERS, character);
}

static bool is_column_character(char character) {
    return is_name_character(character) || (character & 0x80) ||
           (character && strchr(".\"`", character));
}

static bool is_column(Slice word) {
    return slice_length(word) && is_column_character(*word.start) &&
           !strchr(".0123456789", *word.start) &&
           !is_among(word, "true false null not any all end");
}

static bool belong_together(char first, char second) {
    return (is_column_character(first) && is_column_character(second)) ||
           (is_operator_character(first) && is_operator_character(second));
}

/* These two take a name, an operator or any one character off a text. */
static Slice take_first(Slice *text) {
    *text = slice_trim(*text, BLANKS);
    const char *start = text->start;
    if (slice_length(*text)) text->start++;
    while (slice_length(*text) && belong_together(*start, *text->start)) text->start++;
    return (Slice){start, text->start};
}

static Slice take_last(Slice *text) {
    *text = slice_trim(*text, BLANKS);
    const char *end = text->end;
    if (slice_length(*text)) text->end--;
    while (slice_length(*text) && belong_together(text->end[-1], end[-1])) text->end--;
    return (Slice){text->end, end};
}

static bool is_absent_or_among(Slice word, const char *words) {
    return !slice_length(word) || is_among(word, words);
}

/* Takes `=`, `NOT LIKE`, `BETWEEN` or `BETWEEN x AND` off the end, where x has no blanks. */
static bool take_last_comparison(Slice *text) {
    Slice word = take_last(text);
    if (is_among(word, "and")) {
        *text = slice_trim(*text, BLANKS);
        while (slice_length(*text) && !strchr(BLANKS, text->end[-1])) text->end--;
        word = take_last(text);
        TRY(is_among(word, "between"));
    }
    TRY(is_among(word, COMPARISONS " between"));
    Slice shorter = *text;
    if (is_among(take_last(&shorter), "not")) *text = shorter;
    return true;
}

/* Otherwise it is a part of a name, or a function. */
static bool ends_operand(Slice rest) {
    return !slice_length(rest) || !(is_column_character(*rest.start) || strchr("($", *rest.start));
}

bool is_compared_with_column(const Output *output, Slice rest) {
    const char *written = output->text.bytes ? output->text.bytes : "";
    Slice before = {written, written + output->context.code_end}, left = before;
    if (take_last_comparison(&left)) return ends_operand(rest) && is_column(take_last(&left));
    return is_absent_or_among(take_last(&before), CONDITION_STARTS) &&
           is_among(take_first(&rest), COMPARISONS) && is_column(take_first(&rest)) &&
           is_absent_or_among(take_first(&rest), CONDITION_ENDS);
}
