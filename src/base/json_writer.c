#include "base/json_writer.h"

#include "base/digits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

static void append(void *text, const char *bytes, size_t length) {
    text_add_bytes(text, bytes, length);
}

JsonWriter json_writer_open(Text *text, bool indented) {
    yajl_gen generator = yajl_gen_alloc(NULL);
    CHECK(generator);
    yajl_gen_config(generator, yajl_gen_print_callback, append, text);
    yajl_gen_config(generator, yajl_gen_beautify, (int)indented);
    yajl_gen_config(generator, yajl_gen_indent_string, "  ");
    yajl_gen_config(generator, yajl_gen_validate_utf8, 1);
    return (JsonWriter){generator, text};
}

void json_writer_close(JsonWriter writer) { yajl_gen_free(writer.generator); }

static void require(yajl_gen_status status) { CHECK(status == yajl_gen_status_ok); }

/* Whether it is ASCII that needs no escape, tested eight bytes at a time. A byte's top bit is set
 * by its own, or by a borrow from taking a space, or 1 after matching a quote or a backslash. */
static bool is_plain(const char *text, size_t length) {
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t word = ones * ' ', found = 0;
    for (size_t at = 0; at < length; at += 8) {
        if (length >= 8)
            memcpy(&word, text + MIN(at, length - 8), 8);
        else
            for (size_t i = 0; i < length; i++) word = word << 8 | (uint8_t)text[i];
        found |= word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                 ((word ^ ones * '\\') - ones);
    }
    return !(found & ones << 7);
}

static void put_text(JsonWriter writer, const char *text) {
    size_t length = strlen(text);
    yajl_gen_status status = yajl_gen_string(writer.generator, (const unsigned char *)text, length);
    if (status == yajl_gen_invalid_string) {
        /* A file name can hold any bytes, but JSON must be UTF-8. */
        unsigned char *plain = ALLOCATE(unsigned char, length);
        for (size_t i = 0; i < length; i++)
            plain[i] = text[i] & 0x80 ? '?' : (unsigned char)text[i];
        status = yajl_gen_string(writer.generator, plain, length);
        free(plain);
    }
    require(status);
}

/* yajl's two passes over each byte took a fifth of a large plan's time, so
 * for plain text it writes an empty string, which is then filled. */
static void put_text_quickly(JsonWriter writer, const char *text) {
    size_t length = strlen(text);
    if (!is_plain(text, length)) {
        put_text(writer, text);
        return;
    }
    require(yajl_gen_string(writer.generator, (const unsigned char *)"", 0));
    writer.text->length--;
    CHECK(writer.text->bytes[writer.text->length] == '"');
    text_add_bytes(writer.text, text, length);
    text_add_char(writer.text, '"');
}

static yajl_gen after_key(JsonWriter writer, const char *key) {
    if (key) put_text_quickly(writer, key);
    return writer.generator;
}

void json_begin_object(JsonWriter writer, const char *key) {
    require(yajl_gen_map_open(after_key(writer, key)));
}

void json_end_object(JsonWriter writer) { require(yajl_gen_map_close(writer.generator)); }

void json_begin_array(JsonWriter writer, const char *key) {
    require(yajl_gen_array_open(after_key(writer, key)));
}

void json_end_array(JsonWriter writer) { require(yajl_gen_array_close(writer.generator)); }

void json_put_null(JsonWriter writer, const char *key) {
    require(yajl_gen_null(after_key(writer, key)));
}

void json_put_bool(JsonWriter writer, const char *key, bool value) {
    require(yajl_gen_bool(after_key(writer, key), value));
}

void json_put_integer(JsonWriter writer, const char *key, int64_t value) {
    /* yajl would call sprintf. */
    if (value >= 0 && value < 100000000000)
        json_put_number(writer, key, (double)value);
    else
        require(yajl_gen_integer(after_key(writer, key), value));
}

void json_put_known_integer(JsonWriter writer, const char *key, int64_t value) {
    if (value)
        json_put_integer(writer, key, value);
    else
        json_put_null(writer, key);
}

void json_put_number(JsonWriter writer, const char *key, double value) {
    if (!isfinite(value)) {
        json_put_null(writer, key);
        return;
    }
    char digits[DIGITS_BYTES];
    size_t length = twelve_digits(value, digits);
    require(yajl_gen_number(after_key(writer, key), digits, length));
}

void json_put_string(JsonWriter writer, const char *key, const char *value) {
    if (!value) {
        json_put_null(writer, key);
        return;
    }
    after_key(writer, key);
    put_text_quickly(writer, value);
}

JsonWriter json_writer_open_items(Text *text, bool indented) {
    JsonWriter writer = json_writer_open(text, indented);
    json_begin_object(writer, NULL);
    json_begin_array(writer, "");
    text_clear(text);
    return writer;
}

void json_put_strings(JsonWriter writer, const char *key, const StringVector *strings) {
    json_begin_array(writer, key);
    for (uint32_t i = 0; i < strings->count; i++) json_put_string(writer, NULL, strings->items[i]);
    json_end_array(writer);
}

/* yajl passes a number's text on unread, after the comma and the indentation that it needs. */
void json_put_items(JsonWriter writer, const char *items, size_t length) {
    size_t separator = strspn(items, ",\n ");
    if (length > separator)
        require(yajl_gen_number(writer.generator, items + separator, length - separator));
}
