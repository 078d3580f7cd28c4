// Reduces DWARF's types to what the views can draw: scalars, arrays of them, and pointers to those.
#pragma once

#include "sim/ptx/dwarf_entries.h"

typedef struct {
    PtxShape shape;
    PtxShape pointee; // unknown unless the type is a pointer or a reference, or an array of them
} DwarfShapes;

// Returns the shapes of the type at an offset, looking through typedefs and qualifiers.
DwarfShapes dwarf_shapes_of(const DwarfEntries *entries, uint64_t type);

// Gives a parameter whose type is a struct the list of its members that are pointers. The list is
// made in the arena.
void dwarf_find_pointer_members(const DwarfEntries *entries, uint64_t type, Arena *arena,
                                PtxLocal *param);
