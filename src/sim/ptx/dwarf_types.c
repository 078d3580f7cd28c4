// A type is a chain of entries, such as an array of a const of a typedef of a float. Only the last
// has a size, so each function here follows the chain until it finds one. Damaged information might
// make the chain a circle, so its length is limited. A *shape* is what is kept of a type: its kind
// of element, that element's size, and any dimensions.
#include "sim/ptx/dwarf_types.h"

#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, ENCODING_SIGNED_CHAR = 6 };
enum { LONGEST_CHAIN = 32, WIDEST_NUMBER_BYTES = 8 };

static bool is_named(const DwarfEntry *entry, const char *name) {
    return entry->name && strcmp(entry->name, name) == 0;
}

// CUDA's 16-bit floats are structs, so they are known by their names.
static PtxValueKind kind_of(const DwarfEntry *type) {
    if (is_named(type, "__half"))
        return PTX_REAL;
    if (is_named(type, "__nv_bfloat16"))
        return PTX_BFLOAT;
    if (type->tag == TAG_ENUMERATION)
        return PTX_SIGNED;
    if (type->tag != TAG_BASE)
        return PTX_OPAQUE;

    switch (type->encoding) {
    case ENCODING_BOOLEAN: return PTX_BOOLEAN;
    case ENCODING_FLOAT: return PTX_REAL;
    case ENCODING_SIGNED:
    case ENCODING_SIGNED_CHAR: return PTX_SIGNED;
    default: return PTX_UNSIGNED;
    }
}

// Returns the type of number that a member is, or is an array of. Returns NULL for any other
// member.
static const DwarfEntry *number_type_of(const DwarfEntries *entries, const DwarfEntry *member) {
    const DwarfEntry *type = dwarf_entry_at(entries, member->type);
    for (int i = 0; i < LONGEST_CHAIN && type && !type->bytes && type->tag != TAG_POINTER; i++)
        type = dwarf_entry_at(entries, type->type);

    bool has_size_of_number = type && type->bytes > 0 && type->bytes <= WIDEST_NUMBER_BYTES;
    return has_size_of_number && kind_of(type) != PTX_OPAQUE ? type : NULL;
}

// Gives a struct's shape the type of its members, if they are all numbers of one type.
static void find_member_type(const DwarfEntries *entries, const DwarfEntry *type, PtxShape *shape) {
    const DwarfEntry *common = NULL;
    for (const DwarfEntry *child = dwarf_next_child(entries, type, type); child;
         child = dwarf_next_child(entries, type, child)) {
        if (child->tag != TAG_MEMBER)
            continue;
        const DwarfEntry *number = number_type_of(entries, child);
        if (!number)
            return;
        if (common && (kind_of(number) != kind_of(common) || number->bytes != common->bytes))
            return;
        common = number;
    }

    if (common) {
        shape->member_kind = kind_of(common);
        shape->member_bytes = (int)common->bytes;
    }
}

// Adds a dimension to a shape for each subrange that follows an array's entry. Those beyond
// PTX_MOST_DIMS are multiplied into the last one.
static void add_dimensions(const DwarfEntries *entries, const DwarfEntry *type, PtxShape *shape) {
    for (int i = (int)(type - entries->items) + 1; i < entries->count; i++) {
        const DwarfEntry *subrange = &entries->items[i];
        if (subrange->tag != TAG_SUBRANGE)
            return;

        uint64_t length = subrange->count > INT_MAX ? 0 : subrange->count;
        if (shape->dim_count == PTX_MOST_DIMS)
            length *= (uint64_t)shape->dims[PTX_MOST_DIMS - 1];
        else
            shape->dim_count++;
        shape->dims[shape->dim_count - 1] = (int)MIN(length, INT_MAX);
    }
}

