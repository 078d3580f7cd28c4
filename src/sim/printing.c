// Implements printf and assert. A kernel's format string is not to be trusted, so it is never
// handed to the C library whole. Each conversion is rebuilt from its parts, with bounded numbers,
// and given an argument of the right type. A bad address gives 0 or "(null)", and is not a fault.
// A conversion that a GPU would print as garbage is printed as C would, and noted as a *misprint*.
//
// A block first waits for its turn, in sim_write_log_commit, until all earlier blocks have ended.
// So text comes out in the order of the blocks.
#include "sim/printing.h"

#include "sim/access_check.h"
#include "sim/warp_run.h"
#include "sim/write_log.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 32 }; // as in CUDA
enum { WIDEST_FIELD = 1 << 16, MOST_FLAGS = 8 };

// These are the inputs of `print` and of `fail_assert`. Each is where a parameter or the result is
// in local memory.
enum { PRINT_FORMAT, PRINT_ARGUMENTS, PRINT_RESULT };
enum { ASSERT_TEST, ASSERT_FILE, ASSERT_LINE, ASSERT_FUNCTION };

// One thread's arguments to printf, which the compiler has packed into its memory.
typedef struct {
    const SimWarp *warp;
    int lane;
    uint64_t next; // the address of the next argument
    int taken;
    bool misprints[SIM_MISPRINT_KINDS]; // those that the format has had so far
} PrintArguments;

static uint8_t *parameter_bytes(const SimOp *op, const SimWarp *warp, int lane, int input) {
    return sim_local(warp, lane) + sim_lane_value(warp, op->in[input], lane);
}

static uint64_t parameter(const SimOp *op, const SimWarp *warp, int lane, int input, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, parameter_bytes(op, warp, lane, input), bytes);
    return value;
}

// Copies a string from device memory, stopping at the end of its array if it has no terminator. The
// caller frees the copy.
static char *string_at(const SimWarp *warp, int lane, uint64_t address) {
    size_t room;
    const char *text = sim_peek(warp, lane, address, &room);
    return text ? strndup(text, room) : strdup("(null)");
}

// Copies the string that a parameter points to. The caller frees the copy.
static char *string_parameter(const SimOp *op, const SimWarp *warp, int lane, int input) {
    return string_at(warp, lane, parameter(op, warp, lane, input, 8));
}

// Returns the next argument, which has 4 or 8 bytes and is aligned to that size.
static uint64_t take_argument(PrintArguments *arguments, size_t bytes) {
    uint64_t address = ROUND_UP(arguments->next, bytes);
    arguments->next = address + bytes;
    arguments->taken++;

    size_t room;
    uint64_t value = 0;
    const void *from = sim_peek(arguments->warp, arguments->lane, address, &room);
    if (room >= bytes)
        memcpy(&value, from, bytes);
    return value;
}

// If the format goes on with a width or a precision, this reads it into `number`. It returns what
// follows.
static const char *take_number(const char *format, PrintArguments *arguments, long *number) {
    if (*format == '*') {
        *number = (int32_t)take_argument(arguments, 4);
        return format + 1;
    }
    if (*format < '0' || *format > '9')
        return format;

    char *end;
    *number = strtol(format, &end, 10);
    return end;
}

// Adds the width and the precision that the format goes on with to a specification, and returns
// what follows them. As in C, a negative width aligns to the left, and a negative precision is
// ignored.
static const char *take_width_and_precision(const char *format, PrintArguments *arguments,
                                            Text *specification) {
    long width = 0;
    const char *rest = take_number(format, arguments, &width);
    if (width)
        text_append(specification, "%ld", CLAMP(width, -WIDEST_FIELD, WIDEST_FIELD));
    if (*rest != '.')
        return rest;

    long precision = 0;
    if (rest[1] == '*')
        arguments->misprints[SIM_MISPRINT_PRECISION] = true;
    rest = take_number(rest + 1, arguments, &precision);
    if (precision >= 0)
        text_append(specification, ".%ld", MIN(precision, WIDEST_FIELD));
    return rest;
}

// Prints the next argument as an integer. `size` is the format from its size letters on. Any size
// but `h` and `hh` means 64 bits.
static void print_integer(FILE *stream, Text specification, const char *size, char letter,
                          PrintArguments *arguments) {
    if (strchr("lLqzjt", size[0])) {
        text_append(&specification, "ll%c", letter);
        fprintf(stream, specification.s, (long long)take_argument(arguments, 8));
    } else {
        text_append(&specification, "%.*s%c", (int)strspn(size, "h"), "hh", letter);
        fprintf(stream, specification.s, (int)take_argument(arguments, 4));
    }
}

// Prints the next argument as a character, a string, a pointer or a double, as the letter says.
static void print_other(FILE *stream, Text specification, char letter, PrintArguments *arguments) {
    text_append(&specification, "%c", letter);
    union {
        uint64_t bits;
        double real;
        void *pointer;
    } value = {.bits = take_argument(arguments, letter == 'c' ? 4 : 8)};

    if (letter == 's') {
        char *text = string_at(arguments->warp, arguments->lane, value.bits);
        fprintf(stream, specification.s, text);
        free(text);
    } else if (letter == 'c') {
        fprintf(stream, specification.s, (int)value.bits);
    } else if (letter == 'p') {
        fprintf(stream, specification.s, value.pointer);
    } else {
        fprintf(stream, specification.s, value.real);
    }
}

// Says whether a GPU knows the size letters from `size` up to a conversion's letter.
static bool is_known_size(const char *size, const char *letter) {
    switch (letter - size) {
    case 0: return true;
    case 1: return *size == 'h' || (*size == 'l' && !strchr("cs", *letter));
    case 2: return strncmp(size, "ll", 2) == 0 && strchr("diuoxX", *letter);
    default: return false;
    }
}

