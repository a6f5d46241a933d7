#include "frontend/sql/bind/functions.h"

#include "frontend/sql/text/token.h"

#include <strings.h>

static bool has_prefix_among(const char *name, size_t length, const char *prefixes) {
    while (*prefixes) {
        size_t size = strcspn(prefixes, " ");
        if (size <= length && strncasecmp(name, prefixes, size) == 0) return true;
        prefixes += size + (prefixes[size] == ' ');
    }
    return false;
}

ScalarKind scalar_kind(const char *name) {
    static const char *const names[] = {
        [SCALAR_TOTAL] = "coalesce ifnull nvl nullif if multiif greatest least lower upper length "
                         "char_length concat btrim ltrim rtrim trim left right replace strpos "
                         "position starts_with startswith endswith empty notempty isnull "
                         "isnotnull tostring tomonday tohour tominute toyear tomonth toyyyymm "
                         "toyyyymmdd todayofweek todayofmonth md5 cityhash64 has mapcontains",
        [SCALAR_TOTAL_IF_CONSTANT] = "date_trunc datetrunc date_bin time_bucket date_part extract "
                                     "round",
        [SCALAR_NOW] = "now now64 current_timestamp transaction_timestamp statement_timestamp",
        [SCALAR_TIMED] = "today yesterday curdate current_date current_time localtime "
                         "localtimestamp utctimestamp utc_timestamp unix_timestamp uptime",
        [SCALAR_VOLATILE] = "uuid gen_random_uuid clock_timestamp timeofday nextval currval "
                            "lastval setval setseed nowinblock neighbor blocknumber blocksize "
                            "sleep sleepeachrow pg_sleep arrayshuffle array_shuffle array_sample "
                            "uuidv4 uuidv7 fuzzbits",
        [SCALAR_EXPANDS] = "unnest arrayjoin generate_series generate_subscripts regexp_matches "
                           "regexp_split_to_table string_to_table json_array_elements "
                           "jsonb_array_elements json_array_elements_text json_object_keys "
                           "jsonb_array_elements_text jsonb_object_keys jsonb_path_query "
                           "json_each jsonb_each json_each_text jsonb_each_text",
    };
    size_t length = strlen(name);
    for (ScalarKind kind = SCALAR_TOTAL; kind <= SCALAR_EXPANDS; kind++)
        if (word_is_among(name, length, names[kind])) return kind;
    /* These look up other tables, which change. */
    if (has_prefix_among(name, length, "dictget dicthas dictisin joinget")) return SCALAR_TIMED;
    if (has_prefix_among(name, length, "tostartof")) return SCALAR_TOTAL_IF_CONSTANT;
    if (has_prefix_among(name, length,
                         "rand generateuuid generateulid generatesnowflake uuid_generate "
                         "rownumberin runningdifference runningaccumulate"))
        return SCALAR_VOLATILE;
    return SCALAR_OTHER;
}

static Function known_aggregate(const char *name, size_t length) {
    static const struct {
        Function function;
        const char *names;
    } known[] = {
        {FUNCTION_COUNT, "count"},
        {FUNCTION_SUM, "sum"},
        {FUNCTION_AVG, "avg mean"},
        {FUNCTION_MIN, "min"},
        {FUNCTION_MAX, "max"},
        {FUNCTION_SAMPLE_STDDEV, "stddev stddev_samp stddevsamp"},
        {FUNCTION_SAMPLE_STDVAR, "variance var var_samp var_sample varsamp"},
        {FUNCTION_STDDEV, "stddev_pop stddevpop"},
        {FUNCTION_STDVAR, "var_pop var_population varpop"},
        /* Only those that interpolate. */
        {FUNCTION_QUANTILE, "percentile_cont approx_percentile_cont median approx_median quantile "
                            "quantile_cont quantiletdigest mediantdigest quantileexactinclusive"},
        {FUNCTION_DISTINCT, "approx_distinct approx_count_distinct countdistinct uniq uniqexact "
                            "uniqcombined uniqcombined64 uniqhll12 uniqtheta"},
        {FUNCTION_NAMED,
         "any any_value anylast anyheavy argmin argmax arg_min arg_max min_by max_by bit_and "
         "bit_or bit_xor bool_and bool_or every corr mode percentile_disc first_value last_value "
         "entropy histogram topk topkweighted avgweighted sumkahan sumcount sumwithoverflow "
         "deltasum deltasumtimestamp retention windowfunnel sequencematch sequencecount xmlagg "
         "listagg group_concat groupconcat skewpop skewsamp kurtpop kurtsamp boundingratio "
         "simplelinearregression singlevalueornull asap_rate asap_increase "
         "percentile first last"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (word_is_among(name, length, known[i].names)) return known[i].function;
    bool family = has_prefix_among(name, length,
                                   "quantile median uniq approx_ regr_ covar stddev grouparray "
                                   "groupuniqarray groupbit");
    return family ? FUNCTION_NAMED : FUNCTION_NONE;
}

static bool has_suffix(const char *name, size_t length, const char *suffix) {
    size_t size = strlen(suffix);
    return size < length && strncasecmp(name + length - size, suffix, size) == 0;
}

Function aggregate_function(const char *name, size_t length) {
    static const char *const combinators[] = {"if",        "array",   "map",      "simplestate",
                                              "state",     "merge",   "distinct", "ornull",
                                              "ordefault", "foreach", "resample"};
    Function function = known_aggregate(name, length);
    if (function) return function;
    if (has_suffix(name, length, "_agg") || has_suffix(name, length, "_if")) return FUNCTION_NAMED;
    for (size_t i = 0; i < COUNT_OF(combinators); i++)
        if (has_suffix(name, length, combinators[i]))
            return aggregate_function(name, length - strlen(combinators[i])) ? FUNCTION_NAMED
                                                                             : FUNCTION_NONE;
    return FUNCTION_NONE;
}
