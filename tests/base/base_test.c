#include "tests/support/test.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "base/random.h"

#include <math.h>

static const char *reprinted(const char *duration) {
    int64_t milliseconds;
    if (!duration_parse(duration, strlen(duration), &milliseconds)) return "refused";
    Text text = {0};
    text_add_duration(&text, milliseconds);
    const char *printed = test_format("%s", text_string(&text));
    text_free(&text);
    return printed;
}

TEST(durations_take_each_unit_once_and_largest_first) {
    EXPECT_TEXT(reprinted("90m"), "1h30m");
    EXPECT_TEXT(reprinted("1w1ms"), "7d1ms");
    EXPECT_TEXT(reprinted("0s"), "0s");
    const char *refused[] = {"", "5", "m", "5m1h", "5m1m", "1.5h", "5 m", "-5m", "300y"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) EXPECT_TEXT(reprinted(refused[i]), "refused");
}

TEST(a_map_keeps_the_first_value_of_each_key_as_it_grows) {
    Map map = {0};
    uint32_t first[5000];
    memset(first, 0xFF, sizeof first);
    Random random = {1};
    for (uint32_t i = 0; i < 20000; i++) {
        uint32_t key = random_below(&random, COUNT_OF(first));
        if (!EXPECT(map_find(&map, map_key(key, 0, 0, key)) == first[key])) break;
        if (first[key] == NO_INDEX) first[key] = i;
        if (!EXPECT(map_intern(&map, map_key(key, 0, 0, key), i) == first[key])) break;
    }
    map_free(&map);
}

TEST(json_stays_json_whatever_the_text) {
    Text text = {0};
    JsonWriter json = json_writer_open(&text, false);
    json_begin_object(json, NULL);
    json_put_string(json, "quoted", "a\"b\\\n\xC3\xA9");
    json_put_string(json, "not utf-8", "a\xC5z");
    json_put_number(json, "sum", 0.1 + 0.2);
    json_put_number(json, "unbounded", INFINITY);
    json_end_object(json);
    json_writer_close(json);
    EXPECT_TEXT(text_string(&text), "{\"quoted\":\"a\\\"b\\\\\\n\xC3\xA9\",\"not utf-8\":\"a?z\","
                                    "\"sum\":0.3,\"unbounded\":null}");
    text_free(&text);
}

static const char *json_of_string(const char *key, const char *value) {
    Text text = {0};
    JsonWriter json = json_writer_open(&text, false);
    if (key) json_begin_object(json, NULL);
    json_put_string(json, key, value);
    json_writer_close(json);
    const char *written = test_format("%s", text_string(&text));
    text_free(&text);
    return written;
}

TEST(a_member_is_escaped_like_any_string_wherever_the_byte_is) {
    for (size_t length = 1; length < 20; length += 3) {
        for (size_t at = 0; at < length * 255; at++) {
            char value[20] = {0};
            memset(value, 'a', length);
            value[at / 255] = (char)(1 + at % 255);
            EXPECT_TEXT(json_of_string("k", value) + strlen("{\"k\":"),
                        json_of_string(NULL, value));
        }
    }
}

TEST(an_error_can_wrap_itself) {
    Error error;
    fail(&error, "unknown key");
    fail_at(&error, (Position){"a.json", 3, 7}, "q1: %s", error.message);
    EXPECT_TEXT(error.message, "a.json:3:7: q1: unknown key");
}