// Returns the shape of the type at an offset. If its elements are pointers, `pointee` gets the
// offset of the type that they point to.
static PtxShape shape_of(const DwarfEntries *entries, uint64_t offset, uint64_t *pointee) {
    PtxShape shape = {0};
    for (int i = 0; i < LONGEST_CHAIN && !shape.bytes; i++) {
        const DwarfEntry *type = dwarf_entry_at(entries, offset);
        if (!type)
            break;

        if (type->tag == TAG_POINTER || type->tag == TAG_REFERENCE) {
            shape.kind = PTX_POINTER;
            shape.bytes = DWARF_ADDRESS_BYTES;
            *pointee = type->type;
        } else if (type->tag != TAG_ARRAY) {
            shape.kind = kind_of(type);
            shape.bytes = (int)MIN(type->bytes, INT_MAX);
            if (shape.kind == PTX_OPAQUE && shape.bytes)
                find_member_type(entries, type, &shape);
        }
        add_dimensions(entries, type, &shape);
        offset = type->type;
    }
    return shape;
}

DwarfShapes dwarf_shapes_of(const DwarfEntries *entries, uint64_t type) {
    uint64_t pointee = 0;
    uint64_t unused = 0;
    PtxShape shape = shape_of(entries, type, &pointee);
    return (DwarfShapes){
        .shape = shape,
        .pointee = shape_of(entries, pointee, &unused),
        .pointee_type = pointee,
    };
}

// Returns the first entry with a size in the chain that starts at an offset, or NULL if it breaks
// off.
static const DwarfEntry *sized_type_at(const DwarfEntries *entries, uint64_t offset) {
    const DwarfEntry *type = dwarf_entry_at(entries, offset);
    for (int i = 0; i < LONGEST_CHAIN && type && !type->bytes; i++)
        type = dwarf_entry_at(entries, type->type);
    return type;
}

// A *layout* lists the numbers in a struct as its *fields*. This is one that is being made.
typedef struct {
    const DwarfEntries *entries;
    ARRAY(PtxField) fields;
    uint64_t end;     // the offset at which the last field ends
    uint64_t bytes;   // of the whole struct
    int structs_left; // that may still be entered, which ends a circle of damaged types
} LayoutBuilder;

// Returns a shape with all its dimensions made into one, whose length cannot overflow.
static PtxShape flattened(PtxShape shape) {
    uint64_t count = 1;
    for (int i = 0; i < shape.dim_count; i++)
        count = MIN(count * (uint64_t)shape.dims[i], INT_MAX);
    shape.dims[0] = (int)count;
    shape.dim_count = 1;
    return shape;
}

// Returns false if the layout has no room for the field, or if that overlaps an earlier one.
static bool add_field(LayoutBuilder *builder, PtxShape declared, const char *name,
                      uint64_t offset) {
    PtxShape shape = flattened(declared);
    uint64_t count = (uint64_t)ptx_shape_count(&shape);
    uint64_t end = offset + count * (uint64_t)shape.bytes;
    bool is_in_place = offset >= builder->end && offset < end && end <= builder->bytes;
    if (!is_in_place || shape.bytes > WIDEST_NUMBER_BYTES ||
        builder->fields.count == PTX_MOST_FIELDS)
        return false;

    PtxField *field = ARRAY_PUSH(&builder->fields);
    snprintf(field->name, sizeof field->name, "%.*s", PTX_FIELD_NAME_BYTES - 1, name);
    field->offset = (uint32_t)offset;
    field->kind = shape.kind;
    field->bytes = (uint32_t)shape.bytes;
    field->count = (uint32_t)count;
    field->columns = (uint32_t)ptx_shape_cols(&declared);
    builder->end = end;
    return true;
}

// Returns the name of one element of a member. A base class, which nvcc calls `__b_` and its type,
// adds nothing to the name.
static Text member_name(const char *outer, const DwarfEntry *member, int index, int count) {
    Text name = text_format("%s", outer);
    if (member->name && strncmp(member->name, "__b_", strlen("__b_")) != 0)
        text_append(&name, ".%s", member->name);
    if (count > 1)
        text_append(&name, "[%d]", index);
    return name;
}

