#include "runtime/blas.h"

#include "base/half.h"
#include "runtime/copies.h"
#include "runtime/guard.h"

#include <stdlib.h>

size_t blas_type_bytes(cudaDataType type) {
    return type == CUDA_R_64F                          ? 8
           : type == CUDA_R_32F                        ? 4
           : type == CUDA_R_16F || type == CUDA_R_16BF ? 2
                                                       : 0;
}

double blas_read(const void *bytes, cudaDataType type) {
    return type == CUDA_R_32F ? *(const float *)bytes
           : type == CUDA_R_64F
               ? *(const double *)bytes
               : (type == CUDA_R_16F ? half_to_float : bfloat_to_float)(*(const uint16_t *)bytes);
}

static void write_value(void *bytes, cudaDataType type, double value) {
    if (type == CUDA_R_32F)
        *(float *)bytes = (float)value;
    else if (type == CUDA_R_64F)
        *(double *)bytes = value;
    else
        *(uint16_t *)bytes = (type == CUDA_R_16F ? half_from_float : bfloat_from_float)(value);
}

// An operand as the call uses it, with the host's view of its bytes.
typedef struct {
    uint8_t *first;
    cudaDataType type;
    int64_t rows, columns, row_bytes, column_bytes;
} View;

static UsedRows rows_of(const BlasMatrix *it, bool is_read, bool is_written) {
    size_t bytes = blas_type_bytes(it->type);
    size_t width = (size_t)it->rows * bytes;
    size_t pitch = (size_t)llabs(it->step) * bytes;
    bool is_dense = pitch == width;
    return (UsedRows){
        .name = it->name,
        .start = it->start,
        .pitch = pitch,
        .width = is_dense ? width * (size_t)it->columns : width,
        .height = is_dense || !pitch ? it->columns > 0 : (size_t)it->columns,
        .is_read = is_read,
        .is_written = is_written,
    };
}

static View view_of(const BlasMatrix *it, uint8_t *bytes) {
    int64_t size = (int64_t)blas_type_bytes(it->type);
    int64_t step = it->step * size;
    uint8_t *first = bytes && step < 0 ? bytes - step * (it->columns - 1) : bytes;
    return it->is_transposed ? (View){.first = first,
                                      .type = it->type,
                                      .rows = it->columns,
                                      .columns = it->rows,
                                      .row_bytes = step,
                                      .column_bytes = size}
                             : (View){.first = first,
                                      .type = it->type,
                                      .rows = it->rows,
                                      .columns = it->columns,
                                      .row_bytes = size,
                                      .column_bytes = step};
}

static inline uint8_t *cell_of(const View *view, int64_t row, int64_t column) {
    return view->first + row * view->row_bytes + column * view->column_bytes;
}

static inline double value_at(const View *view, int64_t row, int64_t column) {
    return blas_read(cell_of(view, row, column), view->type);
}

// C is worked out in strips of rows, whose part of A is first copied as doubles.
enum { STRIP = 32 };

#if defined(__x86_64__) && !defined(WARPGLASS_SANITIZERS)
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
add_up(const double *restrict strip, const double *restrict column, int64_t depth,
       double *restrict result) {
    double sums[STRIP] = {0};
    for (int64_t k = 0; k < depth; k++)
#pragma GCC unroll 32
        for (int i = 0; i < STRIP; i++)
            sums[i] += strip[k * STRIP + i] * column[k];
    memcpy(result, sums, sizeof sums);
}

static bool multiply(const View *a, const View *b, const View *c, double alpha, double beta) {
    int64_t depth = alpha == 0 ? 0 : a->columns;
    double *strip = calloc((size_t)((STRIP + c->columns) * depth + 1), sizeof *strip);
    double sums[STRIP];
    if (!strip)
        return false;
    double *columns = strip + STRIP * depth;
    for (int64_t column = 0; column < c->columns; column++)
        for (int64_t k = 0; k < depth; k++)
            columns[column * depth + k] = value_at(b, k, column);
    for (int64_t first = 0; first < c->rows; first += STRIP) {
        int64_t height = MIN(c->rows - first, STRIP);
        for (int64_t k = 0; k < depth; k++)
            for (int64_t i = 0; i < height; i++)
                strip[k * STRIP + i] = value_at(a, first + i, k);
        for (int64_t column = 0; column < c->columns; column++) {
            add_up(strip, columns + column * depth, depth, sums);
            for (int64_t i = 0; i < height; i++)
                write_value(cell_of(c, first + i, column), c->type,
                            alpha * sums[i] +
                                (beta == 0 ? 0 : beta * value_at(c, first + i, column)));
        }
    }
    free(strip);
    return true;
}

