#include "frontend/promql/vocabulary.h"

#include "base/check.h"

#include <stdlib.h>
#include <string.h>

/* Both tables are in byte order of their names, for binary search. */
static const Keyword keywords[] = {
    {"anchored", .kind = KEYWORD_RANGE_MODE},
    {"and", .kind = KEYWORD_OPERATOR, .function = FUNCTION_AND},
    {"atan2", .kind = KEYWORD_OPERATOR, .function = FUNCTION_ATAN2, .is_no_metric = true},
    {"avg", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_AVG},
    {"bool", .kind = KEYWORD_BOOL, .is_no_metric = true},
    {"bottomk", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_BOTTOMK},
    {"by", .kind = KEYWORD_BY},
    {"count", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_COUNT},
    {"count_values", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_COUNT_VALUES},
    {"end", .kind = KEYWORD_END},
    {"fill", .kind = KEYWORD_FILL},
    {"fill_left", .kind = KEYWORD_FILL},
    {"fill_right", .kind = KEYWORD_FILL},
    {"group", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_GROUP},
    {"group_left", .kind = KEYWORD_GROUP_LEFT, .is_no_metric = true},
    {"group_right", .kind = KEYWORD_GROUP_RIGHT, .is_no_metric = true},
    {"ignoring", .kind = KEYWORD_IGNORING, .is_no_metric = true},
    {"inf", .kind = KEYWORD_INF, .is_no_metric = true, .is_no_label = true},
    {"limit_ratio", .kind = KEYWORD_AGGREGATOR},
    {"limitk", .kind = KEYWORD_AGGREGATOR},
    {"max", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_MAX},
    {"max_of", .kind = KEYWORD_MAX_OF},
    {"min", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_MIN},
    {"min_of", .kind = KEYWORD_MIN_OF},
    {"nan", .kind = KEYWORD_NAN, .is_no_metric = true, .is_no_label = true},
    {"offset", .kind = KEYWORD_OFFSET},
    {"on", .kind = KEYWORD_ON, .is_no_metric = true},
    {"or", .kind = KEYWORD_OPERATOR, .function = FUNCTION_OR},
    {"quantile", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_QUANTILE},
    {"range", .kind = KEYWORD_RANGE},
    {"smoothed", .kind = KEYWORD_RANGE_MODE},
    {"start", .kind = KEYWORD_START},
    {"stddev", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_STDDEV},
    {"stdvar", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_STDVAR},
    {"step", .kind = KEYWORD_STEP},
    {"sum", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_SUM},
    {"topk", .kind = KEYWORD_AGGREGATOR, .function = FUNCTION_TOPK},
    {"unless", .kind = KEYWORD_OPERATOR, .function = FUNCTION_UNLESS},
    {"without", .kind = KEYWORD_WITHOUT, .is_no_label = true},
};

