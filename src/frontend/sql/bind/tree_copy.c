#include "frontend/sql/bind/tree_copy.h"

#include <stdbool.h>
#include <string.h>

static _Thread_local struct {
    Arena *arena;
    const PgQuery__ParseResult **tree;
} expected;

static void *copy_message(const ProtobufCMessage *message, Arena *arena);

static void copy_pointer(const ProtobufCFieldDescriptor *field, void **value, Arena *arena) {
    if (field->type == PROTOBUF_C_TYPE_STRING)
        *value = arena_string(arena, *value ? *value : "");
    else if (*value)
        *value = copy_message(*value, arena);
}

static void copy_field(const ProtobufCFieldDescriptor *field, char *message, Arena *arena) {
    bool is_pointer =
        field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE;
    void *value = message + field->offset, *quantifier = message + field->quantifier_offset;
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        bool is_set =
            !(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) || *(uint32_t *)quantifier == field->id;
        if (is_pointer && is_set) copy_pointer(field, value, arena);
        return;
    }
    size_t count = *(size_t *)quantifier;
    if (count == 0) return;
    CHECK(is_pointer); /* lists of numbers come only from PostgreSQL's later stages */
    void ***list = value, **items = ARENA_NEW(arena, void *, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = (*list)[i];
        copy_pointer(field, &items[i], arena);
    }
    *list = items;
}

static void *copy_message(const ProtobufCMessage *message, Arena *arena) {
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    void *copy = arena_allocate(arena, descriptor->sizeof_message, 1);
    memcpy(copy, message, descriptor->sizeof_message);
    if (descriptor == &pg_query__node__descriptor) {
        /* Every alternative is a message, in the same place. */
        PgQuery__Node *node = copy;
        if (node->node_case != PG_QUERY__NODE__NODE__NOT_SET)
            node->list = copy_message(&node->list->base, arena);
        return copy;
    }
    for (unsigned i = 0; i < descriptor->n_fields; i++)
        copy_field(&descriptor->fields[i], copy, arena);
    return copy;
}

void tree_copy_expect(Arena *arena, const PgQuery__ParseResult **tree) {
    expected.arena = arena;
    expected.tree = tree;
}

size_t tree_copy_take(const PgQuery__ParseResult *tree) {
    *expected.tree = copy_message(&tree->base, expected.arena);
    return 0;
}

size_t tree_copy_skip(const PgQuery__ParseResult *tree, const uint8_t *bytes) {
    (void)tree, (void)bytes;
    return 0;
}
