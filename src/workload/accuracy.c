#include "workload/accuracy.h"

#include <math.h>

const char *metric_name(Metric metric) {
    static const char *const names[METRIC_COUNT] = {
        [METRIC_ABSOLUTE] = "absolute",
        [METRIC_STREAM_L1] = "absolute_stream_l1",
        [METRIC_STREAM_L2] = "absolute_stream_l2",
        [METRIC_RELATIVE] = "relative",
        [METRIC_RANK] = "rank",
    };
    return names[metric];
}

MetricSet target_metrics(const Target *target) {
    if (target->metric == METRIC_NONE) return ALL_METRICS;
    /* A stream's L2 norm never exceeds its L1 norm. */
    if (target->metric == METRIC_STREAM_L1)
        return METRIC_BIT(METRIC_STREAM_L1) | METRIC_BIT(METRIC_STREAM_L2);
    return METRIC_BIT(target->metric);
}

double target_values_covered(const Target *target, double values) {
    if (target->scope == SCOPE_PER_VALUE) return 1;
    if (target->scope == SCOPE_LARGE_GROUPS)
        values = fmin(values, floor((1 + 1e-9) / target->group_share));
    return fmax(values, 1);
}
