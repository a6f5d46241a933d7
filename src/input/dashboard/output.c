#include "input/dashboard/output.h"

#include "input/dashboard/reference.h"

#include <strings.h>

static bool has_backslash_escapes(const Output *output) {
    if (output->language == LANGUAGE_PROMQL) return output->context.quote != '`';
    return output->language == LANGUAGE_CLICKHOUSE;
}

bool output_follows_word(const Output *output, const char *word) {
    size_t length = strlen(word), end = output->context.code_end;
    const char *bytes = output->text.bytes;
    return end >= length && strncasecmp(bytes + end - length, word, length) == 0 &&
           (end == length || !is_name_character(bytes[end - length - 1]));
}

char output_last_code(const Output *output) {
    size_t end = output->context.code_end;
    return end ? output->text.bytes[end - 1] : '\0';
}

bool output_in_string(const Output *output) {
    char quote = output->context.quote;
    return output->language == LANGUAGE_PROMQL ? quote != 0 : quote == '\'';
}

bool output_starts_list_item(const Output *output) {
    char last = output_last_code(output);
    return (output->context.open_lists & 1) && (last == '(' || last == '[' || last == ',');
}

static Comment opened_comment(Language language, char previous, char character) {
    if (character == '#' && language != LANGUAGE_POSTGRES) return COMMENT_LINE;
    if (language == LANGUAGE_PROMQL) return COMMENT_NONE;
    if (previous == '-' && character == '-') return COMMENT_LINE;
    return previous == '/' && character == '*' ? COMMENT_BLOCK : COMMENT_NONE;
}

static void follow_code(Output *output, char previous, char character) {
    Context *context = &output->context;
    size_t length = output->text.length;
    bool follows_code = context->code_end == length - 1;
    context->opened_at = length;
    context->comment = opened_comment(output->language, follows_code ? previous : ' ', character);
    if (context->comment) return;
    if (strchr("'\"`", character)) {
        context->quote = character;
    } else if (strchr(BLANKS, character)) {
        if (output_follows_word(output, "select")) context->open_lists &= ~UINT64_C(1);
    } else {
        if (character == '(' || character == '[')
            context->open_lists = context->open_lists << 1 | (output_follows_word(output, "in") ||
                                                              output_follows_word(output, "array"));
        if (character == ')' || character == ']') context->open_lists >>= 1;
        context->code_end = length;
    }
}

void output_add_char(Output *output, char character) {
    Context *context = &output->context;
    size_t length = output->text.length;
    char previous = length ? output->text.bytes[length - 1] : '\0';
    text_add_char(&output->text, character);
    if (context->comment == COMMENT_LINE) {
        if (character == '\n' || character == '\r') context->comment = COMMENT_NONE;
    } else if (context->comment == COMMENT_BLOCK) {
        if (previous == '*' && character == '/' && length > context->opened_at)
            context->comment = COMMENT_NONE;
    } else if (!context->quote) {
        follow_code(output, previous, character);
    } else if (context->escapes_next) {
        context->escapes_next = false;
    } else if (character == context->quote) {
        context->quote = 0;
        context->code_end = length + 1;
    } else {
        context->escapes_next = character == '\\' && has_backslash_escapes(output);
    }
}

void output_add(Output *output, const char *string) {
    for (; *string; string++) output_add_char(output, *string);
}

void output_add_quoted_char(Output *output, char character) {
    char quote = output->context.quote;
    if (quote && has_backslash_escapes(output)) {
        if (character == quote || character == '\\') output_add_char(output, '\\');
    } else if (character == quote) {
        text_add_char(&output->text, quote); /* a doubled quote leaves the context as it is */
        text_add_char(&output->text, quote);
        return;
    }
    output_add_char(output, character);
}

OutputMark output_mark(const Output *output) {
    return (OutputMark){output->text.length, output->context};
}

void output_rewind(Output *output, OutputMark mark) {
    output->text.length = mark.length;
    if (output->text.bytes) output->text.bytes[mark.length] = '\0';
    output->context = mark.context;
}
