// Reads the names, types and locations of variables from DWARF 2, as nvcc writes it. What can't be
// read is left out: the kernel still runs, and the viewer shows less of it.
#include "sim/ptx/parser.h"

#include "base/text.h"
#include "sim/ptx/mangling.h"

#include <limits.h>
#include <stdlib.h>

// clang-format off
enum {
    TAG_ARRAY = 0x01, TAG_ENUMERATION = 0x04, TAG_PARAMETER = 0x05, TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10, TAG_INLINED = 0x1d, TAG_SUBRANGE = 0x21, TAG_BASE = 0x24,
    TAG_MEMBER = 0x0d, TAG_SUBPROGRAM = 0x2e, TAG_VARIABLE = 0x34,
};
enum {
    AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0b, AT_LOW_PC = 0x11, AT_HIGH_PC = 0x12,
    AT_UPPER_BOUND = 0x2f, AT_COUNT = 0x37, AT_MEMBER_LOCATION = 0x38, AT_ENCODING = 0x3e,
    AT_TYPE = 0x49,
};
enum {
    FORM_ADDR = 0x01, FORM_BLOCK2 = 0x03, FORM_BLOCK4 = 0x04, FORM_DATA2 = 0x05, FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07, FORM_STRING = 0x08, FORM_BLOCK = 0x09, FORM_BLOCK1 = 0x0a, FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c, FORM_SDATA = 0x0d, FORM_UDATA = 0x0f, FORM_REF_ADDR = 0x10, FORM_REF4 = 0x13,
};
enum { OP_ADDR = 0x03, OP_PLUS_UCONST = 0x23, OP_REGX = 0x90 };
enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, ENCODING_SIGNED_CHAR = 6 };
// clang-format on

enum { HEADER_BYTES = 11, MOST_TYPE_DEPTH = 32 };

// A cursor over a section's bytes. Reading past the end gives zeros.
typedef struct {
    const uint8_t *bytes;
    size_t at, end;
} Reader;

typedef struct {
    size_t offset;
    uint64_t tag, type, low, high, bytes, encoding, count, member_offset;
    int parent;
    const char *name;
    Reader location;
    bool has_location_list;
} Entry;

typedef struct {
    Parser *parser;
    ARRAY(Entry) entries;
} Dwarf;

static Reader reader_of(const Section *section, size_t at) {
    return (Reader){.bytes = section->items, .at = at, .end = (size_t)section->count};
}

static uint64_t read_fixed(Reader *reader, int bytes) {
    uint64_t value = 0;
    for (int i = 0; i < bytes && reader->at < reader->end; i++)
        value |= (uint64_t)reader->bytes[reader->at++] << 8 * i;
    return value;
}

