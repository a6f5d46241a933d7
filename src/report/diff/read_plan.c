#include "report/diff/read_plan.h"

#include "base/json_writer.h"

#include <ctype.h>

typedef struct {
    ReadPlan *plan;
    Text key, list;
    Error *error;
    bool sound;
} Reader;

static Symbol intern(const Reader *reader, const char *string) {
    return symbol_intern(reader->plan->symbols, string, strlen(string));
}

static bool key_is(const Value *member, const char *key) {
    return member->key[0] == key[0] && strcmp(member->key, key) == 0;
}

/* Past "rules.yml:4:8: " or "corpus/a.json: ". Moving a query or a checkout changes no plan. */
static const char *without_place(const char *message) {
    const char *end = strstr(message, ": ");
    if (!end) return message;
    const char *digits = end;
    while (digits > message && isdigit((unsigned char)digits[-1])) digits--;
    size_t length = (size_t)(end - message);
    bool has_line = digits < end && digits > message && digits[-1] == ':';
    bool is_path = memchr(message, '/', length) ||
                   (memchr(message, '.', length) && !memchr(message, ' ', length));
    return has_line || is_path ? end + 2 : message;
}

static void add_literal(Text *text, const Value *value) {
    if (value->kind == VALUE_STRING) {
        JsonWriter json = json_writer_open(text, false);
        json_put_string(json, NULL, value->text);
        json_writer_close(json);
    } else if (value->kind == VALUE_NUMBER) {
        text_add_number(text, strtod(value->text, NULL));
    } else if (value->text) {
        text_add(text, value->text);
    } else {
        text_add_char(text, value->kind == VALUE_LIST ? '[' : '{');
        FOR_EACH_CHILD(child, value) {
            if (!child->is_item) text_format(text, "%s: ", child->key);
            add_literal(text, child);
            if (child->next) text_add(text, ", ");
        }
        text_add_char(text, value->kind == VALUE_LIST ? ']' : '}');
    }
}

static bool is_estimate(const Value *member) {
    return key_is(member, "cost_per_second") || key_is(member, "latency_ms") ||
           key_is(member, "lower_bound") || key_is(member, "baseline_cost_per_second");
}

static void add_field(Reader *reader, const Value *value) {
    Field field = {.key = intern(reader, text_string(&reader->key))};
    if (value->kind == VALUE_NUMBER) {
        field.kind = is_estimate(value) ? FIELD_ESTIMATE : FIELD_NUMBER;
        field.number = strtod(value->text, NULL);
    } else if (value->kind == VALUE_STRING) {
        bool has_place = key_is(value, "reason") || key_is(value, "unread_files");
        field.kind = value->is_item ? FIELD_MEMBER : FIELD_STRING;
        field.text = intern(reader, has_place ? without_place(value->text) : value->text);
    } else {
        text_clear(&reader->list);
        add_literal(&reader->list, value);
        field.kind = FIELD_LITERAL;
        field.text = intern(reader, text_string(&reader->list));
    }
    VECTOR_PUSH(&reader->plan->fields, field);
}

static void add_member(Reader *reader, const Value *member) {
    size_t length = reader->key.length;
    if (length) text_add_char(&reader->key, '.');
    text_add(&reader->key, member->key);
    if (member->kind == VALUE_OBJECT && member->first) {
        FOR_EACH_CHILD(child, member) { add_member(reader, child); }
    } else if (member->kind == VALUE_LIST &&
               (key_is(member, "assumptions") || key_is(member, "unread_files"))) {
        FOR_EACH_CHILD(item, member) { add_field(reader, item); }
    } else {
        add_field(reader, member);
    }
    reader->key.length = length;
}

/* Until link_inputs, an input is the symbol of its id. */
static bool add_input(Reader *reader, const Value *id) {
    TRY(value_check_kind(id, VALUE_STRING, reader->error));
    VECTOR_PUSH(&reader->plan->inputs, intern(reader, id->text).index);
    return true;
}

