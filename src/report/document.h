/* The start and end that this folder's JSON documents share. */
#pragma once

#include "base/json_writer.h"
#include "plan/plan.h"

static inline JsonWriter document_begin(const char *format, const Plan *plan, Text *text) {
    JsonWriter json = json_writer_open(text, true);
    json_begin_object(json, NULL);
    json_put_string(json, "format", format);
    json_put_string(json, "id", plan->memo->workload->id);
    json_put_string(json, "status", plan->optimal ? "optimal" : "feasible");
    json_put_number(json, "cost_per_second", plan->cost);
    return json;
}

static inline void document_end(JsonWriter json) {
    json_end_object(json);
    json_writer_close(json);
}
