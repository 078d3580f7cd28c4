#include "sim/printing.h"

#include "sim/access_check.h"
#include "sim/write_log.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 32, WIDEST_FIELD = 1 << 16 };

typedef struct {
    const SimWarp *warp;
    int lane;
    uint64_t next; // the address of the next argument
    int taken;
} Arguments;

static uint64_t parameter(const SimOp *op, const SimWarp *warp, int lane, int index, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, sim_local(warp, lane) + sim_lane_value(warp, op->in[index], lane), bytes);
    return value;
}

// Copies a string from device memory, stopping at the end of its array if it has no terminator. The
// caller frees the copy.
static char *string_at(const SimWarp *warp, int lane, uint64_t address) {
    size_t room;
    const char *text = sim_peek(warp, lane, address, &room);
    return text ? strndup(text, room) : strdup("(null)");
}

static uint64_t take(Arguments *arguments, size_t bytes) {
    size_t room;
    uint64_t value = 0;
    uint64_t address = ROUND_UP(arguments->next, bytes);
    const void *from = sim_peek(arguments->warp, arguments->lane, address, &room);
    if (room >= bytes)
        memcpy(&value, from, bytes);
    arguments->next = address + bytes;
    arguments->taken++;
    return value;
}

// Copies a width or a precision into the specification, and returns what follows it.
static const char *take_number(const char *format, Arguments *arguments, Text *specification) {
    char *end = (char *)format + (*format == '*');
    long number = *format == '*'                     ? (int32_t)take(arguments, 4)
                  : *format >= '0' && *format <= '9' ? strtol(format, &end, 10)
                                                     : 0;
    if (end != format)
        text_append(specification, "%ld", CLAMP(number, -WIDEST_FIELD, WIDEST_FIELD));
    return end;
}

// conversion = "%" flags width? ("." precision)? size? letter
static const char *convert(FILE *stream, const char *start, Arguments *arguments) {
    size_t flags = strspn(start + 1, "-+ #0");
    Text specification = text_format("%%%.*s", (int)MIN(flags, 8), start + 1);
    const char *format = take_number(start + 1 + flags, arguments, &specification);
    if (*format == '.') {
        text_append(&specification, ".");
        format = take_number(format + 1, arguments, &specification);
    }
    size_t size = strspn(format, "hlzjt");
    size_t bytes = size && *format != 'h' ? 8 : 4;
    char letter = format[size];
    if (!letter || !strchr("diuoxXcfFeEgGaAsp", letter) || arguments->taken >= MOST_ARGUMENTS) {
        fputc('%', stream);
        return start + 1 + (start[1] == '%');
    }
    bool is_whole = strchr("diuoxX", letter);
    text_append(&specification, "%.*s%c",
                !is_whole    ? 0
                : bytes == 8 ? 2
                             : (int)MIN(strspn(format, "h"), 2),
                bytes == 8 ? "ll" : "hh", letter);
    uint64_t value = take(arguments, is_whole ? bytes : letter == 'c' ? 4 : 8);
    union {
        uint64_t bits;
        double real;
        void *pointer;
    } as = {.bits = value};
    if (letter == 's') {
        char *text = string_at(arguments->warp, arguments->lane, value);
        fprintf(stream, specification.s, text);
        free(text);
    } else if (is_whole && bytes == 8) {
        fprintf(stream, specification.s, (long long)value);
    } else if (is_whole || letter == 'c') {
        fprintf(stream, specification.s, (int)value);
    } else if (letter == 'p') {
        fprintf(stream, specification.s, as.pointer);
    } else {
        fprintf(stream, specification.s, as.real);
    }
    return format + size + 1;
}

static void add_output(SimBlock *block, bool is_error, const char *text, size_t length) {
    SimOutput *output = block->launch->output;
    if (!output || block->log ||
        (output->is_cut |= (size_t)output->text.count + length > SIM_MOST_OUTPUT_BYTES))
        return;
    for (size_t i = 0; i < length; i++)
        *(is_error ? ARRAY_PUSH(&output->errors) : ARRAY_PUSH(&output->text)) = text[i];
}

// Implements `int vprintf(const char *format, void *arguments)`, which returns the number of
// arguments that it used.
static bool print(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    char *text;
    size_t length;
    sim_write_log_commit(warp->block);
    FILE *stream = open_memstream(&text, &length);
    FOR_LANES (lane, lanes) {
        Arguments arguments = {.warp = warp, .lane = lane, .next = parameter(op, warp, lane, 1, 8)};
        char *format = string_at(warp, lane, parameter(op, warp, lane, 0, 8));
        for (const char *rest = format; *rest;) {
            rest += fwrite(rest, 1, strcspn(rest, "%"), stream);
            rest = *rest ? convert(stream, rest, &arguments) : rest;
        }
        free(format);
        memcpy(sim_local(warp, lane) + sim_lane_value(warp, op->in[2], lane), &arguments.taken, 4);
    }
    fclose(stream);
    add_output(warp->block, false, text, length);
    free(text);
    return true;
}

// Implements `void __assertfail(const char *test, const char *file, unsigned line, const char
// *function, size_t)`.
static bool fail_assert(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const SimLaunch *launch = warp->block->launch;
    sim_write_log_commit(warp->block);
    FOR_LANES (lane, lanes) {
        char *test = string_at(warp, lane, parameter(op, warp, lane, 0, 8));
        char *file = string_at(warp, lane, parameter(op, warp, lane, 1, 8));
        char *function = string_at(warp, lane, parameter(op, warp, lane, 3, 8));
        Dim3 block = dim3_at(warp->block->number, launch->grid);
        Dim3 thread = dim3_at(warp->index * WARP_SIZE + lane, launch->block);
        Text line = text_format(
            "%.150s:%d: %.150s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%.120s` failed.\n",
            file, (int)parameter(op, warp, lane, 2, 4), function, block.x, block.y, block.z,
            thread.x, thread.y, thread.z, test);
        add_output(warp->block, true, line.s, strlen(line.s));
        free(test);
        free(file);
        free(function);
    }
    return sim_warp_fault(warp, SIM_FAULT_ASSERT, op, lanes);
}

// Whether a function has this name and prototype. `sizes` has a digit for each result and
// parameter, which is its size in bytes.
static bool is_declared(const PtxModule *module, const PtxFunction *function, const char *name,
                        int results, const char *sizes) {
    bool is = strcmp(function->name, name) == 0 && function->result_count == results &&
              results + function->param_count == (int)strlen(sizes);
    for (int i = 0; is && sizes[i]; i++)
        is = module->variables.items[function->first_result + i].size == (uint32_t)(sizes[i] - '0');
    return is;
}

SimStep sim_external_step(const PtxModule *module, const PtxFunction *function) {
    return is_declared(module, function, "vprintf", 1, "488")          ? print
           : is_declared(module, function, "__assertfail", 0, "88488") ? fail_assert
                                                                       : NULL;
}
