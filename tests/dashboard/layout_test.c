#include "tests/dashboard/example.h"

#define PANEL(title, query) "{'title': '" title "', 'targets': [{'expr': '" query "'}]}"
#define TEXTS(...) DESCRIBE(SHOW_TEXT, __VA_ARGS__)
#define IDS(...) DESCRIBE(SHOW_ID, __VA_ARGS__)

TEST(panels_are_found_in_every_classic_layout) {
    EXPECT_TEXT(TEXTS("{'panels': [" PANEL("A", "a") ", {'type': 'row', 'collapsed': true,"
                                                     " 'panels': [" PANEL("B", "b") "]}]}"),
                "a\nb");
    EXPECT_TEXT(TEXTS("{'rows': [{'panels': [" PANEL("A", "a") "]}]}"), "a");
    EXPECT_TEXT(TEXTS("{'meta': {}, 'dashboard': {'panels': [" PANEL("A", "a") "]}}"), "a");
    EXPECT_TEXT(TEXTS("{'kind': 'Dashboard', 'spec': {'panels': [" PANEL("A", "a") "]}}"), "a");
}

TEST(other_documents_are_not_dashboards) {
    EXPECT_TEXT(TEXTS("{'rows': [{'targets': [{'expr': 'a'}]}]}", "[1]", "{'panels': 3}"), "");
}

TEST(the_second_schema_is_read_in_both_versions) {
    EXPECT_TEXT(
        DESCRIBE(
            SHOW_TEXT | SHOW_SCHEDULE,
            "{'spec': {'timeSettings': {'from': 'now-1d', 'to': 'now', 'autoRefresh': '5m'},"
            " 'variables': [{'kind': 'CustomVariable', 'spec': {'name': 'n', 'query': '3,5'}}],"
            " 'elements': {'one': {'spec': {'data': {'spec': {"
            "  'queryOptions': {'maxDataPoints': 24}, 'queries': ["
            "  {'spec': {'query': {'kind': 'DataQuery', 'group': 'prometheus',"
            "                      'spec': {'expr': 'topk($n, a{pod=`$pod`})'}}}},"
            "  {'spec': {'query': {'kind': 'loki', 'spec': {'expr': '{a=`b`}'}}}}]}}}}},"
            " 'layout': {'spec': {'items': [{'spec': {'repeat': {'value': 'pod'},"
            "                                         'element': {'name': 'one'}}}]}}}}"),
        "topk(3, a{pod='${pod__repeat}'}) [any] every 5m over 1d by 1h\n"
        "skipped: it is LogQL, and only PromQL and SQL are planned");
}

TEST(hidden_targets_are_queries_and_empty_ones_are_not) {
    EXPECT_TEXT(TEXTS("{'panels': [7, {'targets': {}}, {'targets': [{'expr': 'a', 'hide': true},"
                      " {'expr': ' '}, {'refId': 'C'}, {'expr': null}, null]}]}"),
                "a");
}

TEST(a_library_panel_is_read_if_the_file_has_it) {
    EXPECT_CONTAINS(DESCRIBE(SHOW_TEXT | SHOW_NOTES,
                             "{'panels': [{'libraryPanel': {'uid': 'u'}}, {'libraryPanel': {}}],"
                             " '__elements': {'u': {'uid': 'u', 'model': " PANEL("A", "a") "}}}"),
                    "d.json:1:62: left out 1 library panel, whose queries are not in the file");
    EXPECT_TEXT(TEXTS("{'panels': [{'libraryPanel': {'uid': 'u'}}],"
                      " '__elements': [{'uid': 'u', 'model': " PANEL("A", "a") "}]}"),
                "a");
}

TEST(a_query_has_its_place_and_its_panels_name) {
    Workload workload =
        example_read((Example){.files = {"{'panels': [\n" PANEL("CPU (5m)", "a[$__range]") "]}"}});
    const Query *query = &workload.queries.items[0];
    EXPECT_TEXT(test_format("%s:%u:%u %s", query->origin.file, query->origin.line,
                            query->origin.column, query->name),
                "d.json:2:45 CPU (5m)");
    workload_free(&workload);
}

TEST(ids_come_from_titles) {
    EXPECT_TEXT(IDS("{'title': 'Nodes / Größe', 'panels': [{'title': 'CPU (5m)', 'targets':"
                    " [{'expr': 'a', 'refId': 'Busy'}, {'expr': 'b'}]}]}"),
                "nodes-größe/cpu-5m/Busy\nnodes-größe/cpu-5m/B");
}

TEST(ids_stay_when_panels_and_files_are_added) {
#define OVERVIEW(uid, panels) "{'title': 'Overview', 'uid': '" uid "', 'panels': [" panels "]}"
#define PANELS PANEL("Load", "a") "," PANEL("Load", "b") "," PANEL("", "c") "," PANEL("Disk", "d")
    const char *before = IDS(OVERVIEW("x", PANELS));
    EXPECT_LACKS(before, "~");
    EXPECT_CONTAINS(
        IDS(OVERVIEW("y", PANELS), OVERVIEW("x", PANEL("Load", "e") "," PANEL("", "f") "," PANELS)),
        before);
}

TEST(copies_are_numbered) {
    const char *file = "{'title': 'T', 'panels': [" PANEL("P", "a") "]}";
    EXPECT_TEXT(IDS(file, file), "t/p/A\nt~2/p/A");
    EXPECT_CONTAINS(IDS("{'panels': [" PANEL("P", "a") "," PANEL("P", "a") "]}"), "/A~2");
}

TEST(a_repeat_has_its_own_value) {
#define BY_POD "{'title': 'P', 'targets': [{'expr': 'up{pod=`$pod`}'}]}"
    EXPECT_TEXT(TEXTS("{'panels': [" BY_POD ", {'type': 'row', 'repeat': 'pod'}, " BY_POD ","
                      " {'type': 'row'}, " BY_POD ","
                      " {'repeat': 'pod', 'targets': [{'expr': 'up{pod=`$pod`, job=`$job`}'}]}]}"),
                "up{pod='${pod}'} [any]\nup{pod='${pod__repeat}'} [any]\nup{pod='${pod}'} [any]\n"
                "up{pod='${pod__repeat}', job='${job}'} [any]");
}

TEST(repeats_that_differ_in_shape_are_queries_of_their_own) {
    EXPECT_TEXT(
        DESCRIBE(
            SHOW_ID | SHOW_TEXT,
            "{'title': 'T', 'templating': {'list': [" SEVERAL("q", "'0.5', '0.9'") "," SEVERAL(
                "by", "'a', 'b'") "]}, 'rows': [{'repeat': 'by', 'panels': ["
                                  "{'title': 'P', 'repeat': 'q', 'targets':"
                                  " [{'expr': 'quantile by ($by) ($q, x)'}, {'expr': 'x'}]}]}]}"),
        "t/p/A/a-0-5: quantile by (a) (0.5, x)\nt/p/A/a-0-9: quantile by (a) (0.9, x)\n"
        "t/p/A/b-0-5: quantile by (b) (0.5, x)\nt/p/A/b-0-9: quantile by (b) (0.9, x)\n"
        "t/p/B: x");
}

TEST(a_saved_repeat_keeps_its_value) {
    EXPECT_TEXT(TEXTS("{'panels': [{'repeatPanelId': 1, 'scopedVars': {'m': {'value': 'load'}},"
                      " 'targets': [{'expr': 'sum($m)'}]}]}"),
                "sum(load)");
}