static const Signature signatures[] = {
    {"abs", "v", FUNCTION_ABS, LAST_REQUIRED},
    {"absent", "v", FUNCTION_ABSENT, LAST_REQUIRED},
    {"absent_over_time", "r", FUNCTION_ABSENT_OVER_TIME, LAST_REQUIRED},
    {"acos", "v", FUNCTION_ACOS, LAST_REQUIRED},
    {"acosh", "v", FUNCTION_ACOSH, LAST_REQUIRED},
    {"asin", "v", FUNCTION_ASIN, LAST_REQUIRED},
    {"asinh", "v", FUNCTION_ASINH, LAST_REQUIRED},
    {"atan", "v", FUNCTION_ATAN, LAST_REQUIRED},
    {"atanh", "v", FUNCTION_ATANH, LAST_REQUIRED},
    {"avg_over_time", "r", FUNCTION_AVG, LAST_REQUIRED},
    {"ceil", "v", FUNCTION_CEIL, LAST_REQUIRED},
    {"changes", "r", FUNCTION_CHANGES, LAST_REQUIRED},
    {"clamp", "vss", FUNCTION_CLAMP, LAST_REQUIRED},
    {"clamp_max", "vs", FUNCTION_CLAMP_MAX, LAST_REQUIRED},
    {"clamp_min", "vs", FUNCTION_CLAMP_MIN, LAST_REQUIRED},
    {"cos", "v", FUNCTION_COS, LAST_REQUIRED},
    {"cosh", "v", FUNCTION_COSH, LAST_REQUIRED},
    {"count_over_time", "r", FUNCTION_COUNT, LAST_REQUIRED},
    {"day_of_month", "v", FUNCTION_DAY_OF_MONTH, LAST_OPTIONAL},
    {"day_of_week", "v", FUNCTION_DAY_OF_WEEK, LAST_OPTIONAL},
    {"day_of_year", "v", FUNCTION_DAY_OF_YEAR, LAST_OPTIONAL},
    {"days_in_month", "v", FUNCTION_DAYS_IN_MONTH, LAST_OPTIONAL},
    {"deg", "v", FUNCTION_DEG, LAST_REQUIRED},
    {"delta", "r", FUNCTION_DELTA, LAST_REQUIRED},
    {"deriv", "r", FUNCTION_DERIV, LAST_REQUIRED},
    {"distinct_over_time", "r", FUNCTION_DISTINCT, LAST_REQUIRED},
    {.name = "double_exponential_smoothing"},
    {.name = "end"},
    {"entropy_over_time", "r", FUNCTION_ENTROPY, LAST_REQUIRED},
    {"exp", "v", FUNCTION_EXP, LAST_REQUIRED},
    {"first_over_time", "r", FUNCTION_FIRST, LAST_REQUIRED},
    {"floor", "v", FUNCTION_FLOOR, LAST_REQUIRED},
    {"histogram_avg", "v", FUNCTION_HISTOGRAM_AVG, LAST_REQUIRED},
    {"histogram_count", "v", FUNCTION_HISTOGRAM_COUNT, LAST_REQUIRED},
    {"histogram_fraction", "ssv", FUNCTION_HISTOGRAM_FRACTION, LAST_REQUIRED},
    {"histogram_quantile", "sv", FUNCTION_HISTOGRAM_QUANTILE, LAST_REQUIRED},
    {.name = "histogram_quantiles"},
    {"histogram_stddev", "v", FUNCTION_HISTOGRAM_STDDEV, LAST_REQUIRED},
    {"histogram_stdvar", "v", FUNCTION_HISTOGRAM_STDVAR, LAST_REQUIRED},
    {"histogram_sum", "v", FUNCTION_HISTOGRAM_SUM, LAST_REQUIRED},
    {"hour", "v", FUNCTION_HOUR, LAST_OPTIONAL},
    {"idelta", "r", FUNCTION_IDELTA, LAST_REQUIRED},
    {"increase", "r", FUNCTION_INCREASE, LAST_REQUIRED},
    {.name = "info"},
    {"irate", "r", FUNCTION_IRATE, LAST_REQUIRED},
    {"l2_over_time", "r", FUNCTION_L2, LAST_REQUIRED},
    {"label_join", "vttt", FUNCTION_LABEL_JOIN, LAST_REPEATS},
    {"label_replace", "vtttt", FUNCTION_LABEL_REPLACE, LAST_REQUIRED},
    {"last_over_time", "r", FUNCTION_LAST, LAST_REQUIRED},
    {"ln", "v", FUNCTION_LN, LAST_REQUIRED},
    {"log10", "v", FUNCTION_LOG10, LAST_REQUIRED},
    {"log2", "v", FUNCTION_LOG2, LAST_REQUIRED},
    {.name = "mad_over_time"},
    {.name = "max_of"},
    {"max_over_time", "r", FUNCTION_MAX, LAST_REQUIRED},
    {.name = "min_of"},
    {"min_over_time", "r", FUNCTION_MIN, LAST_REQUIRED},
    {"minute", "v", FUNCTION_MINUTE, LAST_OPTIONAL},
    {"month", "v", FUNCTION_MONTH, LAST_OPTIONAL},
    {"pi", "", FUNCTION_NONE, LAST_REQUIRED},
    {"predict_linear", "rs", FUNCTION_PREDICT_LINEAR, LAST_REQUIRED},
    {"present_over_time", "r", FUNCTION_PRESENT, LAST_REQUIRED},
    {"quantile_over_time", "sr", FUNCTION_QUANTILE, LAST_REQUIRED},
    {"rad", "v", FUNCTION_RAD, LAST_REQUIRED},
    {.name = "range"},
    {"rate", "r", FUNCTION_RATE, LAST_REQUIRED},
    {"resets", "r", FUNCTION_RESETS, LAST_REQUIRED},
    {"round", "vs", FUNCTION_ROUND, LAST_OPTIONAL},
    {"scalar", "v", FUNCTION_SCALAR, LAST_REQUIRED},
    {"sgn", "v", FUNCTION_SGN, LAST_REQUIRED},
    {"sin", "v", FUNCTION_SIN, LAST_REQUIRED},
    {"sinh", "v", FUNCTION_SINH, LAST_REQUIRED},
    {"sort", "v", FUNCTION_SORT, LAST_REQUIRED},
    {.name = "sort_by_label"},
    {.name = "sort_by_label_desc"},
    {"sort_desc", "v", FUNCTION_SORT_DESC, LAST_REQUIRED},
    {"sqrt", "v", FUNCTION_SQRT, LAST_REQUIRED},
    {.name = "start"},
    {.name = "start_timestamp"},
    {"stddev_over_time", "r", FUNCTION_STDDEV, LAST_REQUIRED},
    {"stdvar_over_time", "r", FUNCTION_STDVAR, LAST_REQUIRED},
    {.name = "step"},
    {"sum_over_time", "r", FUNCTION_SUM, LAST_REQUIRED},
    {"tan", "v", FUNCTION_TAN, LAST_REQUIRED},
    {"tanh", "v", FUNCTION_TANH, LAST_REQUIRED},
    {"time", "", FUNCTION_TIME, LAST_REQUIRED},
    {"timestamp", "v", FUNCTION_TIMESTAMP, LAST_REQUIRED},
    {.name = "ts_of_first_over_time"},
    {.name = "ts_of_last_over_time"},
    {.name = "ts_of_max_over_time"},
    {.name = "ts_of_min_over_time"},
    {"vector", "s", FUNCTION_VECTOR, LAST_REQUIRED},
    {"year", "v", FUNCTION_YEAR, LAST_OPTIONAL},
};

