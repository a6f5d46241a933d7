#include "tests/input/describe.h"

/* The entries start on line 2. */
static const char *entries(const char *list, const char *items) {
    return read_json(
        test_format("{'query_workload': {'language': 'promql', '%s': [\n%s]}}", list, items));
}

static const char *repeating(const char *members) {
    return entries("repeating_queries", test_format("{'query': 'up', %s}", members));
}

static const char *demand(const char *value) {
    return repeating(test_format("'demand': %s", value));
}

static const char *minutely(const char *members) {
    return repeating(test_format(EVERY_MINUTE ", %s", members));
}

static const char *accuracy(const char *members) {
    return minutely(test_format("'requirements': {'accuracy': {%s}}", members));
}

TEST(each_kind_of_demand) {
    EXPECT_TEXT(demand("{'fixed_interval': 60000}"), "q1 up every 60000\n");
    EXPECT_TEXT(demand("{'fixed_interval_at': {'interval': '1h30m', 'evaluation_phase': '30s'}}"),
                "q1 up every 5400000 phase 30000\n");
    EXPECT_TEXT(
        demand("{'fixed_interval_at': {'interval': 10, 'evaluation_phase': 1800000000000}}"),
        "q1 up every 10 phase 1800000000000\n");
    EXPECT_TEXT(demand("{'scheduled': [30, -10, 30]}"), "q1 up at -10 at 30\n");
    EXPECT_TEXT(demand("{'estimated_rate': {'expected_rate': 0.5, 'valid_for': null}}"),
                "q1 up 0.5 a second\n");
}

TEST(bad_demands) {
    EXPECT_TEXT(demand("{'fixed_interval': 0}"),
                "q1 up unreadable: w.json:2:46: 'fixed_interval' must be whole milliseconds or a "
                "duration such as '5m', from 1ms to 292y, not 0\n");
    EXPECT_CONTAINS(demand("{'fixed_interval': '0s'}"), "not '0s'");
    EXPECT_CONTAINS(demand("{'fixed_interval': 1.5}"), "not 1.5");
    EXPECT_CONTAINS(demand("{'fixed_interval': 1e999}"), "not 1e999");
    EXPECT_CONTAINS(demand("{'fixed_interval': 4294967296}"), "must be below 2^32 ms");
    EXPECT_CONTAINS(demand("'fixed_interval'"), "'demand' needs a value: {'fixed_interval': ...}");
    EXPECT_CONTAINS(demand("{'fixed_interval': 1, 'scheduled': [1]}"), "must have exactly one key");
    EXPECT_CONTAINS(demand("{'scheduled': []}"), "'scheduled' must not be empty");
    EXPECT_CONTAINS(demand("{'scheduled': [1e16]}"), "an item of 'scheduled' must be whole");
    EXPECT_CONTAINS(demand("{'fixed_interval_at': {'interval': 1, 'phase': 0}}"),
                    "unknown key 'phase'; did you mean 'evaluation_phase'?");
    EXPECT_CONTAINS(demand("null"), "an item of 'repeating_queries' lacks the key 'demand'");
}

TEST(keys_that_cannot_take_effect_are_refused) {
    EXPECT_CONTAINS(demand("{'estimated_rate': {'expected_rate': 1, 'observed_at': 5}}"),
                    "'observed_at' is not supported: plans do not depend on the clock");
    EXPECT_CONTAINS(demand("{'estimated_rate': {'expected_rate': 1, 'valid_for': 5}}"),
                    "'valid_for' is not supported");
}

TEST(a_latency_bound) {
    EXPECT_TEXT(minutely("'requirements': {'max_latency_ms': 0.5}"),
                "q1 up every 60000 within 0.5\n");
    EXPECT_TEXT(minutely("'requirements': {'max_latency_ms': '2s'}"),
                "q1 up every 60000 within 2000\n");
    EXPECT_CONTAINS(minutely("'requirements': {'max_latency_ms': -1}"),
                    "'max_latency_ms' must be a number from 0");
    EXPECT_TEXT(minutely("'requirements': {'max_latency_ms': null}"), "q1 up every 60000\n");
}

TEST(batch_entries) {
    EXPECT_TEXT(entries("query_batch", "{'query': 'a', 'invocations': 3},"
                                       "{'query': 'b', 'invocations': 1, 'execute_at': 900,"
                                       " 'predictability': {'predictable': {'known_at': 100}}}"),
                "q1 a 3 times\n"
                "q2 b 1 times at 900 known 100\n");
    EXPECT_CONTAINS(entries("query_batch", "{'query': 'a', 'invocations': 0}"),
                    "'invocations' must be a whole number from 1 to 1e+18, not 0");
    EXPECT_CONTAINS(minutely("'execute_at': 5"), "unknown key 'execute_at'");
}

