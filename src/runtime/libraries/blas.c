// Each routine of cuBLAS comes here as a BlasCall, with up to three matrices A, B and C, and runs
// no kernel. It lists the memory that it will read and write, has the core check that and add it to
// the stream, and then does the arithmetic on the host. So a bad size, an unset input or a race
// between streams is found as it would be for a launch.
#include "runtime/libraries/blas.h"

#include "runtime/core/operands.h"
#include "runtime/core/waits.h"
#include "runtime/libraries/matrices.h"
#include "runtime/native/exports.h"

#include <math.h>
#include <stdlib.h>

// The places in a call's list of operands.
enum { AT_A, AT_B, AT_C, AT_ALPHA, AT_BETA, AT_RESULT, OPERAND_COUNT };

// The values of a call's two scalars.
typedef struct {
    double alpha, beta;
} BlasFactors;

// A scalar at an invalid address keeps its value here, and is reported with the other operands.
static double value_of(const Runtime *runtime, BlasScalar scalar, cudaDataType type) {
    const void *bytes =
        sim_memory_bytes(runtime->memory, as_address(scalar.address), matrices_type_bytes(type));
    return bytes ? matrices_read(bytes, type) : scalar.value;
}

// Each column of a matrix is one of the operand's rows of bytes.
static LibraryOperand operand_of_matrix(const BlasMatrix *matrix, bool is_read, bool is_written) {
    uint64_t element_bytes = matrices_type_bytes(matrix->type);
    LibraryOperand operand = {
        .name = matrix->name,
        .start = as_address(matrix->start),
        .pitch = (uint64_t)llabs(matrix->step) * element_bytes,
        .width = (uint64_t)matrix->rows * element_bytes,
        .height = (uint64_t)matrix->columns,
        .is_read = is_read,
        .is_written = is_written,
    };

    // Columns with no gaps between them, or all in one place, are checked as a single row.
    bool is_dense = operand.pitch == operand.width;
    if (is_dense)
        operand.width *= operand.height;
    if (is_dense || operand.pitch == 0)
        operand.height = MIN(operand.height, 1);
    return operand;
}

// A scalar that is on the host is no operand, so it gets no bytes.
static LibraryOperand operand_of_scalar(const char *name, BlasScalar scalar, cudaDataType type) {
    if (!scalar.address)
        return (LibraryOperand){0};

    return (LibraryOperand){
        .name = name,
        .start = as_address(scalar.address),
        .pitch = matrices_type_bytes(type),
        .width = matrices_type_bytes(type),
        .height = 1,
        .is_read = true,
    };
}

static LibraryOperand operand_of_result(const BlasCall *call) {
    if (!call->has_device_result)
        return (LibraryOperand){0};

    bool is_place = call->job == BLAS_LARGEST || call->job == BLAS_SMALLEST;
    uint64_t size = is_place ? sizeof(int) : matrices_type_bytes(call->type);
    return (LibraryOperand){
        .name = "result",
        .start = as_address(call->result),
        .pitch = size,
        .width = size,
        .height = 1,
        .is_written = true,
    };
}

// A sum is C = alpha A + beta B. If the call has no B, which then has no name, C takes its place.
static bool is_sum_with_b(const BlasCall *call) {
    return call->job == BLAS_SUM && call->b.name;
}

// Lists the ranges of memory that a call uses. The two flags of each matrix say whether it is read,
// and whether it is written.
static void list_operands(const BlasCall *call, BlasFactors factors,
                          LibraryOperand operands[OPERAND_COUNT]) {
    bool is_swap = call->job == BLAS_SWAP;
    bool reads_c =
        is_swap || call->job == BLAS_SCALE || (factors.beta != 0 && !is_sum_with_b(call));
    operands[AT_A] = operand_of_matrix(&call->a, true, is_swap);
    operands[AT_B] = operand_of_matrix(&call->b, true, false);
    operands[AT_C] = operand_of_matrix(&call->c, reads_c, true);
    operands[AT_ALPHA] = operand_of_scalar("alpha", call->alpha, call->type);
    operands[AT_BETA] = operand_of_scalar("beta", call->beta, call->type);
    operands[AT_RESULT] = operand_of_result(call);

    // A matrix that is scaled by 0 is not read, and need not exist. Nor need any, if C is empty.
    if (call->job == BLAS_SUM || call->job == BLAS_PRODUCT) {
        double factor_of_b = call->job == BLAS_SUM ? factors.beta : factors.alpha;
        bool is_empty = call->c.rows == 0 || call->c.columns == 0;
        if (factors.alpha == 0 || is_empty)
            operands[AT_A].height = 0;
        if (factor_of_b == 0 || is_empty)
            operands[AT_B].height = 0;
    }
}

