#include "tests/export/example.h"

Example *example_of_path(const char *path, Terms terms) {
    Example *example = ALLOCATE(Example, 1);
    Workload *workload = &example->workload;
    rule_set_watch(&example->rules, workload, &example->input);
    Error error;
    bool is_read = input_read_workload(&path, 1, &example->input, workload, &error);
    if (is_read && terms.stores_for_free) {
        const char *prices = test_write_file(
            "prices.json", "{\"cost_model\": {\"usage_over_time\": {\"cost_per_cpu_op\": 1e-14, "
                           "\"cost_per_scanned_byte\": 1e-15, \"cost_per_memory_byte_second\": 0, "
                           "\"cost_per_disk_byte_second\": 0}}}");
        is_read = input_read_cost_inputs(prices, &workload->arena, &workload->deployment, &error);
    }
    EXPECT_THAT(is_read, "%s", error.message);
    PlanOptions options = plan_options_default();
    example->export = export_plan(&example->rules, workload, &options, terms.options);
    return example;
}

Example *example_of(const char *yaml, Terms terms) {
    return example_of_path(test_write_file("rules.yml", yaml), terms);
}

void example_free(Example *example) {
    export_free(&example->export);
    rule_set_free(&example->rules);
    workload_free(&example->workload);
    free(example);
}

const char *example_file(const Example *example, uint32_t first, uint32_t count, bool is_changed) {
    RuleSet some = example->rules;
    some.groups.items += first;
    some.groups.count = count;
    Export export = {.rules = &some, .edits = example->export.edits + first};
    if (!is_changed) export.edits = ARENA_NEW(&export.arena, GroupEdits, count);
    for (uint32_t i = 0; !is_changed && i < count; i++)
        export.edits[i].expressions =
            ARENA_NEW(&export.arena, const char *, some.groups.items[i].rules.count);
    ExportedFiles files = export_rule_files(&export);
    CHECK(files.count == 1);
    const char *text = test_format("%s", text_string(&files.items[0].text));
    exported_files_free(&files);
    arena_free(&export.arena);
    return text;
}
