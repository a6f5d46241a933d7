#include "tests/input/describe.h"

#include "frontend/promql/promql.h"
#include "input/document.h"

static void add_value(Text *text, const Value *value) {
    const char *quote = value->kind == VALUE_STRING ? "'" : "";
    if (value->text) {
        text_format(text, "%s%s%s", quote, value->kind == VALUE_NULL ? "null" : value->text, quote);
        return;
    }
    text_add(text, value->kind == VALUE_LIST ? "[" : "{");
    FOR_EACH_CHILD(child, value) {
        if (value->kind == VALUE_OBJECT) text_format(text, "%s=", child->key);
        add_value(text, child);
        if (child->next) text_add(text, " ");
    }
    text_add(text, value->kind == VALUE_LIST ? "]" : "}");
}

/* The list of documents, or the error. */
static const char *tree(const char *yaml) {
    Source source = {yaml, strlen(yaml), {"r.yml", 1, 1}};
    Arena arena = {0};
    Text text = {0};
    const Value *root;
    Error error;
    if (document_parse(&source, NULL, SYNTAX_YAML, &arena, &root, &error))
        add_value(&text, root);
    else
        text_add(&text, error.message);
    const char *result = plain(text_string(&text));
    text_free(&text);
    arena_free(&arena);
    return result;
}

TEST(yaml_scalars_and_documents) {
    EXPECT_TEXT(tree(""), "[]");
    EXPECT_TEXT(tree("# nothing\n---\n---\nnull\n---\n{}\n"), "[null null {}]");
    EXPECT_TEXT(tree("[1, 1e3, '1', !!str 1, 5m, True, on, ~, '']"),
                "[[1 1e3 '1' '1' '5m' True 'on' null '']]");
    EXPECT_TEXT(tree("a: |\r\n  x\r\n  y\r\nb:\r\n"), "[{a='x\ny\n' b=null}]");
}

TEST(local_keys_win_over_merged_ones_and_earlier_merges_over_later) {
    EXPECT_TEXT(tree("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}\n- *b"),
                "[[{x=1 y=1} {y=2 z=2} {x=3 y=1 z=2} {y=2 z=2}]]");
    EXPECT_TEXT(tree("- &a {x: 1}\n- &b {<<: *a, y: 2}\n- {<<: *b}"),
                "[[{x=1} {y=2 x=1} {y=2 x=1}]]");
    EXPECT_TEXT(tree("[&a 1, &a 2, *a]"), "[[1 2 2]]");
    EXPECT_TEXT(tree("{<<: 5}"), "r.yml:1:6: '<<' must be an object, not 5");
}

static const char *repeated(const char *part, int count) {
    return count ? test_format("%s%s", part, repeated(part, count - 1)) : "";
}

TEST(aliases_and_nesting_are_bounded) {
    EXPECT_TEXT(tree("a: &a [1, *a]"), "r.yml:1:11: invalid YAML: the alias *a contains itself");
    EXPECT_TEXT(tree("a: *b"), "r.yml:1:4: invalid YAML: the alias *b has no anchor");
    const char *bomb = "- &a0 x\n", *tower = bomb;
    for (int i = 0; i < 70; i++) {
        bomb = test_format("%s- &a%d [*a%d, *a%d]\n", bomb, i + 1, i, i);
        tower = test_format("%s- &a%d [*a%d]\n", tower, i + 1, i);
    }
    EXPECT_CONTAINS(tree(bomb), "aliases expand the file past the limit");
    EXPECT_CONTAINS(tree(tower), "r.yml:65:9: nested deeper than the limit of 64 levels");
    EXPECT_TEXT(tree(repeated("[", 100)), "r.yml:1:65: nested deeper than the limit of 64 levels");
}

TEST(broken_yaml_names_its_cause) {
    EXPECT_TEXT(tree("a:\n\tb: 1"), "r.yml:2:1: invalid YAML: a tab is used for indentation");
    EXPECT_TEXT(tree("é: 1\nb: caf\xE9 noir"),
                "r.yml:2:8: invalid YAML: the text is not valid UTF-8");
    EXPECT_CONTAINS(tree("a: 1\nb: 'open\nc: 2\n"),
                    "r.yml:2:4: invalid YAML: found unexpected end");
    EXPECT_CONTAINS(tree("```yaml\na: 1\n```"), "remove the Markdown code fence");
    EXPECT_CONTAINS(tree("- a:\u00A01\n  b: 2"), "has a no-break space");
    EXPECT_CONTAINS(tree("summary: {{ $labels.job }} is down"), "put quotes around text with '{{'");
    EXPECT_TEXT(tree("a: 1\nb: {{ threshold }}"),
                test_format("r.yml:2:5: %s", plain(TEMPLATE_CAUSE)));
    EXPECT_CONTAINS(tree("{{- if .Values.on }}\na: 1\n{{- end }}"), "unrendered Helm or Jinja");
    EXPECT_CONTAINS(tree("a:\n{% for x in y %}\n- 1\n{% endfor %}"), "unrendered Helm or Jinja");
}

