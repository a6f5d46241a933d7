#include "workload/deployment.h"

const char *const timing_figure_names[] = {"per_run",       "per_row_read",   "per_row_made",
                                           "per_term",      "per_comparison", "per_probe",
                                           "per_state_byte"};
const char *const size_figure_names[] = {"least_bytes", "bytes_per_place", "scale",
                                         "bytes_per_group"};

static void override_flag(Stated *flag, Stated stronger) {
    if (stronger != UNSTATED) *flag = stronger;
}

static void override_number(StatedNumber *number, StatedNumber stronger) {
    if (stronger.stated) *number = stronger;
}

void deployment_override(Deployment *deployment, const Deployment *stronger) {
    override_flag(&deployment->raw_data_retained, stronger->raw_data_retained);
    override_flag(&deployment->query_time_results_retained, stronger->query_time_results_retained);
    override_flag(&deployment->counter_reset_handling, stronger->counter_reset_handling);
    override_flag(&deployment->counter_extrapolation, stronger->counter_extrapolation);
    if (stronger->supported_summaries) {
        deployment->supported_summaries = stronger->supported_summaries;
        deployment->supported_summary_count = stronger->supported_summary_count;
    }
    if (stronger->families_without_windows) {
        deployment->families_without_windows = stronger->families_without_windows;
        deployment->family_without_windows_count = stronger->family_without_windows_count;
    }
    if (stronger->excluded_candidates) {
        deployment->excluded_candidates = stronger->excluded_candidates;
        deployment->excluded_candidate_count = stronger->excluded_candidate_count;
    }
    if (stronger->measured_guarantees) {
        deployment->measured_guarantees = stronger->measured_guarantees;
        deployment->measured_guarantee_count = stronger->measured_guarantee_count;
    }
    if (stronger->operator_timings) {
        deployment->operator_timings = stronger->operator_timings;
        deployment->operator_timing_count = stronger->operator_timing_count;
    }
    if (stronger->state_sizes) {
        deployment->state_sizes = stronger->state_sizes;
        deployment->state_size_count = stronger->state_size_count;
    }
    override_number(&deployment->cpu_operation_price, stronger->cpu_operation_price);
    override_number(&deployment->scanned_byte_price, stronger->scanned_byte_price);
    override_number(&deployment->memory_byte_second_price, stronger->memory_byte_second_price);
    override_number(&deployment->disk_byte_second_price, stronger->disk_byte_second_price);
    override_number(&deployment->horizon_seconds, stronger->horizon_seconds);
}
