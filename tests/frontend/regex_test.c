#include "tests/frontend/lowering.h"

/* Whether the pattern matches the empty string, or else why it is invalid. */
static const char *judge(const char *pattern) {
    static const char invalid[] = "error at 4: invalid regular expression: ";
    const char *outcome = reprint(test_format("{a=~`%s`}", pattern));
    if (strncmp(outcome, invalid, strlen(invalid)) == 0) return outcome + strlen(invalid);
    bool matches_empty = is_refusal(outcome);
    EXPECT(is_refusal(reprint(test_format("{a!~`%s`}", pattern))) != matches_empty);
    return matches_empty ? "empty" : "not empty";
}

TEST(regex_matches_the_empty_string) {
    EXPECT_EXAMPLES(judge, {"", "empty"}, {"a|b*c?", "empty"}, {"a*b|.+", "not empty"},
                    {"é*", "empty"}, {"(?i)^(ab|\\d{0,9})+$", "empty"}, {"(a|b){2,}?", "not empty"},
                    {"\\B\\A\\z\\Q\\E", "empty"}, {"\\b", "not empty"}, {"\\Qab\\E*", "not empty"});
}

TEST(regex_accepts_what_re2_has) {
    EXPECT_EXAMPLES(judge, {"[\\d-x][:alpha:][[.a.]][]a][^]-]", "not empty"},
                    {"[[:^word:]\\p{Greek}]*\\PL?\\p{^Lu}*", "empty"},
                    {"(?P<1>a)(?<1>b)(?sU-im:c)", "not empty"},
                    {"\\x{10FFFF}\\x41\\012\\0\\_\\v", "not empty"}, {"a{,2}{b}{01}", "not empty"},
                    {"^*", "empty"}, {"a+(?i)?", "empty"}, {"((a{10}){10}){0,10}", "empty"});
}

TEST(regex_refuses_what_re2_lacks) {
    EXPECT_EXAMPLES(judge, {"(a)\\1", "RE2 has no backreferences"},
                    {"a(?!b)", "RE2 has no lookahead or lookbehind"},
                    {"(?<=a)b", "RE2 has no lookahead or lookbehind"},
                    {"a++", "RE2 has no possessive or doubled repeats"},
                    {"(?>a)", "RE2 has no such group or flag"},
                    {"(?x)a", "RE2 has no such group or flag"}, {"a\\Z", "RE2 has no \\Z here"},
                    {"[\\b]", "RE2 has no \\b here"}, {"a{1001}", "more than 1000 repeats"},
                    {"(a{100}b){11}", "more than 1000 repeats"});
}

TEST(regex_refuses_malformed_patterns) {
    EXPECT_EXAMPLES(
        judge, {"(a", "missing closing parenthesis"}, {"a)", "unmatched closing parenthesis"},
        {"[a", "missing closing ]"}, {"[z-a]", "a range in a class runs backwards"},
        {"[[:vowel:]]", "unknown class name"}, {"a{2,1}", "the counts in {} run backwards"},
        {"a\\", "it ends in a backslash"});
}

TEST(regex_passes_on_the_findings_of_the_library) {
    EXPECT_CONTAINS(judge("*a"), "quantifier");
    EXPECT_CONTAINS(judge("\\p{Elvish}"), "unknown property");
}

TEST(regex_can_be_long_and_ambiguous) {
    Text text = {0};
    for (int i = 0; i < 200; i++) text_add(&text, "(|a*)");
    EXPECT_TEXT(judge(test_format("%sb|", text_string(&text))), "empty");
    for (int i = 0; i < 20000; i++) text_format(&text, "host\\.%d|", i);
    EXPECT_TEXT(judge(test_format("(%slast)", text_string(&text))), "not empty");
    text_free(&text);
}

TEST(regex_of_label_replace_is_checked) {
    EXPECT_TEXT(reprint("label_replace(x, 'a', '$1', 'b', '(?=c)')"),
                "error at 33: invalid regular expression: RE2 has no lookahead or lookbehind");
}
