#include "tests/diff/example.h"

const char *example_plan(void) {
    return replaced(
        "{'format': 'sketchplan-plan/1', 'id': 'api', 'status': 'optimal', 'cost_model': 'unit',\n"
        " 'cost_per_second': 3.8e-5, 'lower_bound': 3.7999e-5, 'assumptions': ['a is 1', 'b is "
        "2'],\n"
        " 'queries': [\n"
        "  {'id': 'p50', 'origin': 'api.json:3', 'text': 'median', 'status': 'planned',\n"
        "   'node': 'half', 'latency_ms': 20, 'target': {'metric': null, 'error': 0.05}},\n"
        "  {'id': 'p99', 'origin': 'api.json:4', 'text': 'tail', 'status': 'planned',\n"
        "   'node': 'most', 'latency_ms': 30, 'target': {'metric': null, 'error': 0.03}}],\n"
        " 'nodes': [\n"
        "  {'id': 'scan', 'operator': 'Scan', 'source': 'latency', 'inputs': [],\n"
        "   'timing': 'ingestion_time', 'lifetime': 'none', 'cost_per_second': 4e-6},\n"
        "  {'id': 'chain', 'operator': 'SummaryTumblingWindowChain', 'inputs': ['scan'],\n"
        "   'summary': {'family': 'DDSketch', 'alpha': 0.02}, 'window_ms': 60000, 'keys': "
        "['job'],\n"
        "   'timing': 'ingestion_time', 'retention_ms': 3600000, 'cost_per_second': 3e-5},\n"
        "  {'id': 'half', 'operator': 'SummaryEstimate', 'expression': 'quantile(0.5) from $1',\n"
        "   'summary': {'family': 'DDSketch', 'alpha': 0.02}, 'inputs': ['chain'],\n"
        "   'cost_per_second': 1e-6},\n"
        "  {'id': 'most', 'operator': 'SummaryEstimate', 'expression': 'quantile(0.99) from $1',\n"
        "   'summary': {'family': 'DDSketch', 'alpha': 0.02}, 'inputs': ['chain'],\n"
        "   'cost_per_second': 3e-6}]}\n",
        "'", "\"");
}

const char *replaced(const char *text, const char *part, const char *replacement) {
    EXPECT_CONTAINS(text, part);
    Text result = {0};
    for (const char *found; (found = strstr(text, part)); text = found + strlen(part)) {
        text_add_bytes(&result, text, (size_t)(found - text));
        text_add(&result, replacement);
    }
    const char *whole = test_format("%s%s", text_string(&result), text);
    text_free(&result);
    return whole;
}

Diff diff_of(const char *old, const char *fresh, double tolerance) {
    Diff diff = {.name = {test_write_file("old.json", old), test_write_file("new.json", fresh)},
                 .tolerance = tolerance};
    Error error = {0};
    EXPECT_THAT(diff_paths(&diff, &error), "%s", error.message);
    return diff;
}

const char *sentences_of(const char *old, const char *fresh, double tolerance) {
    Diff diff = diff_of(old, fresh, tolerance);
    Text text = {0};
    for (uint32_t i = 0; diff.changes.count && i < diff.changes.items[0].findings.count; i++) {
        describe_finding(&diff.changes.items[0].findings.items[i], UINT32_MAX, &text);
        text_add_char(&text, '\n');
    }
    const char *sentences = test_format("%s", text_string(&text));
    text_free(&text);
    diff_free(&diff);
    return sentences;
}
