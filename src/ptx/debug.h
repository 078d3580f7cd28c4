// What the DWARF sections of a -G build say of the source's variables.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PTX_OPAQUE, // a struct, or a type that is not known
    PTX_SIGNED,
    PTX_UNSIGNED,
    PTX_REAL,
    PTX_BOOLEAN,
    PTX_POINTER,
} PtxValueKind;

enum { PTX_MOST_DIMS = 3 };

// A scalar, or an array of them. Zero is unknown.
typedef struct {
    PtxValueKind kind;
    int bytes;               // of an element
    int dims[PTX_MOST_DIMS]; // outermost first; 0 for a length that is not known
    int dim_count;
} PtxShape;

// Where a variable is, for the instructions from `first` up to `end`.
typedef struct {
    int first, end;
    bool is_register;
    int index; // into the function's registers, or the module's variables
    uint32_t offset;
} PtxHome;

typedef struct {
    const char *name; // `bodies.mass`, or just `A` for the one pointer of a matrix
    uint32_t offset;
    PtxShape pointee;
} PtxMember;

// A function's parameter or variable.
typedef struct {
    const char *name;
    PtxShape shape, pointee;
    bool is_param;
    const PtxHome *homes;
    int home_count;
    const PtxMember *pointers; // of a parameter that is a struct
    int pointer_count;
} PtxLocal;

// The length of the rows in which an array is drawn, or 0 if it has one dimension.
static inline int ptx_shape_cols(const PtxShape *shape) {
    return shape->dim_count > 1 ? shape->dims[shape->dim_count - 1] : 0;
}
