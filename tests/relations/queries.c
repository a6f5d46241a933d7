#include "tests/relations/queries.h"

#include "input/input.h"
#include "tests/support/grammar.h"

Workload workload_of_file(const char *path) {
    static const InputOptions options;
    Workload workload = {0};
    Error error;
    EXPECT_THAT(input_read_workload(&path, 1, &options, &workload, &error), "%s", error.message);
    return workload;
}

Workload workload_of_queries(const char *queries) {
    Workload workload = workload_of_file(test_write_file(
        "queries.sql",
        test_format(
            "CREATE TABLE a (ts timestamp NOT NULL, k int, n int, x numeric, s text, d date);\n"
            "CREATE TABLE b (k int, n int, m int, y numeric, s text);\n%s",
            queries)));
    workload.facts.has_default_source = true;
    workload.facts.default_source.rows_held = 40;
    return workload;
}

/* Over a row of a: I is an integer, N a number, T a text and B a truth. In a subquery, C ties a row
 * of b to that row. R is a relation with the columns k, n and s, and G a grouped query. */
static const Grammar grammar = {
    .recursive = "INTBRQ",
    .rules['I'] =
        FORMS("a.n", "a.n", "a.k", "%L", "(%I + %I)", "(%I - %L)", "(%I / 3)", "mod(%I, 4)",
              "(%I / nullif(%I, 0))", "- (%I)", "abs(%I)", "coalesce(%I, %I)", "least(%I, %I)",
              "CASE WHEN %B THEN %I END", "CASE %I WHEN %L THEN %I ELSE %I END", "length(%T)",
              "CAST(a.x AS int)", "(a.d - DATE '2026-01-01')",
              "(SELECT count(*) FROM b WHERE %C)::int", "(SELECT max(b.m) FROM b WHERE %C)",
              "(SELECT b.m FROM b WHERE %C ORDER BY b.m DESC LIMIT 1)"),
    .rules['N'] =
        FORMS("a.x", "a.x", "(a.x * 2)", "(%N + %I)", "(%N / 4)", "coalesce(%N, 1)", "floor(%N)",
              "greatest(%N, %I)", "CASE WHEN %B THEN %N ELSE 3 END", "round(a.x, 1)",
              "extract(minute FROM a.ts)", "(SELECT sum(b.y) FROM b WHERE %C)"),
    .rules['T'] = FORMS("a.s", "a.s", "'v0'", "lower(%T)", "(%T || %I)",
                        "substring(%T FROM 1 FOR 2)", "coalesce(%T, 'none')", "nullif(%T, 'V1')",
                        "concat(%T, %I)", "right(%T, 1)", "(SELECT min(b.s) FROM b WHERE %C)"),
    .rules['B'] =
        FORMS("a.n %O %L", "%I %O %I", "%N %O %L", "%L %O %I", "%T %O %T", "a.s = 'eu'",
              "(%B AND %B)", "(%B OR %B)", "NOT (%B)", "(%B) IS %X TRUE", "(%B) IS %X FALSE",
              "%I IS %X NULL", "%I %X IN (%L, %L)", "%I %X IN (%L, NULL)", "(a.n = 1 OR a.n = 2)",
              "%I %X BETWEEN %L AND 30", "%T %X LIKE 'v_'", "%T ILIKE 'V_'",
              "%I IS %X DISTINCT FROM %I", "(a.k, a.n) %O (%L, %L)", "%I %O ANY (ARRAY[1, %I])",
              "a.d %O DATE '2026-01-31' + INTERVAL '1 month'", "%W",
              "%X EXISTS (SELECT 1 FROM b WHERE %C)", "%I %X IN (SELECT b.k FROM b WHERE %D)",
              "%I %X IN (SELECT b.n FROM b WHERE %C)", "%I %O ALL (SELECT b.m FROM b WHERE %C)",
              "%I %O ANY (SELECT b.m FROM b WHERE %C)",
              "(a.k, a.n) %X IN (SELECT b.k, b.n FROM b WHERE %D)"),
    .rules['C'] =
        FORMS("b.k = a.k", "b.k = a.k", "b.k = a.k AND %D", "b.k = a.k AND b.n %O a.n", "b.s = a.s",
              "%D", "(b.k = a.k OR b.m = a.n)", "b.k = a.k AND a.n %O %L",
              "%X EXISTS (SELECT 1 FROM a AS c WHERE c.k = b.k AND c.n %O a.n)",
              "b.k = a.k AND b.m %O (SELECT count(*) FROM b AS c WHERE c.k = a.k AND c.n %O b.n)"),
    .rules['D'] =
        FORMS("b.m %O %L", "b.k IS NOT NULL", "b.s = 'eu'", "b.y > 100", "b.m IS NULL", "FALSE"),
    .rules['L'] = FORMS("0", "1", "2", "7", "20"),
    .rules['O'] = FORMS("=", "<>", "<", "<=", ">", ">="),
    .rules['X'] = FORMS("", "NOT"),
    .rules['W'] = FORMS("a.ts > now() - INTERVAL '1 hour'", "a.ts >= now() - INTERVAL '5 minutes'",
                        "a.ts >= now() - INTERVAL '2 hours' AND a.ts < now() - INTERVAL '1 hour'",
                        "a.ts > now() - INTERVAL '2 hours' AND a.ts < now() - INTERVAL '1 hour'",
                        "a.ts BETWEEN now() - INTERVAL '1 day' AND now() - INTERVAL '10 minutes'",
                        "now() - INTERVAL '1 month' < a.ts"),
    .rules['M'] =
        FORMS("count(*)", "count(%I)", "sum(%I)", "sum(%N)", "avg(%I)", "min(%T)", "max(%N)",
              "max(a.ts)", "count(DISTINCT %T)", "sum(DISTINCT %I)", "count(*) FILTER (WHERE %B)",
              "sum(%N) FILTER (WHERE %B)", "stddev(%I)", "var_pop(%N)", "bool_or(%B)",
              "sum(a.n) / 2", "percentile_cont(0.9) WITHIN GROUP (ORDER BY %N)",
              "percentile_disc(0.25) WITHIN GROUP (ORDER BY %I DESC)",
              "string_agg(a.s, ',' ORDER BY a.s DESC)", "array_agg(a.n ORDER BY a.n)"),
    .rules['J'] = FORMS("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"),
    .rules['S'] = FORMS("UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"),
    .rules['F'] = FORMS("", "WHERE %B", "WHERE %B", "WHERE %W", "WHERE %W AND %B"),
    .rules['A'] = FORMS("", "DESC", "NULLS FIRST", "DESC NULLS LAST"),
    .rules['R'] = FORMS("SELECT k, n, s FROM b", "SELECT a.k, %I AS n, %T AS s FROM a %F",
                        "SELECT DISTINCT a.k, %I AS n, a.s FROM a %F", "(%R) %S (%R)",
                        "SELECT k, count(*)::int AS n, max(s) AS s FROM (%R) r GROUP BY k",
                        "SELECT k, n, s FROM (%R) r ORDER BY n %A, k %A, s LIMIT 9 OFFSET %L",
                        "SELECT DISTINCT ON (k) k, n, s FROM (%R) r ORDER BY k, n %A, s",
                        "SELECT k, coalesce(q.n, r.n, 5) AS n, r.s FROM (%R) q %J (%R) r USING (k)",
                        "SELECT k, n, s FROM (%R) r WHERE n %O %L OR s IS NULL",
                        "SELECT * FROM (VALUES (1, 2, 'v0'), (2, NULL, 'eu')) v (k, n, s)"),
    .rules['E'] = FORMS("", "", "EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES"),
    .rules['V'] =
        FORMS("rank() OVER (PARTITION BY a.s ORDER BY %I %A)", "dense_rank() OVER (ORDER BY %T %A)",
              "cume_dist() OVER (ORDER BY a.n)", "percent_rank() OVER (ORDER BY a.x %A)",
              "sum(%N) OVER (PARTITION BY a.k)", "count(%I) OVER (ORDER BY a.n %A)",
              "sum(a.x) OVER (ORDER BY a.n %A RANGE BETWEEN %L PRECEDING AND %L FOLLOWING %E)",
              "count(*) OVER (ORDER BY a.ts RANGE INTERVAL '1 hour' PRECEDING)",
              ("max(a.x) FILTER (WHERE %B) OVER (ORDER BY a.n GROUPS BETWEEN 2 PRECEDING AND 1 "
               "PRECEDING %E)")),
    .rules['U'] = FORMS("row_number()", "lag(n)", "lead(n, 2, -1)", "ntile(4)", "first_value(s)",
                        "last_value(n)", "nth_value(k, 2)", "avg(n)"),
    .rules['Q'] = FORMS(
        "SELECT %I, %N, %T, %B FROM a %F", "SELECT %M, %M FROM a %F", "SELECT %M FROM a %F",
        "SELECT a.s, %M FROM a %F GROUP BY a.s",
        "SELECT %I AS g, %M, %M FROM a %F GROUP BY g HAVING count(*) %O 2",
        "SELECT date_trunc('hour', a.ts), %M FROM a %F GROUP BY 1",
        "SELECT a.s, a.k, grouping(a.s, a.k), %M FROM a %F GROUP BY CUBE (a.s, a.k)",
        "SELECT sum(%N) FROM a %F GROUP BY a.s ORDER BY 1 DESC NULLS LAST LIMIT 5 /* in total "
        "order */",
        "SELECT count(*) FROM a %F GROUP BY a.k ORDER BY 1 DESC LIMIT 3 OFFSET 1 /* in total order "
        "*/",
        "SELECT a.n, a.s, b.m FROM a %J b ON a.k = b.k AND %D %F",
        "SELECT a.n, b.m FROM a LEFT JOIN b ON %C AND %B WHERE %D",
        "SELECT a.n, b.m FROM a, b WHERE %C AND %B",
        "SELECT a.n, r.n, r.s FROM a %J (%R) r ON a.k = r.k %F",
        "SELECT a.k, r.* FROM a LEFT JOIN LATERAL (SELECT b.m + a.n, 1 AS one FROM b WHERE %C "
        "ORDER BY b.m LIMIT 2) r ON %B",
        "%R", "%R", "WITH r AS (%R) SELECT r.k, q.n FROM r JOIN r q ON r.k = q.k AND r.n %O q.n",
        "SELECT k, n, s FROM (%R) r ORDER BY s %A, n %A, k %A /* in total order */",
        "SELECT a.n, %V, %V FROM a %F",
        "SELECT * FROM (SELECT a.k, a.s, %V AS v FROM a) r WHERE s = 'eu' OR k < 3",
        "SELECT k, %U OVER (PARTITION BY s ORDER BY n %A, k ROWS BETWEEN 2 PRECEDING AND 1 "
        "FOLLOWING %E) FROM (%R) r",
        "SELECT a.k, g FROM a, generate_series(1, least(%I, 3)) g",
        "WITH RECURSIVE r (k, depth) AS (SELECT a.k, 0 FROM a %F UNION SELECT b.n, depth + 1 FROM "
        "r JOIN b ON b.k = r.k WHERE depth < 3) SELECT * FROM r"),
};

void add_random_query(Random *random, Text *text) {
    grammar_expand(&grammar, random, "%Q;\n", 3 + (int)random_below(random, 3), text);
}

int scaled(int count) {
    const char *scale = getenv("SKETCHPLAN_TEST_EFFORT");
    return scale ? count * (int)strtol(scale, NULL, 10) : count;
}
