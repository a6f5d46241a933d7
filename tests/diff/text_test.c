#include "tests/diff/example.h"

#include "base/random.h"
#include "report/diff/snapshot_name.h"

static Source source_of(const char *text) { return (Source){text, strlen(text), {"plan", 1, 1}}; }

static bool match(const char *a, const char *b) {
    Source left = source_of(a), right = source_of(b);
    return plan_texts_match(&left, &right);
}

TEST(only_white_space_outside_strings_is_passed_over) {
    EXPECT(match("{\"a\":[1,2]}\n", "{ \"a\": [\r\n\t1, 2 ] }"));
    EXPECT(!match("{\"a b\":1}", "{\"ab\":1}"));
    EXPECT(!match("{\"a\\\" b\":1}", "{\"a\\\"  b\":1}"));
    EXPECT(!match("{\"a\":1}", "{\"a\":1}x"));
    EXPECT(!match("{\"a\":[1", "{\"a\":[1"));
    EXPECT(!match("{\"a\\", "{\"a\\"));
}

TEST(a_snapshot_has_a_line_for_each_query_and_node) {
    Source source = source_of(
        "{\"id\":\"a,{\\\"\",\"none\":[],\"nodes\":[{\"k\":[1,2],\"s\":{}},{\"k\":[]}]}\n");
    Text text = {0};
    plan_text_lay_out(&source, &text);
    EXPECT_TEXT(text_string(&text), "{\n"
                                    "  \"id\": \"a,{\\\"\",\n"
                                    "  \"none\": [],\n"
                                    "  \"nodes\": [\n"
                                    "    {\"k\": [1, 2], \"s\": {}},\n"
                                    "    {\"k\": []}\n"
                                    "  ]\n"
                                    "}\n");
    text_free(&text);
}

/* Stored snapshots are found by these names, so they must never change. */
TEST(ordinary_ids_are_paths_and_others_end_in_their_hash) {
    Arena arena = {0};
    EXPECT_TEXT(snapshot_name("team a/api.v2", &arena), "team a/api.v2.json");
    EXPECT_TEXT(snapshot_name("../up", &arena), "___up~68d3ccc34cf790adfbe7e0fc5692bb2c.json");
    arena_free(&arena);
}

static const char *random_id(Random *random) {
    const char *pieces[] = {"a",     "b",  "/", ".", "..",
                            ".json", "\n", "~", "_", test_format("%0200d", 0)};
    const char *id = "";
    for (uint32_t i = random_below(random, 7); i > 0; i--)
        id = test_format("%s%s", id, pieces[random_below(random, COUNT_OF(pieces))]);
    return id;
}

TEST(no_id_leaves_the_folder_or_takes_the_name_of_another) {
    Arena arena = {0};
    Random random = {1};
    Map ids = {0}, names = {0};
    for (int i = 0; i < 5000; i++) {
        const char *id = random_id(&random), *name = snapshot_name(id, &arena);
        EXPECT_THAT(!strchr("./", *name) && !strstr(name, "/.") && !strstr(name, "//") &&
                        !strstr(name, ".json/") && !strchr(name, '\n'),
                    "%s", name);
        for (const char *part = name; part; part = strchr(part + 1, '/'))
            EXPECT(strcspn(part + 1, "/") < 255);
        /* An id may also be spelled as another's name is. */
        const char *mimic = test_format("%.*s", (int)(strlen(name) - strlen(".json")), name);
        map_intern(&ids, hash_string(id), 0);
        map_intern(&ids, hash_string(mimic), 0);
        map_intern(&names, hash_string(name), 0);
        map_intern(&names, hash_string(snapshot_name(mimic, &arena)), 0);
    }
    EXPECT(ids.count > 2000 && names.count == ids.count);
    map_free(&ids);
    map_free(&names);
    arena_free(&arena);
}
