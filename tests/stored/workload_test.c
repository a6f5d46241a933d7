#include "input/input.h"
#include "pipeline/pipeline.h"
#include "tests/support/test.h"
#include "workload/columns.h"

static bool same_bytes(const Text *a, const Text *b) {
    return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

static Text plan_of(Workload *workload) {
    PlanOptions options = plan_options_default();
    Planning *planning = planning_begin(workload, &options);
    Error error;
    Text plan = {0};
    if (planning_finish(planning, &error)) planning_write(planning, FORMAT_JSON, &plan);
    planning_free(planning);
    return plan;
}

TEST(an_unpacked_workload_packs_and_plans_like_the_original) {
    Error error;
    Corpus *corpus = corpus_open(SOURCE_ROOT "/corpus", &(InputOptions){0}, &error);
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        Workload original = {0}, copy = {0};
        bool ignores_guarantees;
        EXPECT(corpus_read(corpus, i, &original, &ignores_guarantees, &error));
        Text packed = {0}, again = {0};
        workload_pack(&original, &packed);
        Text expected = plan_of(&original);
        workload_free(&original);

        EXPECT(workload_unpack(packed.bytes, packed.length, &copy, &error));
        workload_pack(&copy, &again);
        EXPECT(same_bytes(&packed, &again));
        text_free(&packed);
        Text actual = plan_of(&copy);
        EXPECT_CONTAINS(text_string(&actual), "sketchplan-plan/1");
        EXPECT_TEXT(text_string(&actual), text_string(&expected));
        workload_free(&copy);
        text_free(&again);
        text_free(&actual);
        text_free(&expected);
    }
    corpus_close(corpus);
}

static const View oldest = {.name = "a", .statement = "CREATE VIEW a AS SELECT 1"};
static const View dropped = {.name = "a", .older = &oldest, .is_in_order = true};
static const int64_t times[] = {5, 8};
static const char *no_readouts[1];
static const SupportedSummary supported[] = {{"Kll", NULL, 0}, {"Hll", no_readouts, 0}};

static Text pack_example(void) {
    Workload workload = {.id = "w",
                         .deployment = {.supported_summaries = supported,
                                        .supported_summary_count = COUNT_OF(supported)}};
    Query query = {.id = "q",
                   .text = "",
                   .views = &dropped,
                   .schedule = {SCHEDULE_TIMES, .times = times, .time_count = COUNT_OF(times)}};
    VECTOR_PUSH(&workload.queries, query);
    query.views = &oldest;
    VECTOR_PUSH(&workload.queries, query);
    VECTOR_PUSH(&workload.unread, "broken.json");
    facts_add_entry(&workload.facts, (SourceFacts){.name = "up", .series_count = 7});
    Text packed = {0};
    workload_pack(&workload, &packed);
    workload_free(&workload);
    return packed;
}

TEST(shared_lists_stay_shared_and_empty_differs_from_unstated) {
    Text packed = pack_example();
    Workload copy = {0};
    Error error;
    EXPECT(workload_unpack(packed.bytes, packed.length, &copy, &error));
    const Query *queries = copy.queries.items;
    EXPECT(queries[0].views->older == queries[1].views && !queries[0].views->statement);
    EXPECT_TEXT(queries[1].views->statement, oldest.statement);
    EXPECT(queries[0].schedule.times == queries[1].schedule.times);
    EXPECT(queries[1].schedule.times[1] == 8 && !queries[1].name && !*queries[1].text);
    const SupportedSummary *summaries = copy.deployment.supported_summaries;
    EXPECT(!summaries[0].readouts && summaries[1].readouts && !copy.deployment.excluded_candidates);
    EXPECT(facts_find_entry(&copy.facts, "up")->series_count == 7);
    VECTOR_PUSH(&copy.unread, "another.json");
    EXPECT_TEXT(copy.unread.items[0], "broken.json");
    workload_free(&copy);
    text_free(&packed);
}

/* Packing reads all that was loaded, so the sanitizers see any pointer that leads astray. */
static bool unpacks(const Text *packed, size_t length) {
    Workload copy = {0};
    Error error;
    Text again = {0};
    bool loaded = workload_unpack(packed->bytes, length, &copy, &error);
    if (loaded) workload_pack(&copy, &again);
    workload_free(&copy);
    text_free(&again);
    return loaded;
}

TEST(damaged_bytes_are_refused_or_load_within_bounds) {
    Text packed = pack_example();
    size_t refused = 0;
    for (size_t at = 0; at < packed.length; at++) {
        EXPECT(!unpacks(&packed, at));
        for (int change = 1; change < 256; change += 127) {
            packed.bytes[at] = (char)(packed.bytes[at] ^ change);
            refused += !unpacks(&packed, packed.length);
            packed.bytes[at] = (char)(packed.bytes[at] ^ change);
        }
    }
    EXPECT(refused > packed.length);
    text_free(&packed);
}