typedef struct {
    const char *bytes;
    size_t length;
} Word;

/* A row of either table starts with its name. */
static inline int compare_with_row(const void *key, const void *row) {
    const Word *word = key;
    const char *name;
    memcpy(&name, row, sizeof name);
    for (size_t i = 0; i < word->length; i++)
        if (word->bytes[i] != name[i] || !name[i]) return word->bytes[i] < name[i] ? -1 : 1;
    return name[word->length] ? -1 : 0;
}

const Keyword *promql_keyword(const char *word, size_t length) {
    static const Keyword ordinary = {.name = ""};
    char lower[sizeof "count_values" - 1];
    if (length > sizeof lower) return &ordinary;
    for (size_t i = 0; i < length; i++)
        lower[i] = word[i] >= 'A' && word[i] <= 'Z' ? (char)(word[i] | 0x20) : word[i];
    const Keyword *found = bsearch(&(Word){lower, length}, keywords, COUNT_OF(keywords),
                                   sizeof *keywords, compare_with_row);
    return found ? found : &ordinary;
}

const Signature *promql_signature(const char *name, size_t length) {
    return bsearch(&(Word){name, length}, signatures, COUNT_OF(signatures), sizeof *signatures,
                   compare_with_row);
}

Precedence promql_precedence(Function function) {
    switch (function) {
    case FUNCTION_OR: return PRECEDENCE_OR;
    case FUNCTION_AND:
    case FUNCTION_UNLESS: return PRECEDENCE_AND;
    case FUNCTION_TRIM_ABOVE:
    case FUNCTION_TRIM_BELOW: return PRECEDENCE_COMPARISON;
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT: return PRECEDENCE_SUM;
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE:
    case FUNCTION_MODULO:
    case FUNCTION_ATAN2: return PRECEDENCE_PRODUCT;
    case FUNCTION_POWER: return PRECEDENCE_POWER;
    default: return function_is_comparison(function) ? PRECEDENCE_COMPARISON : PRECEDENCE_NONE;
    }
}
