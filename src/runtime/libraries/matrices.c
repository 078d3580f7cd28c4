// Everything here is a plain loop over elements, except the product, which programs use at sizes
// where speed matters. That first copies its inputs as doubles, in the order in which it will read
// them, so that its inner loop becomes vector instructions.
#include "runtime/libraries/matrices.h"

#include "base/half.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// A product is worked out in strips of this many rows.
enum { STRIP_ROWS = 32 };

size_t matrices_type_bytes(cudaDataType type) {
    switch (type) {
    case CUDA_R_64F: return sizeof(double);
    case CUDA_R_32F: return sizeof(float);
    case CUDA_R_16F:
    case CUDA_R_16BF: return sizeof(uint16_t);
    default: return 0;
    }
}

double matrices_read(const void *bytes, cudaDataType type) {
    switch (type) {
    case CUDA_R_32F: return *(const float *)bytes;
    case CUDA_R_64F: return *(const double *)bytes;
    case CUDA_R_16F: return half_to_float(*(const uint16_t *)bytes);
    default: return bfloat_to_float(*(const uint16_t *)bytes);
    }
}

void matrices_write(void *bytes, cudaDataType type, double value) {
    switch (type) {
    case CUDA_R_32F: *(float *)bytes = (float)value; break;
    case CUDA_R_64F: *(double *)bytes = value; break;
    case CUDA_R_16F: *(uint16_t *)bytes = half_from_float(value); break;
    default: *(uint16_t *)bytes = bfloat_from_float(value); break;
    }
}

static inline uint8_t *bytes_at(const StridedMatrix *matrix, int64_t row, int64_t column) {
    return matrix->first + row * matrix->row_stride + column * matrix->column_stride;
}

static inline double value_at(const StridedMatrix *matrix, int64_t row, int64_t column) {
    return matrices_read(bytes_at(matrix, row, column), matrix->type);
}

// TF32 is a float with only the first 10 of its 23 bits of fraction. A tie goes to the even one.
static double round_to_tf32(double value) {
    const uint32_t step = 1 << 13;
    union {
        float real;
        uint32_t bits;
    } number = {.real = (float)value};

    bool is_odd = number.bits & step;
    number.bits = (number.bits + step / 2 - 1 + is_odd) & ~(step - 1);
    return isfinite(value) ? number.real : value;
}

// Copies `height` rows of a matrix as doubles, column by column, with `step` doubles for each
// column.
static void copy_as_doubles(double *to, int64_t step, const StridedMatrix *matrix,
                            int64_t first_row, int64_t height, int64_t width) {
    for (int64_t column = 0; column < width; column++)
        for (int64_t i = 0; i < height; i++) {
            double value = value_at(matrix, first_row + i, column);
            to[column * step + i] = matrix->rounds_to_tf32 ? round_to_tf32(value) : value;
        }
}

// A function with this mark is compiled for several CPUs, and the loader picks the best. A
// sanitizer is not ready when the loader does that.
#if defined(__x86_64__) && !defined(WARPGLASS_SANITIZERS)
#define FOR_EACH_CPU __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_CPU
#endif

// Multiplies a strip of A by one column of B, which gives a sum for each of the strip's rows.
FOR_EACH_CPU static void multiply_strip(const double *restrict strip, const double *restrict column,
                                        int64_t depth, double *restrict result) {
    double sums[STRIP_ROWS] = {0};
    for (int64_t k = 0; k < depth; k++)
#pragma GCC unroll 32
        for (int i = 0; i < STRIP_ROWS; i++)
            sums[i] += strip[k * STRIP_ROWS + i] * column[k];
    memcpy(result, sums, sizeof sums);
}

// C = alpha A B + beta C. It returns false if there is no memory for the copies.
bool matrices_multiply(const StridedMatrix *c, double alpha, const StridedMatrix *a,
                       const StridedMatrix *b, double beta) {
    // One block holds a strip of A and then all of B. It is never empty, so NULL means failure.
    int64_t depth = alpha == 0 ? 0 : a->columns;
    double *strip = calloc((size_t)((STRIP_ROWS + c->columns) * depth + 1), sizeof *strip);
    if (!strip)
        return false;
    double *columns = strip + STRIP_ROWS * depth;
    copy_as_doubles(columns, depth, b, 0, depth, c->columns);

    for (int64_t first = 0; first < c->rows; first += STRIP_ROWS) {
        int64_t height = MIN(c->rows - first, STRIP_ROWS);
        copy_as_doubles(strip, STRIP_ROWS, a, first, height, depth);

        for (int64_t column = 0; column < c->columns; column++) {
            double sums[STRIP_ROWS];
            multiply_strip(strip, columns + column * depth, depth, sums);
            for (int64_t i = 0; i < height; i++) {
                double kept = beta == 0 ? 0 : beta * value_at(c, first + i, column);
                matrices_write(bytes_at(c, first + i, column), c->type, alpha * sums[i] + kept);
            }
        }
    }
    free(strip);
    return true;
}

// C = alpha A + beta B. A matrix whose factor is 0 is not read.
void matrices_add(const StridedMatrix *c, double alpha, const StridedMatrix *a, double beta,
                  const StridedMatrix *b) {
    for (int64_t column = 0; column < c->columns; column++)
        for (int64_t row = 0; row < c->rows; row++) {
            // Adding -0.0 changes no number, whereas adding 0.0 would turn -0.0 into 0.0.
            double from_a = alpha == 0 ? 0 : alpha * value_at(a, row, column);
            double from_b = beta == 0 ? -0.0 : beta * value_at(b, row, column);
            matrices_write(bytes_at(c, row, column), c->type, from_a + from_b);
        }
}

void matrices_scale(const StridedMatrix *c, double alpha) {
    for (int64_t column = 0; column < c->columns; column++)
        for (int64_t row = 0; row < c->rows; row++)
            matrices_write(bytes_at(c, row, column), c->type, alpha * value_at(c, row, column));
}

void matrices_swap(const StridedMatrix *a, const StridedMatrix *b) {
    size_t size = matrices_type_bytes(b->type);
    for (int64_t column = 0; column < b->columns; column++)
        for (int64_t row = 0; row < b->rows; row++)
            memory_swap(bytes_at(a, row, column), bytes_at(b, row, column), size);
}

double matrices_dot(const StridedMatrix *x, const StridedMatrix *y) {
    double sum = 0;
    for (int64_t i = 0; i < x->columns; i++)
        sum += value_at(x, 0, i) * value_at(y, 0, i);
    return sum;
}

double matrices_absolute_sum(const StridedMatrix *x) {
    double sum = 0;
    for (int64_t i = 0; i < x->columns; i++)
        sum += fabs(value_at(x, 0, i));
    return sum;
}

// Returns the place of the first element with the largest magnitude, or with the smallest. As in
// BLAS, places count from 1, and an empty vector gives 0.
int matrices_find_extreme(const StridedMatrix *x, bool is_largest) {
    int place = 0;
    double best = 0;
    for (int i = 0; i < x->columns; i++) {
        double magnitude = fabs(value_at(x, 0, i));
        bool is_better = is_largest ? magnitude > best : magnitude < best;
        if (place == 0 || is_better) {
            best = magnitude;
            place = i + 1;
        }
    }
    return place;
}