/* The file has one rule, with one "!" in it, which input_locate must find. */
static bool is_located(const char *name, const char *file) {
    Position expected = position_after((Position){name, 1, 1}, file, strcspn(file, "!"));
    Workload workload = {0};
    Error error;
    Position found = {0};
    if (input_parse_workload(name, file, strlen(file), &workload, &error)) {
        const Query *query = workload.queries.items;
        found = input_locate(query, strcspn(query->text, "!"));
    }
    workload_free(&workload);
    return EXPECT_THAT(found.line == expected.line && found.column == expected.column,
                       "found %u:%u, not %u:%u, in\n%s", found.line, found.column, expected.line,
                       expected.column, file);
}

TEST(places_in_a_query_are_found_in_every_scalar_style) {
    const char *scalars[] = {
        "a + !",
        "é{x=\"\\\\\"}\n    +\n\n      b ! # comment",
        "\n    a + !",
        "'a{x=''é''}\n    + !'",
        "\"a{x=\\\"\\u00e9\\x41\\\"}\\n\\t\\x20+ \\\n    \\ b\n    !\"",
        "|\n    a\n      + # é\n\n    !\n",
        "|+2 # comment\r\n\r\n      a\r\n    + !\r\n\r\n",
        ">-\n    a\n    +\n\n      b !\n",
        "&anchor # comment\n    'a !'",
    };
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        is_located("r.yml", test_format("# 😀\n- alert: Ä\n  expr: %s", scalars[i]));
}

TEST(places_inside_a_config_map_are_those_of_the_outer_file) {
    is_located("c.yml", "data:\n  r.yml: |\n    rules:\n    - alert: A\n      expr: >\n"
                        "        a\n        + !\n");
    is_located("c.yml",
               "data:\n  r.yml: \"rules:\\n- alert: A\\n  expr: \\\"a{x=\\\\\\\"é\\\\\\\"}\\\n"
               "    \\ + !\\\"\\n\"\n");
    is_located("c.yml", "data:\n  r.json: |-\n    {\"rules\": [\n"
                        "      {\"alert\": \"A\", \"expr\": \"a{x=\\\"1\\\"}\\n+ !\"}]}\n");
    is_located("c.json",
               "{\"data\": {\"rules\": \"rules:\\n- alert: A\\n  expr: 'x \\u003e !'\"}}");
}

static const char *printed(const char *query) {
    Ir ir;
    ir_init(&ir);
    Arena arena = {0};
    PromqlError error;
    Node *node = promql_lower(&ir, &arena, query, (PromqlRequest){0}, &error);
    Text text = {0};
    if (EXPECT_THAT(node, "%s", query)) promql_print(&ir, node, &text);
    const char *result = test_format("%s", text_string(&text));
    text_free(&text);
    arena_free(&arena);
    ir_free(&ir);
    return result;
}

static const char *quoted(const char *query, char quote) {
    const char *result = "";
    for (const char *at = query; *at; at++) {
        bool is_special = *at == quote || (quote == '"' && *at == '\\');
        result = test_format("%s%s%c", result, !is_special ? "" : quote == '"' ? "\\" : "'", *at);
    }
    return test_format("%c%s%c", quote, result, quote);
}

TEST(a_printed_query_survives_yaml_quoting) {
    const char *queries[] = {"rate(cpu_total[5m]) * on (pod) group_left (team) owner_info",
                             "x * on (pod) group_left () (y + z)",
                             "m{host=~\"a\\\\.b\", note='say \"hi\"'}"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *text = printed(queries[i]);
        const char *styles[] = {text, quoted(text, '\''), quoted(text, '"'),
                                test_format("|\n    %s\n", text)};
        for (size_t j = 0; j < COUNT_OF(styles); j++) {
            const char *file = test_format("- record: r\n  expr: %s", styles[j]);
            Workload workload = {0};
            Error error;
            if (EXPECT(input_parse_workload("r.yml", file, strlen(file), &workload, &error)))
                EXPECT_TEXT(printed(workload.queries.items[0].text), text);
            workload_free(&workload);
        }
    }
}
