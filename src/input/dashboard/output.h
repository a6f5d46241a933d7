/* A query's text as it is written out, knowing at each point whether that is code, a string or a
 * comment. It follows the output, not the input, since a variable's value may hold quotes. */
#pragma once

#include "base/text.h"
#include "workload/workload.h"

typedef enum { COMMENT_NONE, COMMENT_LINE, COMMENT_BLOCK } Comment;

typedef struct {
    char quote; /* of the open quotation, or 0 */
    bool escapes_next;
    Comment comment;
    size_t code_end;     /* past the last character that is not blank, quoted or a comment */
    size_t opened_at;    /* past the opening of the quotation or comment */
    uint64_t open_lists; /* a bit for each open bracket, set if it holds a list of values */
} Context;

typedef struct {
    Text text;
    Language language;
    Context context;
} Output;

void output_add_char(Output *output, char character);
void output_add(Output *output, const char *string);

/* Escaped, if need be, so that the open quotation goes on. */
void output_add_quoted_char(Output *output, char character);

typedef struct {
    size_t length;
    Context context;
} OutputMark;

OutputMark output_mark(const Output *output);
void output_rewind(Output *output, OutputMark mark);

/* Whether the code so far, or before the open quotation, ends with this word in either case. */
bool output_follows_word(const Output *output, const char *word);

/* The last character of that code, or 0. */
char output_last_code(const Output *output);

/* In a string, as opposed to a quoted name in SQL. */
bool output_in_string(const Output *output);

/* At the start of an item of IN (...) or of an array. */
bool output_starts_list_item(const Output *output);
