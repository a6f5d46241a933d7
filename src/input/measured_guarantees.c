/* The capability `measured_guarantees`, checked against the families' descriptors. */
#include "input/deployment_file.h"

#include "input/family_names.h"
#include "summary/family.h"

#define LARGEST_PARAMETER 1e9

/* NULL on error. */
static const Family *read_sketch(const Value *value, Error *error) {
    FamilyNames families = family_names_list();
    size_t place;
    if (!family_name_read(&families, value, &place, error)) return NULL;
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++)
        if (family_is_sketch(family) && strcmp(family->name, families.items[place]) == 0)
            return family;
    value_fail(value, error, "must be a sketch that plans can use, not \"%s\"",
               families.items[place]);
    return NULL;
}

static bool read_parameters(DeploymentReader *reader, const Value *object, const Family *family,
                            MeasuredGuarantee *guarantee) {
    Names names = {family->parameter_names, 0};
    while (names.count < MAX_PARAMETERS && names.items[names.count]) names.count++;
    TRY(value_check_object(object, names, NO_NAMES, reader->error));
    NamedParameter *parameters = ARENA_NEW(reader->arena, NamedParameter, names.count);
    guarantee->parameters = parameters;
    guarantee->parameter_count = (uint32_t)names.count;
    Range sizes = {1, LARGEST_PARAMETER, .whole = true};
    Range shares = {1 / LARGEST_PARAMETER, 1 - 1 / LARGEST_PARAMETER, .whole = false};
    Parameters example = family->listed(0);
    for (size_t i = 0; i < names.count; i++) {
        parameters[i].name = names.items[i];
        TRY(value_number(value_get(object, names.items[i]), example.value[i] < 1 ? shares : sizes,
                         &parameters[i].value, reader->error));
    }
    return true;
}

static bool read_readout(DeploymentReader *reader, const Value *value, const Family *family,
                         MeasuredGuarantee *guarantee) {
    const char **readouts = ARENA_NEW(reader->arena, const char *, family->answer_count);
    for (size_t i = 0; i < family->answer_count; i++) readouts[i] = family->answers[i].readout;
    const char *noun = arena_format(reader->arena, "%s readout", family->name);
    size_t place;
    TRY(value_choice_of(value, noun, (Names){readouts, family->answer_count}, &place,
                        reader->error));
    guarantee->readout = readouts[place];
    return true;
}

static bool read_guarantee(DeploymentReader *reader, const Value *entry,
                           MeasuredGuarantee *guarantee) {
    Error *error = reader->error;
    Names keys = NAMES("summary_type", "parameters", "readout", "error", "failure_probability");
    TRY(value_check_object(entry, keys, NO_NAMES, error));
    const Family *family = read_sketch(value_get(entry, "summary_type"), error);
    TRY(family);
    guarantee->family = family->name;
    TRY(read_parameters(reader, value_get(entry, "parameters"), family, guarantee));
    TRY(read_readout(reader, value_get(entry, "readout"), family, guarantee));
    TRY(value_number(value_get(entry, "error"), AMOUNT_RANGE, &guarantee->error, error));
    return value_number(value_get(entry, "failure_probability"), (Range){.greatest = 1},
                        &guarantee->failure_probability, error);
}

static Hash guarantee_hash(const MeasuredGuarantee *guarantee) {
    Hash hash = hash_combine(hash_string(guarantee->family), hash_string(guarantee->readout));
    for (uint32_t i = 0; i < guarantee->parameter_count; i++)
        hash = HASH_WORDS(HASH_PARTS(hash), number_bits(guarantee->parameters[i].value));
    return HASH_WORDS(HASH_PARTS(hash), number_bits(guarantee->error),
                      number_bits(guarantee->failure_probability));
}

bool measured_guarantees_read(DeploymentReader *reader, const Value *list) {
    if (!list) return true;
    TRY(value_check_kind(list, VALUE_LIST, reader->error));
    MeasuredGuarantee *guarantee = ARENA_NEW(reader->arena, MeasuredGuarantee, list->count);
    reader->deployment.measured_guarantees = guarantee;
    reader->deployment.measured_guarantee_count = list->count;
    uint64_t sum = 0; /* so that the order does not matter */
    FOR_EACH_CHILD(entry, list) {
        TRY(read_guarantee(reader, entry, guarantee));
        sum += guarantee_hash(guarantee++).low;
    }
    return deployment_state_list(reader, list, sum);
}
