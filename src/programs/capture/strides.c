#include "programs/capture/strides.h"

#include <stdlib.h>

// Scores for a candidate row length, by the kind of stride that suggests it. A length that is also
// a kernel argument scores more, and a length needs a score of LIKELY to be accepted.
enum { BY_BLOCK = 0, BY_TURN = 2, BY_X = 2, LIKELY = 3, BY_Y = 4, IS_ARGUMENT = 4, LONG_ROW = 16 };

void strides_note(Strides *strides, const SimAccess *access, int lane, int block) {
    Seen *seen = strides->seen;
    while (seen < strides->seen + strides->count && seen->op != access->op)
        seen++;
    if (seen == strides->seen + STRIDES_MOST_OPS)
        return;
    int thread = access->warp->index * WARP_SIZE + lane;
    int64_t offset = (int64_t)access->offsets[lane] + 1;
    if (!seen->op) {
        seen->op = access->op;
        seen->thread = thread;
        strides->count++;
    }
    if (!seen->firsts[block][thread])
        seen->firsts[block][thread] = offset;
    if (block == 0 && thread == seen->thread && seen->turns < COUNT_OF(seen->series))
        seen->series[seen->turns++] = offset;
}

typedef struct {
    const CaptureRecord *launch;
    int bytes, count;
    int length, score;
} RowGuess;

static bool is_argument(const CaptureRecord *launch, int64_t length) {
    for (uint32_t at = 0; at + sizeof(int32_t) <= launch->param_bytes; at += sizeof(int32_t))
        if (memcmp(launch->params + at, &(int32_t){(int32_t)length}, sizeof(int32_t)) == 0)
            return true;
    return false;
}

static void consider(RowGuess *guess, int64_t from, int64_t to, int rows, int score) {
    int64_t distance = llabs(to - from);
    int64_t length = distance / guess->bytes / rows;
    if (!from || !to || length < 2 || length >= guess->count ||
        length * guess->bytes * rows != distance || guess->count % length)
        return;
    score += (is_argument(guess->launch, length) ? IS_ARGUMENT : 0) + (length >= LONG_ROW);
    if (score > guess->score || (score == guess->score && length < guess->length)) {
        guess->score = score;
        guess->length = (int)length;
    }
}

int strides_row_length(const Strides *strides, const CaptureRecord *launch, int bytes, int count) {
    RowGuess guess = {.launch = launch, .bytes = bytes, .count = count, .score = LIKELY - 1};
    Dim3 block = launch->block;
    int64_t threads = dim3_volume(block);
    for (const Seen *seen = strides->seen; seen < strides->seen + strides->count; seen++) {
        const int64_t *firsts = seen->firsts[0];
        const int64_t *series = seen->series;
        for (int thread = 0; thread < threads; thread++) {
            Dim3 at = dim3_at(thread, block);
            if (at.x + 1 < block.x)
                consider(&guess, firsts[thread], firsts[thread + 1], 1, BY_X);
            if (at.y + 1 < block.y)
                consider(&guess, firsts[thread], firsts[thread + block.x], 1, BY_Y);
        }
        // A loop whose stride is the size of the block or the grid says nothing about the row
        // length.
        int64_t step = (series[1] - series[0]) / bytes;
        bool is_even = seen->turns == 2 || series[2] - series[1] == series[1] - series[0];
        if (is_even && step != threads * dim3_volume(launch->grid) &&
            (step != threads || is_argument(launch, step)))
            consider(&guess, series[0], series[1], 1, BY_TURN);
        consider(&guess, firsts[seen->thread], seen->firsts[1][seen->thread], 1, BY_BLOCK);
        consider(&guess, firsts[seen->thread], seen->firsts[2][seen->thread], block.y, BY_X);
    }
    return guess.length;
}

// Returns the rows in a stride, or 0 unless they are a whole number that divides the buffer.
static int rows_in(int64_t from, int64_t to, int64_t row_bytes, int64_t all_rows) {
    int64_t distance = llabs(to - from);
    int64_t rows = distance / row_bytes;
    return from && to && distance % row_bytes == 0 && rows > 1 && rows < all_rows &&
                   all_rows % rows == 0
               ? (int)rows
               : 0;
}

int strides_layer_rows(const Strides *strides, const CaptureRecord *launch, int bytes, int count,
                       int cols) {
    Dim3 block = launch->block;
    int64_t row_bytes = (int64_t)bytes * cols;
    int64_t all = count / cols;
    int plane = block.x * block.y;
    int rows = 0;
    for (const Seen *seen = strides->seen; seen < strides->seen + strides->count && !rows; seen++) {
        const int64_t *firsts = seen->firsts[0];
        for (int thread = 0; thread + plane < dim3_volume(block) && !rows; thread++)
            rows = rows_in(firsts[thread], firsts[thread + plane], row_bytes, all);
        rows = rows ? rows
                    : rows_in(firsts[seen->thread], seen->firsts[3][seen->thread],
                              row_bytes * block.z, all);
        // A loop may go from layer to layer, if the launch's threads cover just one.
        int looped = rows_in(seen->series[0], seen->series[1], row_bytes, all);
        if (!rows && looped && block.y > 1 && is_argument(launch, looped) &&
            DIVIDE_UP(looped, block.y) == launch->grid.y && (looped != block.y || looped == cols) &&
            (is_argument(launch, all / looped) || looped == cols))
            rows = looped;
    }
    return rows;
}

int strides_channels(const Strides *strides) {
    int channels = 0;
    for (const Seen *seen = strides->seen; seen < strides->seen + strides->count; seen++) {
        const int64_t *firsts = &seen->firsts[0][seen->thread];
        int64_t step = seen->thread + 1 < SIM_MOST_BLOCK_THREADS && firsts[0] && firsts[1]
                           ? firsts[1] - firsts[0]
                           : channels;
        if (step && ((step != 3 && step != 4) || (channels && step != channels) ||
                     ptx_type_bytes(seen->op->source->type) != 1))
            return 0;
        channels = (int)step;
    }
    return channels;
}

bool strides_are_own_cells(const Strides *strides, Dim3 block, int bytes, int cols) {
    bool are = strides->count > 0;
    for (const Seen *seen = strides->seen; seen < strides->seen + strides->count; seen++)
        for (int turn = 0; turn < STRIDES_BLOCKS - 1; turn++)
            for (int thread = 0; thread < dim3_volume(block); thread++) {
                Dim3 at = dim3_at(thread, block);
                int64_t own = ((int64_t)at.y + (turn == 2 ? block.y : 0)) * cols + at.x +
                              (turn == 1 ? block.x : 0);
                int64_t first = seen->firsts[turn][thread];
                are &= seen->turns <= 1 && (!first || first - 1 == own * bytes);
            }
    return are;
}
