// Reduces DWARF's types to what the views can draw: scalars, arrays of them, and pointers to those.
// For grading, it also lists the numbers in a struct.
#pragma once

#include "sim/ptx/dwarf_entries.h"

typedef struct {
    PtxShape shape;
    PtxShape pointee; // unknown unless the type is a pointer or a reference, or an array of them
    uint64_t pointee_type; // the offset of that type
} DwarfShapes;

// Returns the shapes of the type at an offset, looking through typedefs and qualifiers.
DwarfShapes dwarf_shapes_of(const DwarfEntries *entries, uint64_t type);

// Returns the layout of the struct at an offset, or of the elements of an array of structs. The
// fields are made in the arena.
PtxLayout dwarf_layout_of(const DwarfEntries *entries, uint64_t type, Arena *arena);

// Gives a parameter whose type is a struct the list of its members that are pointers. The list is
// made in the arena.
void dwarf_find_pointer_members(const DwarfEntries *entries, uint64_t type, Arena *arena,
                                PtxLocal *param);
