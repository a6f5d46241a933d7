/* What the printed trees do not show: which nodes are equal, and their flags and traits. */
#include "tests/sql/lowering.h"

static bool same_tree(const Node *a, const Node *b) {
    bool same = SAME_ID(a->operation, b->operation);
    for (uint32_t i = 0; same && i < a->input_count; i++)
        same = same_tree(a->inputs[i], b->inputs[i]);
    return same;
}

/* Below the final SELECT. */
static bool same_work(const char *first, const char *second) {
    Session session;
    session_open(&session, LANGUAGE_POSTGRES);
    const Node *a = session_run(&session, first), *b = session_run(&session, second);
    bool same = EXPECT(a && b) && a && b && same_tree(a->inputs[0], b->inputs[0]);
    session_close(&session);
    return same;
}

static uint8_t traits_of(const char *expression) {
    Session session;
    session_open(&session, LANGUAGE_POSTGRES);
    const Node *root = session_run(&session, test_format("SELECT %s FROM http", expression));
    uint8_t traits =
        root ? operation_term_traits(&session.ir, operation_of(&session.ir, root->operation))
             : 0xFF;
    session_close(&session);
    return traits;
}

SQL_TEST(spelling_and_aliases_leave_no_trace) {
    EXPECT(same_work("SELECT service, median(latency) a FROM http"
                     " WHERE ts > now() - interval '1 hour' AND bytes > 5 GROUP BY 1",
                     "WITH h AS (SELECT service s, latency l, ts t FROM http x WHERE 5 < x.bytes)"
                     " SELECT percentile_cont(.5) WITHIN GROUP (ORDER BY l) b FROM h"
                     " WHERE CURRENT_TIMESTAMP - INTERVAL 60 MINUTE < t GROUP BY s"));
    EXPECT(same_work("SELECT a.id FROM users a JOIN users b ON a.id = b.id + 1",
                     "SELECT x.id AS k FROM users x, users y WHERE x.id = y.id + 1"));
}

SQL_TEST(different_work_is_never_equal) {
    EXPECT(!same_work("SELECT sum(bytes / 2) FROM http", "SELECT sum(bytes / 2.0) FROM http"));
    EXPECT(!same_work("SELECT 1 FROM t WHERE a = 9007199254740992",
                      "SELECT 1 FROM t WHERE a = 9007199254740993"));
    EXPECT(!same_work("SELECT sum(a.x) FROM a JOIN b ON a.k = b.j",
                      "SELECT sum(b.x) FROM a JOIN b ON a.k = b.j"));
    EXPECT(
        !same_work("SELECT 1 FROM t WHERE random() < 0.5", "SELECT 1 FROM t WHERE random() < 0.5"));
}

SQL_TEST(a_correlated_node_depends_on_its_enclosing_relation) {
    Session session;
    session_open(&session, LANGUAGE_POSTGRES);
    const char *query = "SELECT (SELECT count(*) FROM http WHERE user_id = u.id) FROM users u";
    const Node *all = session_run(&session, query);
    const Node *some = session_run(&session, test_format("%s WHERE name = 'a'", query));
    EXPECT(all && some && !same_tree(all->inputs[0]->inputs[1], some->inputs[0]->inputs[1]));
    session_close(&session);

    const char *nested = "SELECT (SELECT (SELECT count(*) FROM http WHERE user_id = %s.id)"
                         " FROM users b) FROM users a";
    EXPECT(!same_work(test_format(nested, "a"), test_format(nested, "b")));
}

SQL_TEST(a_view_or_cte_that_is_read_twice_is_one_node) {
    const char *definitions[] = {"CREATE VIEW v AS SELECT count(*) n FROM http;",
                                 "WITH v AS (SELECT count(*) n FROM http)"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        Session session;
        session_open(&session, LANGUAGE_POSTGRES);
        const Node *root = session_run(
            &session, test_format("%s SELECT n FROM v UNION SELECT n + 1 FROM v", definitions[i]));
        Node *const *sides = root ? root->inputs[0]->inputs : NULL;
        EXPECT(sides && sides[0]->inputs[0] == sides[1]->inputs[0]);
        session_close(&session);
    }
}

static uint32_t scan_flags(Language language, const char *query) {
    Session session;
    session_open(&session, language);
    const Node *node = session_run(&session, query);
    while (node && node->input_count) node = node->inputs[0];
    uint32_t flags = node ? operation_of(&session.ir, node->operation)->flags : 0;
    session_close(&session);
    return flags;
}

SQL_TEST(scans_say_what_they_read) {
    EXPECT(scan_flags(LANGUAGE_POSTGRES, "SELECT ts FROM http") == (FLAG_TABLE | FLAG_ALL_ROWS));
    EXPECT(scan_flags(LANGUAGE_CLICKHOUSE, "SELECT ts FROM http WHERE ts > now() - 60") ==
           (FLAG_TABLE | FLAG_CLICKHOUSE));
}

SQL_TEST(terms_say_whether_they_can_fail_or_vary) {
    EXPECT(traits_of("CASE WHEN NOT region LIKE 'a%' THEN coalesce(bytes, 0) / 2 END") == 0);
    EXPECT(traits_of("date_trunc('hour', ts), toStartOfInterval(ts, INTERVAL 5 MINUTE)") == 0);
    EXPECT(traits_of("date_trunc(region, ts)") == TERM_CAN_FAIL);
    EXPECT(traits_of("region LIKE service") == TERM_CAN_FAIL);
    EXPECT(traits_of("region::int") == TERM_CAN_FAIL);
    EXPECT(traits_of("1 % bytes") == TERM_CAN_FAIL);
    EXPECT(traits_of("today()") == TERM_VARIES);
    EXPECT(traits_of("CURRENT_DATE") == TERM_VARIES);
    EXPECT(traits_of("'yesterday'::date") == (TERM_VARIES | TERM_CAN_FAIL));
    EXPECT(traits_of("age(ts)") == (TERM_VARIES | TERM_CAN_FAIL));
    EXPECT(traits_of("random()") == (TERM_VOLATILE | TERM_VARIES | TERM_CAN_FAIL));
}