// Adds the numbers of a struct that lies at `offset` in the whole, and is called `name` there. It
// returns false if the whole can have no layout.
static bool add_struct(LayoutBuilder *builder, const DwarfEntry *type, const char *name,
                       uint64_t offset) {
    const DwarfEntries *entries = builder->entries;
    if (!type || builder->structs_left-- == 0)
        return false;

    int fields_before = builder->fields.count;
    for (const DwarfEntry *child = dwarf_next_child(entries, type, type); child;
         child = dwarf_next_child(entries, type, child)) {
        if (child->tag != TAG_MEMBER && child->tag != TAG_INHERITANCE)
            continue;

        PtxShape declared = dwarf_shapes_of(entries, child->type).shape;
        PtxShape shape = flattened(declared);
        uint64_t at = offset + child->member_offset;
        if (shape.kind != PTX_OPAQUE) {
            if (!add_field(builder, declared, member_name(name, child, 0, 1).s, at))
                return false;
            continue;
        }

        int count = ptx_shape_count(&shape);
        for (int i = 0; i < count; i++)
            if (!add_struct(builder, sized_type_at(entries, child->type),
                            member_name(name, child, i, count).s,
                            at + (uint64_t)i * (uint64_t)shape.bytes))
                return false;
    }

    // Only an empty struct, which has one byte, may lack numbers. Any other is not fully described.
    return builder->fields.count > fields_before || type->bytes == 1;
}

PtxLayout dwarf_layout_of(const DwarfEntries *entries, uint64_t type, Arena *arena) {
    PtxShape shape = dwarf_shapes_of(entries, type).shape;
    if (shape.kind != PTX_OPAQUE || !shape.bytes)
        return (PtxLayout){0};

    LayoutBuilder builder = {
        .entries = entries,
        .bytes = (uint64_t)shape.bytes,
        .structs_left = PTX_MOST_FIELDS,
    };
    PtxLayout layout = {0};
    if (add_struct(&builder, sized_type_at(entries, type), "", 0) && builder.fields.count > 0) {
        size_t size = (size_t)builder.fields.count * sizeof(PtxField);
        layout.fields = arena_copy(arena, builder.fields.items, size);
        layout.field_count = builder.fields.count;
        layout.bytes = (uint32_t)shape.bytes;
    }
    free(builder.fields.items);
    return layout;
}

// Puts the struct's name before each member's: `bodies.mass`. An only pointer takes the struct's
// name.
static void qualify_names(PtxMember *members, int count, const char *struct_name, Arena *arena) {
    if (count == 1) {
        members[0].name = struct_name;
        return;
    }
    for (int i = 0; i < count; i++) {
        Text name = text_format("%s.%s", struct_name, members[i].name);
        members[i].name = arena_string(arena, name.s, strlen(name.s));
    }
}

// Lists the pointers that are members of a parameter which is a struct.
void dwarf_find_pointer_members(const DwarfEntries *entries, uint64_t type, Arena *arena,
                                PtxLocal *param) {
    const DwarfEntry *whole = sized_type_at(entries, type);
    if (!whole)
        return;

    ARRAY(PtxMember) members = {0};
    for (const DwarfEntry *child = dwarf_next_child(entries, whole, whole); child;
         child = dwarf_next_child(entries, whole, child)) {
        if (child->tag != TAG_MEMBER || !child->name)
            continue;
        DwarfShapes shapes = dwarf_shapes_of(entries, child->type);
        if (shapes.shape.kind == PTX_POINTER)
            *ARRAY_PUSH(&members) = (PtxMember){
                .name = child->name,
                .offset = (uint32_t)child->member_offset,
                .pointee = shapes.pointee,
                .pointee_layout = dwarf_layout_of(entries, shapes.pointee_type, arena),
            };
    }

    qualify_names(members.items, members.count, param->name, arena);
    param->pointers = arena_copy(arena, members.items, (size_t)members.count * sizeof(PtxMember));
    param->pointer_count = members.count;
    free(members.items);
}
