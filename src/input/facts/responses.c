#include "input/facts/responses.h"

#define TOP_METRICS "seriesCountByMetricName"

static bool is_status(const Value *data) {
    return value_get(data, TOP_METRICS) || value_get(data, "headStats");
}

static bool is_metadata(const Value *data) {
    const Value *family = data->kind == VALUE_OBJECT ? data->first : NULL;
    return family && family->kind == VALUE_LIST && value_get(family->first, "type");
}

bool response_is(const Value *root) {
    return value_get(root, "status") || value_get(root, "data") || root->kind == VALUE_LIST ||
           is_status(root) || is_metadata(root);
}

static bool read_member_name(const Value *object, const char *key, const char **name,
                             Error *error) {
    TRY(value_check_kind(object, VALUE_OBJECT, error));
    *name = value_peek_name(object, key);
    return *name || fail_at(error, object->position, "this object needs a \"%s\"", key);
}

/* Its label counts are over all metrics together, and say little of any one. */
static bool read_status(Scraped *scraped, const Value *data, Error *error) {
    double total = 0;
    TRY(value_number(value_get(value_get(data, "headStats"), "numSeries"), AMOUNT_RANGE, &total,
                     error));
    scraped->head_series += total;
    const Value *top = value_get(data, TOP_METRICS);
    TRY(value_check_kind(top, VALUE_LIST, error));
    FOR_EACH_CHILD(item, top) {
        const char *name;
        double series = 0;
        TRY(read_member_name(item, "name", &name, error));
        TRY(value_number(value_get(item, "value"), AMOUNT_RANGE, &series, error));
        /* Two files may be of two servers, and the sum is a bound either way. */
        scraped_metric(scraped, name, strlen(name))->head_series += series;
    }
    return true;
}

static bool read_one_series(Scraped *scraped, const Value *series, bool is_whole, Error *error) {
    const char *name;
    TRY(read_member_name(series, METRIC_NAME_LABEL, &name, error));
    Hash identity = {0}; /* a sum, so that the order of the labels does not matter */
    FOR_EACH_CHILD(label, series) {
        TRY(value_check_kind(label, VALUE_STRING, error));
        Hash pair = hash_combine(hash_string(label->key), hash_string(label->text));
        identity = (Hash){identity.low + pair.low, identity.high + pair.high};
    }
    ScrapedMetric *metric = scraped_metric(scraped, name, strlen(name));
    metric->is_listed_whole |= is_whole;
    if (!scraped_is_new(scraped, identity)) return true;
    metric->listed_series++;
    FOR_EACH_CHILD(label, series) {
        if (*label->text && strcmp(label->key, METRIC_NAME_LABEL) != 0)
            scraped_add_label(scraped, metric, label->key, label->text);
    }
    return true;
}

static bool read_metadata(Scraped *scraped, const Value *data, Error *error) {
    FOR_EACH_CHILD(family, data) {
        TRY(value_check_kind(family, VALUE_LIST, error));
        FOR_EACH_CHILD(entry, family) {
            TRY(value_check_kind(entry, VALUE_OBJECT, error));
            const char *type = value_peek_name(entry, "type");
            scraped_declare(scraped, family->key, strlen(family->key), type ? type : "unknown");
        }
    }
    return true;
}

/* Prometheus warns of a list that its limit cut, and Thanos of stores that did not answer. */
static bool is_partial(const Value *root) {
    const Value *warnings = value_get(root, "warnings"), *flag = value_get(root, "isPartial");
    return (warnings && warnings->count) ||
           (flag && flag->kind == VALUE_BOOLEAN && strcmp(flag->text, "true") == 0);
}

bool response_read(Scraped *scraped, const Value *root, Error *error) {
    const char *failure = value_peek_name(root, "error");
    if (failure) return fail_at(error, root->position, "the server answered: %s", failure);
    const Value *data = value_get(root, "data") ? value_get(root, "data") : root;
    if (is_status(data)) return read_status(scraped, data, error);
    if (is_metadata(data) || (data->kind == VALUE_OBJECT && !data->count))
        return read_metadata(scraped, data, error);
    if (data->kind != VALUE_LIST || (data->count && !value_get(data->first, METRIC_NAME_LABEL)))
        return fail_at(error, data->position,
                       "this is no response of /api/v1/status/tsdb, /api/v1/series or "
                       "/api/v1/metadata");
    bool is_whole = !is_partial(root);
    FOR_EACH_CHILD(series, data) { TRY(read_one_series(scraped, series, is_whole, error)); }
    return true;
}
