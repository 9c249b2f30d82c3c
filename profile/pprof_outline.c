#include "profile/pprof_outline.h"

#include "profile/builder.h"

static bool field_has_its_type(const struct wire_field *field)
{
    bool is_number = field->type == PROTOBUF_C_WIRE_TYPE_VARINT;
    bool is_content = field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (field->number >= PPROF_FIELD_END)
        return true;
    if (field->number == PPROF_COMMENT)
        return is_number || is_content;
    return field->number <= PPROF_STRING || field->number == PPROF_PERIOD_TYPE ? is_content
                                                                               : is_number;
}

bool pprof_has_framing(struct bytes input)
{
    enum { INSPECTED_FIELD_COUNT = 4 };
    bool has_known_field = false;
    for (int i = 0; i < INSPECTED_FIELD_COUNT && input.size; i++) {
        struct wire_field field;
        enum wire_status status = wire_take_field(&input, &field);
        if (status == WIRE_MALFORMED || (status == WIRE_OK && !field_has_its_type(&field)))
            return false;
        if (status == WIRE_TRUNCATED)
            break;
        has_known_field |= field.number < PPROF_FIELD_END;
    }
    return has_known_field;
}

bool pprof_begins_clearly(struct bytes input)
{
    enum { INSPECTED_FIELD_COUNT = 4 };
    bool has_table = false;
    for (int i = 0; i < INSPECTED_FIELD_COUNT; i++) {
        struct wire_field field;
        if (!input.size || wire_take_field(&input, &field) != WIRE_OK ||
            field.number >= PPROF_FIELD_END || !field_has_its_type(&field))
            return false;
        has_table |= field.number <= PPROF_STRING;
    }
    return has_table;
}

struct error *pprof_outline_read(struct bytes input, struct pprof_outline *out)
{
    *out = (struct pprof_outline){0};
    for (struct bytes rest = input; rest.size;) {
        const uint8_t *start = rest.data;
        struct wire_field field;
        enum wire_status status = wire_take_field(&rest, &field);
        if (status == WIRE_TRUNCATED)
            return error_new(ERROR_BAD_INPUT, "the pprof data is truncated after %zu bytes",
                             input.size);
        if (status == WIRE_MALFORMED || !field_has_its_type(&field))
            return error_new(ERROR_BAD_INPUT, "the pprof data is corrupt at byte %td",
                             start - input.data);
        if (field.number >= PPROF_FIELD_END)
            continue;
        struct pprof_extent *extent = &out->fields[field.number];
        if (field.number == PPROF_TIME && extent->value)
            return joined_profiles_error();
        if (!extent->count++)
            extent->bytes.data = start;
        extent->bytes.size = (size_t)(rest.data - extent->bytes.data);
        extent->value = (int64_t)field.value;
    }
    return NULL;
}

bool pprof_take(struct bytes *rest, enum pprof_field number, struct wire_field *out)
{
    while (rest->size && wire_take_field(rest, out) == WIRE_OK)
        if (out->number == number)
            return true;
    return false;
}
