/* Streams JSON into a Text, with no document tree. Every call takes the key to write first, or
 * NULL inside an array and at the top. */
#pragma once

#include "base/text.h"
#include "base/vector.h"

#include <stdbool.h>

typedef struct {
    struct yajl_gen_t *generator;
    Text *text;
} JsonWriter;

/* An indented document ends with a newline; a compact one is one line without. */
JsonWriter json_writer_open(Text *text, bool indented);
void json_writer_close(JsonWriter writer);

/* For items of an array that is a member of a document's top level. Another writer of the same
 * kind can then take any run of them, as it stands, with json_put_items. */
JsonWriter json_writer_open_items(Text *text, bool indented);
void json_put_items(JsonWriter writer, const char *items, size_t length);

void json_begin_object(JsonWriter writer, const char *key);
void json_end_object(JsonWriter writer);
void json_begin_array(JsonWriter writer, const char *key);
void json_end_array(JsonWriter writer);

void json_put_null(JsonWriter writer, const char *key);
void json_put_bool(JsonWriter writer, const char *key, bool value);
void json_put_integer(JsonWriter writer, const char *key, int64_t value);
/* Null for 0, which stands for unknown. */
void json_put_known_integer(JsonWriter writer, const char *key, int64_t value);
/* Twelve digits, so that the last bits of a sum do not show. Null unless finite. */
void json_put_number(JsonWriter writer, const char *key, double value);
/* Null for NULL. */
void json_put_string(JsonWriter writer, const char *key, const char *value);
void json_put_strings(JsonWriter writer, const char *key, const StringVector *strings);