static bool read_record(Reader *reader, const Value *object, Record *record) {
    ReadPlan *plan = reader->plan;
    TRY(value_check_kind(object, VALUE_OBJECT, reader->error));
    *record = (Record){.first_field = plan->fields.count, .first_input = plan->inputs.count};
    FOR_EACH_CHILD(member, object) {
        if (key_is(member, "id")) {
            TRY(value_check_kind(member, VALUE_STRING, reader->error));
            record->id = intern(reader, member->text);
        } else if (key_is(member, "node") && member->kind != VALUE_NULL) {
            TRY(add_input(reader, member));
        } else if (key_is(member, "inputs")) {
            TRY(value_check_kind(member, VALUE_LIST, reader->error));
            FOR_EACH_CHILD(item, member) { TRY(add_input(reader, item)); }
        } else if (key_is(member, "queries") || key_is(member, "nodes")) {
            TRY(value_check_kind(member, VALUE_LIST, reader->error));
        } else if (!key_is(member, "origin")) {
            add_member(reader, member);
            if (member->kind == VALUE_NUMBER && key_is(member, "cost_per_second"))
                record->cost = VECTOR_LAST(&plan->fields).number;
        }
    }
    record->field_count = plan->fields.count - record->first_field;
    record->input_count = plan->inputs.count - record->first_input;
    if (record->field_count)
        qsort(plan->fields.items + record->first_field, record->field_count, sizeof(Field),
              field_compare);
    return true;
}

static void take_item(void *state, const Value *item) {
    Reader *reader = state;
    Record record;
    reader->sound = reader->sound && read_record(reader, item, &record);
    if (!reader->sound) return;
    Records *records = key_is(item, "nodes") ? &reader->plan->nodes : &reader->plan->queries;
    VECTOR_PUSH(records, record);
}

static void link_inputs(ReadPlan *plan) {
    uint32_t *node_plus_one = ALLOCATE(uint32_t, plan->symbols->entries.count);
    for (uint32_t i = plan->nodes.count; i-- > 0;)
        node_plus_one[plan->nodes.items[i].id.index] = i + 1;
    for (uint32_t i = 0; i < plan->inputs.count; i++)
        plan->inputs.items[i] = node_plus_one[plan->inputs.items[i]] - 1;
    free(node_plus_one);
}

bool read_plan(const Source *source, Symbols *symbols, ReadPlan *plan, Error *error) {
    *plan = (ReadPlan){.symbols = symbols};
    Reader reader = {.plan = plan, .error = error, .sound = true};
    Arena tree = {0};
    const Value *root;
    bool sound = plan_text_parse(source, take_item, &reader, &tree, &root, error) && reader.sound &&
                 read_record(&reader, root, &plan->head);
    if (sound) link_inputs(plan);
    arena_free(&tree);
    text_free(&reader.key);
    text_free(&reader.list);
    return sound;
}

void read_plan_free(ReadPlan *plan) {
    VECTOR_FREE(&plan->queries);
    VECTOR_FREE(&plan->nodes);
    VECTOR_FREE(&plan->fields);
    VECTOR_FREE(&plan->inputs);
}

static uint64_t field_rank(const Field *field) {
    return (uint64_t)field->key.index << 32 |
           (field->kind == FIELD_MEMBER ? field->text.index + 1 : 0);
}

int field_compare(const void *left, const void *right) {
    return COMPARE(field_rank(left), field_rank(right));
}

static const Field *find_field(const ReadPlan *plan, const Record *record, const char *key) {
    for (uint32_t i = 0; i < record->field_count; i++) {
        const Field *field = record_fields(plan, record) + i;
        const char *name = symbol_text(plan->symbols, field->key);
        if (name[0] == key[0] && strcmp(name, key) == 0) return field;
    }
    return NULL;
}

const char *record_text(const ReadPlan *plan, const Record *record, const char *key) {
    const Field *field = find_field(plan, record, key);
    return field && field->kind == FIELD_STRING ? symbol_text(plan->symbols, field->text) : "";
}

double record_number(const ReadPlan *plan, const Record *record, const char *key) {
    const Field *field = find_field(plan, record, key);
    bool is_number = field && (field->kind == FIELD_NUMBER || field->kind == FIELD_ESTIMATE);
    return is_number ? field->number : 0;
}