// Describes a matrix as the call uses it. `bytes` points to its lowest address, or is NULL.
static StridedMatrix strided(const BlasMatrix *matrix, uint8_t *bytes) {
    int64_t element_bytes = (int64_t)matrices_type_bytes(matrix->type);
    StridedMatrix stored = {
        .first = bytes,
        .type = matrix->type,
        .rows = matrix->rows,
        .columns = matrix->columns,
        .row_stride = element_bytes,
        .column_stride = matrix->step * element_bytes,
    };
    if (bytes && stored.column_stride < 0)
        stored.first -= stored.column_stride * (stored.columns - 1);
    if (!matrix->is_transposed)
        return stored;

    StridedMatrix transposed = stored;
    transposed.rows = stored.columns;
    transposed.columns = stored.rows;
    transposed.row_stride = stored.column_stride;
    transposed.column_stride = stored.row_stride;
    return transposed;
}

static void compute(Runtime *runtime, const BlasCall *call, BlasFactors factors,
                    const LibraryOperand operands[OPERAND_COUNT]) {
    StridedMatrix a = strided(&call->a, operands[AT_A].bytes);
    StridedMatrix b = strided(&call->b, operands[AT_B].bytes);
    StridedMatrix c = strided(&call->c, operands[AT_C].bytes);
    a.rounds_to_tf32 = call->uses_tf32;
    b.rounds_to_tf32 = call->uses_tf32;
    void *result = call->has_device_result ? operands[AT_RESULT].bytes : call->result;

    switch (call->job) {
    case BLAS_PRODUCT:
        if (c.first && !matrices_multiply(&c, factors.alpha, &a, &b, factors.beta))
            runtime_refuse(runtime,
                           "a matrix product that is too large for this computer's memory");
        break;
    case BLAS_SUM:
        matrices_add(&c, factors.alpha, &a, factors.beta, is_sum_with_b(call) ? &b : &c);
        break;
    case BLAS_SCALE: matrices_scale(&c, factors.alpha); break;
    case BLAS_SWAP: matrices_swap(&a, &c); break;
    case BLAS_DOT: matrices_write(result, call->type, matrices_dot(&a, &b)); break;
    case BLAS_ABSOLUTE_SUM: matrices_write(result, call->type, matrices_absolute_sum(&a)); break;
    case BLAS_NORM: matrices_write(result, call->type, sqrt(matrices_dot(&a, &a))); break;
    case BLAS_LARGEST:
    case BLAS_SMALLEST: {
        int place = matrices_find_extreme(&a, call->job == BLAS_LARGEST);
        memcpy(result, &place, sizeof place);
        break;
    }
    }
}

cudaError_t blas_run(Runtime *runtime, const void *data, StreamHandle stream) {
    const BlasCall *call = data;
    runtime_lift_guard(runtime); // the scalars may be in managed memory
    BlasFactors factors = {
        .alpha = value_of(runtime, call->alpha, call->type),
        .beta = value_of(runtime, call->beta, call->type),
    };

    LibraryOperand operands[OPERAND_COUNT];
    list_operands(call, factors, operands);
    if (!operands_use(runtime, operands, OPERAND_COUNT, stream))
        return cudaErrorInvalidValue;
    compute(runtime, call, factors, operands);

    // To hand a result to the host, cuBLAS must wait for it.
    bool has_host_result = call->result && !call->has_device_result;
    return has_host_result ? waits_for_stream(runtime, stream) : cudaSuccess;
}
