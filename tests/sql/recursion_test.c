#include "tests/sql/lowering.h"

SQL_TEST(a_recursive_union_reads_its_previous_rows_and_takes_no_test_in) {
    EXPECT_TEXT(POSTGRES("WITH RECURSIVE r (n) AS (SELECT id FROM users UNION SELECT n + 1 FROM r "
                         "WHERE n < 9) SELECT n FROM r WHERE n > 5"),
                "SELECT #1 AS n FROM $1\n"
                " $1 WHERE #1 > 5\n"
                "  $1 RECURSIVE UNION $2\n"
                "   SELECT id AS #1 FROM $1\n"
                "    users\n"
                "   SELECT #1 + 1 AS #1 FROM $1\n"
                "    $1 WHERE #1 < 9\n"
                "     previous_rows('r') AS (#1)");
}

SQL_TEST(a_union_that_does_not_read_itself_is_plain) {
    EXPECT_TEXT(POSTGRES("WITH RECURSIVE r AS (SELECT 1 a UNION SELECT 2) SELECT a FROM r"),
                POSTGRES("WITH r AS (SELECT 1 a UNION SELECT 2) SELECT a FROM r"));
}

SQL_TEST(a_recursive_name_is_never_taken_for_a_table) {
    EXPECT_TEXT(
        POSTGRES("WITH RECURSIVE r AS (SELECT a FROM r) SELECT 1"),
        "\"r\" can be read only after its definition, or in the last side of its own UNION, "
        "at: r) SELECT 1");
    EXPECT_TEXT(
        POSTGRES("WITH RECURSIVE r AS (SELECT a FROM s), s AS (TABLE r) SELECT 1"),
        "\"s\" can be read only after its definition, or in the last side of its own UNION, "
        "at: s), s AS (TABLE ");
}