// conversion = "%" flags width? ("." precision)? size? letter
//
// Prints the conversion at `start`, and returns what follows it. One that is not understood, or
// that comes after too many arguments, is left to be printed as plain text.
static const char *print_conversion(FILE *stream, const char *start, PrintArguments *arguments) {
    size_t flags = strspn(start + 1, "-+ #0");
    Text specification = text_format("%%%.*s", (int)MIN(flags, MOST_FLAGS), start + 1);
    const char *rest = take_width_and_precision(start + 1 + flags, arguments, &specification);

    const char *letter = rest + strspn(rest, "hlLqzjt");
    bool is_known = *letter && strchr("diuoxXcfFeEgGaAsp", *letter);
    if (is_known && !is_known_size(rest, letter))
        arguments->misprints[SIM_MISPRINT_SIZE] = true;
    if (is_known && arguments->taken >= MOST_ARGUMENTS)
        arguments->misprints[SIM_MISPRINT_COUNT] = true;
    if (!is_known || arguments->taken >= MOST_ARGUMENTS) {
        fputc('%', stream);
        return start[1] == '%' ? start + 2 : start + 1;
    }

    if (strchr("diuoxX", *letter))
        print_integer(stream, specification, rest, *letter, arguments);
    else
        print_other(stream, specification, *letter, arguments);
    return letter + 1;
}

static void print_formatted(FILE *stream, const char *format, PrintArguments *arguments) {
    while (*format) {
        format += fwrite(format, 1, strcspn(format, "%"), stream);
        if (*format)
            format = print_conversion(stream, format, arguments);
    }
}

// Adds text to what the launch has printed. A block that still has its log after waiting for its
// turn comes after a block with a fault, so its text is dropped.
static void add_output(SimBlock *block, bool is_error, const char *text, size_t length) {
    SimOutput *output = block->launch->output;
    if (!output || block->log)
        return;
    if ((size_t)output->text.count + (size_t)output->errors.count + length > SIM_MOST_OUTPUT_BYTES)
        output->is_cut = true;
    if (output->is_cut)
        return;

    for (size_t i = 0; i < length; i++) {
        if (is_error)
            *ARRAY_PUSH(&output->errors) = text[i];
        else
            *ARRAY_PUSH(&output->text) = text[i];
    }
}

static void note_misprints(const SimBlock *block, const SimOp *op,
                           const PrintArguments *arguments) {
    SimOutput *output = block->launch->output;
    if (!output || block->log)
        return;
    for (int kind = 0; kind < SIM_MISPRINT_KINDS; kind++)
        if (arguments->misprints[kind] && !output->misprints[kind])
            output->misprints[kind] = op;
}

// Implements `int vprintf(const char *format, void *arguments)`, which returns the number of
// arguments that it used.
static bool print(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    sim_write_log_commit(warp->block);

    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    FOR_LANES (lane, lanes) {
        PrintArguments arguments = {
            .warp = warp,
            .lane = lane,
            .next = parameter(op, warp, lane, PRINT_ARGUMENTS, 8),
        };
        char *format = string_parameter(op, warp, lane, PRINT_FORMAT);
        print_formatted(stream, format, &arguments);
        note_misprints(warp->block, op, &arguments);
        free(format);
        memcpy(parameter_bytes(op, warp, lane, PRINT_RESULT), &arguments.taken, sizeof(int));
    }
    fclose(stream);

    add_output(warp->block, false, text, length);
    free(text);
    return true;
}

// Returns the line that CUDA prints when one thread's assert fails.
static Text describe_assert(const SimOp *op, const SimWarp *warp, int lane) {
    const SimLaunch *launch = warp->block->launch;
    char *test = string_parameter(op, warp, lane, ASSERT_TEST);
    char *file = string_parameter(op, warp, lane, ASSERT_FILE);
    char *function = string_parameter(op, warp, lane, ASSERT_FUNCTION);
    int line = (int)parameter(op, warp, lane, ASSERT_LINE, 4);
    Dim3 block = dim3_at(warp->block->number, launch->grid);
    Dim3 thread = dim3_at(warp->index * WARP_SIZE + lane, launch->block);

    Text text = text_format(
        "%.150s:%d: %.150s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%.120s` failed.\n",
        file, line, function, block.x, block.y, block.z, thread.x, thread.y, thread.z, test);
    free(test);
    free(file);
    free(function);
    return text;
}

// Implements `__assertfail(test, file, line, function, size)`, which ends the launch.
static bool fail_assert(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    sim_write_log_commit(warp->block);
    FOR_LANES (lane, lanes) {
        Text text = describe_assert(op, warp, lane);
        add_output(warp->block, true, text.s, strlen(text.s));
    }
    return sim_warp_fault(warp, SIM_FAULT_ASSERT, op, lanes);
}

// Says whether a function has this name and prototype. `sizes` has a digit for each result and
// parameter, which is its size in bytes.
static bool is_declared(const PtxModule *module, const PtxFunction *function, const char *name,
                        int results, const char *sizes) {
    int count = (int)strlen(sizes);
    if (strcmp(function->name, name) != 0 || function->result_count != results ||
        function->param_count != count - results)
        return false;

    for (int i = 0; i < count; i++)
        if (module->variables.items[function->first_result + i].size != (uint32_t)(sizes[i] - '0'))
            return false;
    return true;
}

// Returns what carries out a call of a function that the module only declares, or NULL.
SimStep sim_external_step(const PtxModule *module, const PtxFunction *function) {
    if (is_declared(module, function, "vprintf", 1, "488"))
        return print;
    if (is_declared(module, function, "__assertfail", 0, "88488"))
        return fail_assert;
    return NULL;
}
