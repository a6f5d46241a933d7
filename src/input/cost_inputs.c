#include "input/deployment_file.h"

#define PRICE_RANGE ((Range){.greatest = 1e12})

static bool read_setting(DeploymentReader *reader, const Value *value, Range range,
                         StatedNumber *number) {
    number->stated = value != NULL;
    return value_number(value, range, &number->value, reader->error) &&
           deployment_state(reader, value, number->value);
}

static bool check_provisioned_price(const Value *value, Error *error) {
    double price = 0;
    TRY(value_number(value, PRICE_RANGE, &price, error));
    return price == 0 || value_refuse(value, "only usage is priced, so it must be 0", error);
}

static bool read_prices(DeploymentReader *reader, const Value *prices) {
    static const char *const keys[] = {
        "cost_per_cpu_op",
        "cost_per_scanned_byte",
        "cost_per_memory_byte_second",
        "cost_per_disk_byte_second",
        "cost_per_provisioned_cpu_core_second",
        "cost_per_provisioned_memory_byte_second",
    };
    Deployment *deployment = &reader->deployment;
    StatedNumber *usage[] = {&deployment->cpu_operation_price, &deployment->scanned_byte_price,
                             &deployment->memory_byte_second_price,
                             &deployment->disk_byte_second_price};
    TRY(value_check_object(prices, NO_NAMES, NAMES_OF(keys), reader->error));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const Value *price = value_get(prices, keys[i]);
        TRY(i < COUNT_OF(usage) ? read_setting(reader, price, PRICE_RANGE, usage[i])
                                : check_provisioned_price(price, reader->error));
    }
    return true;
}

static bool read_cost_model(DeploymentReader *reader, const Value *model) {
    if (!model) return true;
    const char *supported = "usage_over_time";
    FOR_EACH_CHILD(member, model) {
        if (!member->is_item && member->kind != VALUE_NULL && strcmp(member->key, supported) != 0)
            return fail_at(reader->error, value_key_position(member),
                           "the cost model \"%s\" is not supported: the only one is \"%s\"",
                           member->key, supported);
    }
    if (model->kind == VALUE_STRING)
        return value_fail(model, reader->error, "is \"%s\", but only {\"%s\": {...}} is supported",
                          model->text, supported);
    TRY(value_check_map(model, reader->error));
    return read_prices(reader, value_get(model, supported));
}

bool cost_inputs_read(DeploymentReader *reader, const Value *cost_inputs) {
    static const char *const keys[] = {
        "cost_model",
        "non_repeating_query_horizon_seconds",
        "operator_timings",
        "state_sizes",
        "resource_speed",
        "measured_operation_costs",
        "frozen_calibration_factor",
        "data_plane_execution",
    };
    enum { MODEL, HORIZON, TIMINGS, SIZES, FIRST_REFUSED };
    TRY(value_check_object(cost_inputs, NO_NAMES, NAMES_OF(keys), reader->error));
    for (size_t i = FIRST_REFUSED; i < COUNT_OF(keys); i++)
        TRY(value_refuse(value_get(cost_inputs, keys[i]),
                         "the cost model takes only prices, a horizon and what calibrate writes",
                         reader->error));
    TRY(read_cost_model(reader, value_get(cost_inputs, keys[MODEL])));
    TRY(operator_timings_read(reader, value_get(cost_inputs, keys[TIMINGS])));
    TRY(state_sizes_read(reader, value_get(cost_inputs, keys[SIZES])));
    Range seconds = {.least = 1e-3, .greatest = LARGEST_COUNT};
    return read_setting(reader, value_get(cost_inputs, keys[HORIZON]), seconds,
                        &reader->deployment.horizon_seconds);
}
