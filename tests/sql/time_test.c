#include "tests/sql/lowering.h"

SQL_TEST(each_lower_bound_closes_its_own_end) {
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts > now() - INTERVAL '5 minutes' AND "
                         "bytes > 0"),
                "SELECT ts FROM $1\n"
                " $1 DURING (now() - 5m, now()]\n"
                "  http BY TIME ts WHERE bytes > 0");
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts >= CURRENT_TIMESTAMP - '1 day "
                         "02:00:00'::interval"),
                "SELECT ts FROM $1\n"
                " $1 DURING [now() - 1d2h, now())\n"
                "  http BY TIME ts");
    EXPECT_TEXT(CLICKHOUSE("SELECT v FROM t WHERE now() - 5 * 60 <= At"),
                "SELECT v FROM $1\n"
                " $1 DURING [now() - 5m, now())\n"
                "  t BY TIME At");
}

SQL_TEST(a_matching_upper_bound_is_a_shift) {
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts >= now() - interval '1h' AND ts < now()"
                         " - interval '5m'"),
                "SELECT ts FROM $1\n"
                " $1 DURING [now() - 55m, now())\n"
                "  $1 AS OF now() - 5m\n"
                "   http BY TIME ts");
}

SQL_TEST(ends_that_do_not_match_keep_a_filter) {
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts BETWEEN now() - interval '1 hour' AND "
                         "now()"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts >= now() - INTERVAL '1 hour'\n"
                "  $1 DURING (now() - 1h1ms, now()]\n"
                "   http BY TIME ts");
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts > now() - interval '1 hour' AND ts < "
                         "now()"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts < now()\n"
                "  $1 DURING (now() - 1h, now()]\n"
                "   http BY TIME ts");
}

SQL_TEST(months_are_covered_and_filtered) {
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts > now() - interval '2' month"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts > now() - INTERVAL '2 months'\n"
                "  $1 DURING (now() - 62d, now()]\n"
                "   http BY TIME ts");
}

SQL_TEST(other_tests_on_the_time_read_all_rows) {
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts < now() - interval '1 hour'"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts < now() - INTERVAL '1 hour'\n"
                "  http");
    EXPECT_TEXT(POSTGRES("SELECT ts FROM http WHERE ts > now() - interval '1h' AND ts <= now()"
                         " - interval '2h'"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts > now() - INTERVAL '1 hour' AND ts <= now() - INTERVAL '2 hours'\n"
                "  http");
    EXPECT_TEXT(POSTGRES("SELECT id FROM users WHERE name > now() - interval '1 hour'"),
                "SELECT id FROM $1\n"
                " $1 WHERE name > now() - INTERVAL '1 hour'\n"
                "  users");
    EXPECT_TEXT(CLICKHOUSE("SELECT ts FROM http FINAL WHERE ts > now() - 60"),
                "SELECT ts FROM $1\n"
                " $1 WHERE ts > now() - 60\n"
                "  http FINAL");
}

SQL_TEST(the_fields_of_an_interval_print_by_name) {
    EXPECT_TEXT(POSTGRES("SELECT a::interval day to second(3) x, b::interval(2) y, c::interval "
                         "month z FROM t"),
                "SELECT CAST(a AS interval day to second(3)) AS x, CAST(b AS interval(2)) AS y, "
                "CAST(c AS interval month) AS z FROM $1\n"
                " t");
}