static uint64_t read_leb(Reader *reader) {
    uint64_t value = 0;
    uint64_t byte = 0x80;
    for (int shift = 0; byte & 0x80; shift += 7) {
        byte = read_fixed(reader, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
    }
    return value;
}

static Reader read_block(Reader *reader, uint64_t length) {
    size_t start = MIN(reader->at, reader->end);
    reader->at = start + MIN(length, reader->end - start);
    return (Reader){.bytes = reader->bytes, .at = start, .end = reader->at};
}

static uint64_t read_value(Reader *info, uint64_t form, Reader *block) {
    switch (form) {
    case FORM_FLAG:
    case FORM_DATA1: return read_fixed(info, 1);
    case FORM_DATA2: return read_fixed(info, 2);
    case FORM_REF4:
    case FORM_DATA4: return read_fixed(info, 4);
    case FORM_ADDR:
    case FORM_REF_ADDR:
    case FORM_DATA8: return read_fixed(info, 8);
    case FORM_SDATA:
    case FORM_UDATA: return read_leb(info);
    case FORM_BLOCK: *block = read_block(info, read_leb(info)); return 0;
    case FORM_BLOCK1: *block = read_block(info, read_fixed(info, 1)); return 0;
    case FORM_BLOCK2: *block = read_block(info, read_fixed(info, 2)); return 0;
    case FORM_BLOCK4: *block = read_block(info, read_fixed(info, 4)); return 0;
    case FORM_STRING:
        for (*block = *info, block->end = info->at; read_fixed(info, 1);)
            block->end++;
        return 0;
    default: info->at = info->end; return 0; // the size is unknown, so skip all the rest
    }
}

static const char *read_name(Parser *parser, Reader block) {
    return ptx_unescape_name(arena_string(
        &parser->module->arena, (const char *)block.bytes + block.at, block.end - block.at));
}

static void read_attributes(Parser *parser, Reader *info, Reader layout, Entry *entry) {
    for (uint64_t attribute; (attribute = read_leb(&layout));) {
        Reader block = {0};
        uint64_t value = read_value(info, read_leb(&layout), &block);
        switch (attribute) {
        case AT_NAME:
            if (block.bytes)
                entry->name = read_name(parser, block);
            break;
        case AT_LOCATION:
            entry->has_location_list = !block.bytes;
            entry->location = block.bytes ? block : reader_of(&parser->locations, value);
            break;
        case AT_MEMBER_LOCATION:
            entry->member_offset =
                read_fixed(&block, 1) == OP_PLUS_UCONST ? read_leb(&block) : value;
            break;
        case AT_TYPE: entry->type = value; break;
        case AT_LOW_PC: entry->low = value; break;
        case AT_HIGH_PC: entry->high = value; break;
        case AT_BYTE_SIZE: entry->bytes = value; break;
        case AT_ENCODING: entry->encoding = value; break;
        case AT_COUNT: entry->count = value; break;
        case AT_UPPER_BOUND: entry->count = value + 1; break;
        default: break;
        }
    }
}

static void read_entries(Dwarf *dwarf) {
    ARRAY(Reader) layouts = {0}; // by abbreviation code, from 1
    Reader table = reader_of(&dwarf->parser->abbreviations, 0);
    while (read_leb(&table) == (uint64_t)layouts.count + 1) {
        *ARRAY_PUSH(&layouts) = table;
        for (uint64_t name = 1; name; read_leb(&table)) // tag and has-children read as one pair
            name = read_leb(&table);
    }
    Reader info = reader_of(&dwarf->parser->info, HEADER_BYTES);
    for (int parent = -1; info.at < info.end;) {
        size_t offset = info.at;
        uint64_t code = read_leb(&info);
        if (code > (uint64_t)layouts.count || (code == 0 && parent < 0))
            break;
        if (code == 0) {
            parent = dwarf->entries.items[parent].parent;
            continue;
        }
        Reader layout = layouts.items[code - 1];
        Entry *entry = ARRAY_PUSH(&dwarf->entries);
        *entry = (Entry){.offset = offset, .tag = read_leb(&layout), .parent = parent};
        parent = read_fixed(&layout, 1) ? dwarf->entries.count - 1 : parent;
        read_attributes(dwarf->parser, &info, layout, entry);
    }
    free(layouts.items);
}

static int compare_offsets(const void *a, const void *b) {
    size_t first = ((const Entry *)a)->offset;
    size_t second = ((const Entry *)b)->offset;
    return (first > second) - (first < second);
}

static const Entry *entry_at(const Dwarf *dwarf, uint64_t reference) {
    return bsearch(&(Entry){.offset = reference}, dwarf->entries.items,
                   (size_t)dwarf->entries.count, sizeof(Entry), compare_offsets);
}

static PtxValueKind kind_of(const Entry *type) {
    if (type->name && strcmp(type->name, "__half") == 0)
        return PTX_REAL;
    if (type->name && strcmp(type->name, "__nv_bfloat16") == 0)
        return PTX_BFLOAT;
    if (type->tag != TAG_BASE)
        return type->tag == TAG_ENUMERATION ? PTX_SIGNED : PTX_OPAQUE;
    switch (type->encoding) {
    case ENCODING_BOOLEAN: return PTX_BOOLEAN;
    case ENCODING_FLOAT: return PTX_REAL;
    case ENCODING_SIGNED:
    case ENCODING_SIGNED_CHAR: return PTX_SIGNED;
    default: return PTX_UNSIGNED;
    }
}

// Gives a struct's shape the type of its members, if they are all numbers of one type.
static void find_member_type(const Dwarf *dwarf, const Entry *type, PtxShape *shape) {
    const Entry *entries = dwarf->entries.items;
    const Entry *first = NULL;
    for (const Entry *it = type + 1;
         it < entries + dwarf->entries.count && it->parent >= type - entries; it++) {
        if (it->parent != type - entries || it->tag != TAG_MEMBER)
            continue;
        const Entry *member = entry_at(dwarf, it->type);
        for (int depth = 0;
             depth < MOST_TYPE_DEPTH && member && !member->bytes && member->tag != TAG_POINTER;
             depth++)
            member = entry_at(dwarf, member->type);
        if (!member || kind_of(member) == PTX_OPAQUE || !member->bytes || member->bytes > 8 ||
            (first && (kind_of(member) != kind_of(first) || member->bytes != first->bytes)))
            return;
        first = member;
    }
    shape->member_kind = first ? kind_of(first) : PTX_OPAQUE;
    shape->member_bytes = first ? (int)first->bytes : 0;
}

// Returns the shape of a DWARF type, looking through typedefs and qualifiers. Dimensions beyond
// PTX_MOST_DIMS are multiplied into the last one.
static PtxShape shape_of(const Dwarf *dwarf, uint64_t reference, uint64_t *pointee) {
    const Entry *end = dwarf->entries.items + dwarf->entries.count;
    PtxShape shape = {0};
    for (int depth = 0; depth < MOST_TYPE_DEPTH && !shape.bytes; depth++) {
        const Entry *type = entry_at(dwarf, reference);
        if (!type)
            break;
        reference = type->type;
        if (type->tag == TAG_POINTER || type->tag == TAG_REFERENCE) {
            shape.kind = PTX_POINTER;
            shape.bytes = 8;
            *pointee = reference;
        } else if (type->tag != TAG_ARRAY) {
            shape.kind = kind_of(type);
            shape.bytes = (int)MIN(type->bytes, INT_MAX);
            if (shape.kind == PTX_OPAQUE && shape.bytes)
                find_member_type(dwarf, type, &shape);
        }
        for (const Entry *side = type + 1; side < end && side->tag == TAG_SUBRANGE; side++) {
            uint64_t count = side->count > INT_MAX ? 0 : side->count;
            if (shape.dim_count == PTX_MOST_DIMS)
                count *= (uint64_t)shape.dims[--shape.dim_count];
            shape.dims[shape.dim_count++] = (int)MIN(count, INT_MAX);
        }
    }
    return shape;
}

static void find_members(const Dwarf *dwarf, uint64_t reference, PtxLocal *local) {
    const Entry *entries = dwarf->entries.items;
    const Entry *type = entry_at(dwarf, reference);
    for (int depth = 0; depth < MOST_TYPE_DEPTH && type && !type->bytes; depth++)
        type = entry_at(dwarf, type->type);
    ARRAY(PtxMember) members = {0};
    for (int i = type ? (int)(type - entries) + 1 : INT_MAX;
         i < dwarf->entries.count && entries[i].parent >= type - entries; i++) {
        uint64_t pointee = 0;
        if (entries[i].parent == type - entries && entries[i].tag == TAG_MEMBER &&
            entries[i].name && shape_of(dwarf, entries[i].type, &pointee).kind == PTX_POINTER)
            *ARRAY_PUSH(&members) = (PtxMember){.name = entries[i].name,
                                                .offset = (uint32_t)entries[i].member_offset,
                                                .pointee = shape_of(dwarf, pointee, &pointee)};
    }
    for (PtxMember *it = members.items; it && it < members.items + members.count; it++) {
        Text name = text_format("%s.%s", local->name, it->name);
        it->name = members.count == 1
                       ? local->name
                       : arena_string(&dwarf->parser->module->arena, name.s, strlen(name.s));
    }
    local->pointers = arena_copy(&dwarf->parser->module->arena, members.items,
                                 (size_t)members.count * sizeof(PtxMember));
    local->pointer_count = members.count;
    free(members.items);
}

// Returns the index of the register that a DWARF register number means, or -1. nvcc makes that
// number from the characters of the register's name, one in each byte.
static int find_register(const PtxFunction *function, uint64_t letters) {
    char name[9] = {0};
    char *start = name + 8;
    for (; letters; letters >>= 8)
        *--start = (char)letters;
    for (int i = 0; i < function->registers.count; i++) {
        const PtxRegister *reg = &function->registers.items[i];
        size_t stem = strlen(reg->name);
        if (strncmp(start, reg->name, stem) == 0 &&
            !start[stem + strspn(start + stem, "0123456789")] &&
            reg->number == (start[stem] ? strtol(start + stem, NULL, 10) : -1))
            return i;
    }
    return -1;
}

static bool read_home(const PtxModule *module, const PtxFunction *function, Reader expression,
                      PtxHome *home) {
    uint64_t op = read_fixed(&expression, 1);
    home->is_register = op == OP_REGX;
    if (op == OP_REGX && function) {
        home->index = find_register(function, read_leb(&expression));
        return home->index >= 0 && expression.at == expression.end;
    }
    uint64_t address = read_fixed(&expression, 8);
    home->index = (int)(address & INT_MAX);
    if (expression.at < expression.end && read_fixed(&expression, 1) == OP_PLUS_UCONST)
        home->offset = (uint32_t)read_leb(&expression);
    return op == OP_ADDR && address & ADDRESS_VARIABLE && home->index < module->variables.count &&
           expression.at == expression.end;
}

// Returns the first instruction at which a variable has a value. A variable that stays in one
// register for its whole scope has none until that register is first written.
static int first_after_write(const PtxFunction *function, PtxHome home) {
    for (int i = 0; home.is_register && i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        const PtxOperand *result = instruction->operands;
        if (instruction->operand_count && instruction->opcode != PTX_ST &&
            result->kind == PTX_OPERAND_REGISTER && result->index == home.index)
            return MAX(i + 1, home.first);
    }
    return home.first;
}

static int instruction_at(uint64_t address) {
    return (int)(address & INT_MAX);
}

static void find_homes(PtxModule *module, const PtxFunction *function, const Entry *entry,
                       const Entry *scope, PtxLocal *local) {
    ARRAY(PtxHome) homes = {0};
    PtxHome whole = {.first = instruction_at(scope->low), .end = instruction_at(scope->high)};
    Reader list = entry->location;
    if (!entry->has_location_list && read_home(module, function, list, &whole)) {
        whole.first = first_after_write(function, whole);
        *ARRAY_PUSH(&homes) = whole;
    }
    for (uint64_t first; entry->has_location_list && (first = read_fixed(&list, 8));) {
        int end = instruction_at(read_fixed(&list, 8));
        PtxHome home = {.first = MAX(instruction_at(first), whole.first),
                        .end = MIN(end, whole.end)};
        if (read_home(module, function, read_block(&list, read_fixed(&list, 2)), &home))
            *ARRAY_PUSH(&homes) = home;
    }
    local->homes = arena_copy(&module->arena, homes.items, (size_t)homes.count * sizeof(PtxHome));
    local->home_count = homes.count;
    free(homes.items);
}

static void add_variable(const Dwarf *dwarf, const Entry *entry) {
    PtxModule *module = dwarf->parser->module;
    uint64_t pointee = 0;
    PtxLocal local = {.name = entry->name, .shape = shape_of(dwarf, entry->type, &pointee)};
    local.pointee = shape_of(dwarf, pointee, &pointee);
    local.is_param = entry->tag == TAG_PARAMETER;
    if (local.is_param && local.shape.kind == PTX_OPAQUE)
        find_members(dwarf, entry->type, &local);

    PtxHome home = {0};
    if (!entry->has_location_list && read_home(module, NULL, entry->location, &home)) {
        PtxVariable *variable = &module->variables.items[home.index];
        if (variable->space != PTX_SPACE_LOCAL) { // one local variable holds many of the source's
            variable->source_name = local.name;
            variable->shape = local.shape;
        }
        if (variable->space != PTX_SPACE_LOCAL && variable->space != PTX_SPACE_PARAM)
            return;
    }
    const Entry *scope = NULL;
    const Entry *outer = entry;
    while (outer->parent >= 0 && outer->tag != TAG_SUBPROGRAM && outer->tag != TAG_INLINED) {
        outer = &dwarf->entries.items[outer->parent];
        scope = scope || !outer->high ? scope : outer;
    }
    int index = (int)(outer->low >> 32 & 0xffffff);
    if (!scope || outer->tag != TAG_SUBPROGRAM || !(outer->low & ADDRESS_CODE) ||
        index >= module->functions.count)
        return;
    PtxFunction *function = &module->functions.items[index];
    find_homes(module, function, entry, scope, &local);
    *ARRAY_PUSH(&function->locals) = local;
}

void parse_dwarf(Parser *parser) {
    Dwarf dwarf = {.parser = parser};
    read_entries(&dwarf);
    for (int i = 0; i < dwarf.entries.count; i++) {
        const Entry *entry = &dwarf.entries.items[i];
        if (entry->name && (entry->tag == TAG_VARIABLE || entry->tag == TAG_PARAMETER))
            add_variable(&dwarf, entry);
    }
    free(dwarf.entries.items);
}
