#include "report/export/word_index.h"

#include "replay/promql/patterns.h"
#include "tests/support/grammar.h"
#include "tests/support/test.h"

static bool is_found(const char *pattern, const char *name) {
    WordIndex index = {0};
    word_index_add(&index, pattern, 0);
    IntegerVector numbers = word_index_find(&index, name);
    bool found = numbers.count;
    VECTOR_FREE(&numbers);
    word_index_free(&index);
    return found;
}

TEST(a_name_without_a_patterns_words_does_not_find_it) {
    const char *const patterns[] = {"node_.*",         ".*_errors",   "up|down_.+",
                                    "(node|kube)_.*",  "node_[a-z]+", "node_(cpu)?.*",
                                    ".*_errors_\\d{2}"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        EXPECT_THAT(!is_found(patterns[i], "job:hits:sum_rate5m"), "%s", patterns[i]);
    EXPECT(is_found(".*:hits:.*", "job:hits:sum_rate5m"));
    EXPECT(is_found("", "job:hits:sum_rate5m"));
}

TEST(every_pattern_that_matches_is_found) {
    const Grammar grammar = {
        .recursive = "P",
        .rules = {['P'] = FORMS("%W", "%P%P", "%P%P", "%P|%P", "(%P)%R", "(?i)%P"),
                  ['W'] = FORMS("a%R", "b%R", "ab%R", "bab", "A", ":", ".%R", "[a|b]%R", "\\x61",
                                "\\|", "a\\Q\\E?", "\\Qb|\\E"),
                  ['R'] = FORMS("", "", "", "?", "*", "+", "{0,2}"),
                  ['N'] = FORMS("%L", "%L%L", "%L%L%L", "%L%L%L%L"),
                  ['L'] = FORMS("a", "b", "ab", ":")}};
    Random random = {1};
    Text source = {0}, name = {0};
    uint32_t matched = 0;
    for (int trial = 0; trial < 3000; trial++, text_clear(&source)) {
        grammar_expand(&grammar, &random, "%P", 4, &source);
        Pattern *pattern = pattern_compile(source.bytes, source.length);
        CHECK(pattern);
        for (int i = 0; i < 20; i++, text_clear(&name)) {
            grammar_expand(&grammar, &random, "%N", 1, &name);
            bool matches;
            if (!pattern_decides(pattern, name.bytes, &matches) || !matches) continue;
            matched++;
            EXPECT_THAT(is_found(source.bytes, name.bytes), "%s on %s", source.bytes, name.bytes);
        }
        pattern_free(pattern);
    }
    EXPECT(matched > 1000);
    text_free(&source);
    text_free(&name);
}
