// Decides which of the reference's copies to the host are the *outputs* that a submission must
// match. With a generated harness, they are those that the assignment's own lines make. How the
// reference's code gets there is its own affair, so its copies are left out. Otherwise all count.
#include "course/assignments/assignment.h"

#include <stdlib.h>

// The runtime knows a buffer's type only from a kernel's parameter. But a reference may fill an
// output through a library, or take it as another type. So these types are taken from the text.
static const struct {
    const char *name;
    PtxShape shape;
} real_types[] = {
    {.name = "float", .shape = {.kind = PTX_REAL, .bytes = 4}},
    {.name = "double", .shape = {.kind = PTX_REAL, .bytes = 8}},
    {.name = "half", .shape = {.kind = PTX_REAL, .bytes = 2}},
    {.name = "__half", .shape = {.kind = PTX_REAL, .bytes = 2}},
    {.name = "__nv_bfloat16", .shape = {.kind = PTX_BFLOAT, .bytes = 2}},
};

static void give_declared_type(HostCopy *copy, const HarnessArray *array) {
    for (int i = 0; i < COUNT_OF(real_types); i++) {
        if (strcmp(array->type, real_types[i].name) == 0) {
            copy->element = real_types[i].shape;
            copy->layout = (PtxLayout){0};
        }
    }
}

// Returns the output array that a line of the assignment declares, or NULL.
static const HarnessArray *output_at_line(const Assignment *assignment, int line) {
    for (int i = 0; i < assignment->arrays.count; i++)
        if (assignment->arrays.items[i].is_output && assignment->arrays.items[i].line == line)
            return &assignment->arrays.items[i];
    return NULL;
}

HostCopies assignment_outputs(const Assignment *assignment, const void *bytes, size_t size) {
    HostCopies all = host_copies_unpack(bytes, size);
    const HostCopy *first = host_copies_first_output(&all);
    if (!assignment->launches.count || !first || !first->harness_line)
        return all;

    Packet packet = {0};
    for (int i = 0; i < all.list.count; i++) {
        HostCopy copy = all.list.items[i];
        const HarnessArray *array = output_at_line(assignment, copy.harness_line);
        if (array)
            give_declared_type(&copy, array);
        if (copy.harness_line)
            host_copy_pack(&packet, copy);
    }

    HostCopies outputs = host_copies_unpack(packet.bytes, packet.size);
    free(packet.bytes);
    host_copies_free(&all);
    return outputs;
}