static void combine(const BlasCall *call, const View *a, const View *b, const View *c, double alpha,
                    double beta) {
    for (int64_t column = 0; column < c->columns; column++)
        for (int64_t row = 0; row < c->rows; row++) {
            if (call->job == BLAS_SWAP)
                memory_swap(cell_of(a, row, column), cell_of(c, row, column),
                            blas_type_bytes(c->type));
            else
                write_value(
                    cell_of(c, row, column), c->type,
                    (alpha == 0 ? 0 : alpha * value_at(a, row, column)) +
                        (beta == 0 ? -0.0 : beta * value_at(call->b.name ? b : c, row, column)));
        }
}

static void reduce(const BlasCall *call, const View *a, const View *b, void *result) {
    double sum = 0;
    double best = 0;
    int place = 0;
    for (int i = 0; i < a->columns; i++) {
        double value = value_at(a, 0, i);
        double size = fabs(value);
        sum += call->job == BLAS_DOT    ? value * value_at(b, 0, i)
               : call->job == BLAS_NORM ? value * value
                                        : size;
        if (!place || (call->job == BLAS_LARGEST ? size > best : size < best)) {
            best = size;
            place = i + 1;
        }
    }
    if (call->job >= BLAS_LARGEST)
        memcpy(result, &place, sizeof place);
    else
        write_value(result, call->type, call->job == BLAS_NORM ? sqrt(sum) : sum);
}

static double scalar_of(const Runtime *runtime, BlasScalar scalar, cudaDataType type) {
    const void *bytes =
        sim_memory_bytes(runtime->memory, (uintptr_t)scalar.address, blas_type_bytes(type));
    return bytes ? blas_read(bytes, type) : scalar.value;
}

cudaError_t blas_run(Runtime *runtime, const void *data, cudaStream_t stream) {
    const BlasCall *call = data;
    size_t size = blas_type_bytes(call->type);
    guard_lift(runtime);
    double alpha = scalar_of(runtime, call->alpha, call->type);
    double beta = scalar_of(runtime, call->beta, call->type);
    bool is_sum = call->job == BLAS_SUM, is_scaled = is_sum || call->job == BLAS_PRODUCT;
    UsedRows used[] = {
        rows_of(&call->a, true, call->job == BLAS_SWAP),
        rows_of(&call->b, true, false),
        rows_of(&call->c, call->job == BLAS_SWAP || (beta != 0 && !(is_sum && call->b.name)), true),
        {
            .name = "alpha",
            .start = call->alpha.address,
            .pitch = size,
            .width = size,
            .height = call->alpha.address != NULL,
            .is_read = true,
        },
        {.name = "beta",
         .start = call->beta.address,
         .pitch = size,
         .width = size,
         .height = call->beta.address != NULL,
         .is_read = true},
        {
            .name = "result",
            .start = call->result,
            .pitch = size,
            .width = call->job >= BLAS_LARGEST ? sizeof(int) : size,
            .height = call->has_device_result,
            .is_read = false,
            .is_written = true,
        }};
    // An operand that is scaled by 0 is not read, and need not exist.
    used[0].height *= !is_scaled || alpha != 0;
    used[1].height *= !is_scaled || (is_sum ? beta : alpha) != 0;
    if (!copies_use(runtime, used, COUNT_OF(used), stream))
        return cudaErrorInvalidValue;
    View a = view_of(&call->a, used[0].bytes);
    View b = view_of(&call->b, used[1].bytes);
    View c = view_of(&call->c, used[2].bytes);
    if (call->job >= BLAS_DOT)
        reduce(call, &a, &b, call->has_device_result ? used[5].bytes : call->result);
    else if (call->job != BLAS_PRODUCT)
        combine(call, &a, &b, &c, alpha, beta);
    else if (c.first && !multiply(&a, &b, &c, alpha, beta))
        runtime_refuse(runtime, "a matrix product that is too large for this computer's memory");
    return call->result && !call->has_device_result ? cudaStreamSynchronize(stream) : cudaSuccess;
}
