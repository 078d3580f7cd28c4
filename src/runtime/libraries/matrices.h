// Arithmetic on matrices of floats, doubles and 16-bit floats. It works in doubles, and rounds each
// result once. The caller owns the elements.
#pragma once

#include <library_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A matrix with any distance between its rows and between its columns. So its transpose, or a
// vector that runs backwards, is the same elements with other strides. A vector is one row.
typedef struct {
    uint8_t *first; // the element in row 0 and column 0
    cudaDataType type;
    int64_t rows, columns;
    int64_t row_stride, column_stride; // in bytes
    bool rounds_to_tf32;               // when its floats are multiplied by another matrix
} StridedMatrix;

// Returns 0 for a type that is not supported.
size_t matrices_type_bytes(cudaDataType type);

// These read and write one number.
double matrices_read(const void *bytes, cudaDataType type);
void matrices_write(void *bytes, cudaDataType type, double value);

// In these two, a matrix that is scaled by 0 is not read at all.

// Sets C to alpha A B + beta C. Returns false if the computer has too little memory for that.
bool matrices_multiply(const StridedMatrix *c, double alpha, const StridedMatrix *a,
                       const StridedMatrix *b, double beta);

// Sets C to alpha A + beta B. Either of those may be C itself.
void matrices_add(const StridedMatrix *c, double alpha, const StridedMatrix *a, double beta,
                  const StridedMatrix *b);

void matrices_scale(const StridedMatrix *c, double alpha);
void matrices_swap(const StridedMatrix *a, const StridedMatrix *b);

// The rest take vectors.
double matrices_dot(const StridedMatrix *x, const StridedMatrix *y);
double matrices_absolute_sum(const StridedMatrix *x);

// Returns the place, from 1, of the first element with the largest magnitude, or with the smallest.
// For an empty vector it is 0.
int matrices_find_extreme(const StridedMatrix *x, bool is_largest);