TEST(predictability) {
    EXPECT_TEXT(minutely("'predictability': 'ad_hoc'"), "q1 up every 60000 unpredictable\n");
    EXPECT_TEXT(minutely("'predictability': 'unknown'"), "q1 up every 60000 unpredictable\n");
    EXPECT_TEXT(minutely("'predictability': 'predictable'"), "q1 up every 60000\n");
    EXPECT_CONTAINS(minutely("'predictability': 'adhoc'"), "did you mean 'ad_hoc'?");
}

TEST(range_evaluations) {
    EXPECT_TEXT(minutely("'range_evaluation': {'step_ms': 1, 'span_ms': 10999}"),
                "q1 up every 60000 step 1 span 10999\n");
    EXPECT_CONTAINS(minutely("'range_evaluation': {'step_ms': 1, 'span_ms': '11s'}"),
                    "has 11001 evaluations, more than the limit of 11000");
    EXPECT_CONTAINS(minutely("'range_evaluation': {'step_ms': '2m', 'span_ms': '5m'}"),
                    "'span_ms' must be a multiple of 'step_ms'");
}

TEST(accuracy_targets) {
    EXPECT_TEXT(accuracy("'max_error': 0.01"), "q1 up every 60000 error 0.01 any failure\n");
    EXPECT_TEXT(accuracy("'max_error': 0.1, 'failure_probability': 0, 'accuracy_metric': 'rank',"
                         "'accuracy_scope': 'per_value'"),
                "q1 up every 60000 error 0.1 rank per value\n");
    EXPECT_TEXT(accuracy("'max_error': 5, 'failure_probability': 0.5,"
                         "'accuracy_scope': {'groups_with_record_share_at_least': 0.2}"),
                "q1 up every 60000 error 5 failure 0.5 share 0.2\n");
    EXPECT_TEXT(accuracy("'max_error': 0, 'accuracy_metric': 'rank'"), "q1 up every 60000\n");
    EXPECT_CONTAINS(accuracy(""), "'accuracy' lacks the key 'max_error'");
    EXPECT_CONTAINS(accuracy("'max_error': 1, 'failure_probability': 2"), "from 0 to 1, not 2");
    EXPECT_CONTAINS(accuracy("'max_error': 1, 'accuracy_metric': 'relativ'"),
                    "unknown accuracy_metric 'relativ'; did you mean 'relative'?");
}

TEST(a_bad_entry_costs_only_itself) {
    EXPECT_TEXT(entries("query_batch", "{'query': 'a', 'invocatons': 1},\n"
                                       "{'query': 'b\\u0000c', 'invocations': 1},\n"
                                       "{'query': 'd', 'query': 'e'},\n"
                                       "'f',\n"
                                       "{'query': 'caf\xE9', 'invocations': 1},\n"
                                       "{'query': '\\udc00', 'invocations': 1},\n"
                                       "{'query': 'g', 'invocations': 1}"),
                "q1 a unreadable: w.json:2:16: unknown key 'invocatons'; did you mean "
                "'invocations'?\n"
                "q2 b?c unreadable: w.json:3:11: 'query' contains a NUL character\n"
                "q3 d unreadable: w.json:4:16: duplicate key 'query'\n"
                "q4  unreadable: w.json:5:1: an item of 'query_batch' must be an object, not 'f'\n"
                "q5 caf? unreadable: w.json:6:11: 'query' is not valid UTF-8\n"
                "q6 ??? unreadable: w.json:7:11: 'query' is not valid UTF-8\n"
                "q7 g 1 times\n");
}

TEST(the_second_query_with_an_id_is_unreadable) {
    EXPECT_TEXT(entries("query_batch", "{'query': 'a', 'invocations': 1, 'id': 'q3'},\n"
                                       "{'query': 'b', 'invocations': 1, 'id': 'errors'},\n"
                                       "{'query': 'c', 'invocations': 1}"),
                "q3 a 1 times\n"
                "errors b 1 times\n"
                "q3 c unreadable: w.json:4:12: the id 'q3' already belongs to the query at "
                "w.json:2:12\n");
}

/* The column of the first '!' in a query that is written as `spelling`, from column 2. */
static uint32_t column_of_mark(const char *spelling) {
    const char *text = json(test_format(
        "{'query_workload': {'language': 'promql', 'query_batch': [{'invocations': 1, 'query':\n"
        "'%s'}]}}",
        spelling));
    Workload workload = {0};
    Error error;
    CHECK(input_parse_workload("w.json", text, strlen(text), &workload, &error));
    const Query *query = workload.queries.items;
    Position position = input_locate(query, strcspn(query->text, "!"));
    EXPECT(position.line == 2);
    workload_free(&workload);
    return position.column;
}

TEST(places_in_a_query_count_characters_as_the_file_has_them) {
    EXPECT(column_of_mark("!") == 2);
    EXPECT(column_of_mark("é😀!") == 4);
    EXPECT(column_of_mark("\\'a\\n!") == 7);
    EXPECT(column_of_mark("\\u00e9\\ud83d\\ude00!") == 20);
}
