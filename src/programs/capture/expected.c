#include "programs/capture/expected.h"

#include <math.h>
#include <stdlib.h>

Packet expected_pack(const Packet *copies, Tolerance tolerance) {
    Packet packet = {0};
    PACKET_PUT(&packet, tolerance);
    packet_put(&packet, copies->bytes, copies->size);
    return packet;
}

Expected expected_unpack(const void *bytes, size_t size) {
    Expected expected = {0};
    if (size < sizeof(Tolerance))
        return expected;
    memcpy(&expected.tolerance, bytes, sizeof(Tolerance));
    expected.copies =
        host_copies_unpack((const char *)bytes + sizeof(Tolerance), size - sizeof(Tolerance));
    return expected;
}

bool tolerance_accepts(Tolerance tolerance, double got, double wanted) {
    if (!isfinite(wanted))
        return got == wanted || (isnan(got) && isnan(wanted));
    return fabs(got - wanted) <= tolerance.absolute + tolerance.relative * fabs(wanted);
}

bool expected_pair(const Expected *expected, const HostCopies *got, int index, OutputPair *pair) {
    *pair = (OutputPair){.got = host_copies_output(got, index),
                         .wanted = host_copies_output(&expected->copies, index),
                         .tolerance = expected->tolerance};
    return pair->got && pair->wanted && pair->got->width == pair->wanted->width &&
           pair->got->height == pair->wanted->height;
}

static size_t bytes_of(OutputPair pair) {
    return (size_t)pair.wanted->element.bytes;
}

int64_t output_count(OutputPair pair) {
    return (int64_t)(pair.wanted->width / bytes_of(pair)) * pair.wanted->height;
}

static bool is_unset(OutputPair pair, const HostCopy *copy, int64_t index) {
    return copy->unset && memchr(copy->unset + (size_t)index * bytes_of(pair), 1, bytes_of(pair));
}

static uint64_t bits_of(OutputPair pair, const HostCopy *copy, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, copy->bytes + (size_t)index * bytes_of(pair), bytes_of(pair));
    return bits;
}

static bool is_real(OutputPair pair) {
    return pair.wanted->element.kind == PTX_REAL || pair.wanted->element.kind == PTX_BFLOAT;
}

static double number_of(OutputPair pair, const HostCopy *copy, int64_t index) {
    return element_number(pair.wanted->element, bits_of(pair, copy, index));
}

bool output_is_wrong(OutputPair pair, int64_t index) {
    if (is_unset(pair, pair.wanted, index) || is_unset(pair, pair.got, index))
        return !is_unset(pair, pair.wanted, index);
    return is_real(pair) ? !tolerance_accepts(pair.tolerance, number_of(pair, pair.got, index),
                                              number_of(pair, pair.wanted, index))
                         : bits_of(pair, pair.got, index) != bits_of(pair, pair.wanted, index);
}

bool output_expected(OutputPair pair, int64_t index, double *value) {
    *value = number_of(pair, pair.wanted, index);
    return !is_unset(pair, pair.wanted, index);
}

int64_t output_index(OutputPair pair, uint64_t offset) {
    const HostCopy *copy = pair.got;
    uint64_t row = (offset - copy->offset) / copy->pitch;
    uint64_t col = (offset - copy->offset) % copy->pitch / bytes_of(pair);
    uint64_t cols = copy->width / bytes_of(pair);
    return offset >= copy->offset && row < copy->height && col < cols ? (int64_t)(row * cols + col)
                                                                      : -1;
}

static Text name_of(OutputPair pair, int64_t index) {
    const HostCopy *copy = pair.wanted;
    PtxShape shape = copy->element;
    shape.dim_count = copy->height > 1 ? 2 : 1;
    shape.dims[0] = copy->height > 1 ? (int)copy->height : (int)output_count(pair);
    shape.dims[1] = (int)(copy->width / bytes_of(pair));
    return element_name(&(Element){.array = copy->name,
                                   .space = PTX_SPACE_GLOBAL,
                                   .shape = shape,
                                   .size = UINT32_MAX,
                                   .offset = index * (int64_t)bytes_of(pair)});
}

// A real number gets as many digits as it takes to tell it from the other.
static Text value_of(OutputPair pair, const HostCopy *copy, int64_t index) {
    if (!is_real(pair))
        return text_format("%s", element_value(pair.wanted->element, bits_of(pair, copy, index)).s);
    int digits = 6;
    while (digits < 17 &&
           strcmp(text_format("%.*g", digits, number_of(pair, pair.got, index)).s,
                  text_format("%.*g", digits, number_of(pair, pair.wanted, index)).s) == 0 &&
           !is_unset(pair, pair.got, index))
        digits++;
    return text_format("%.*g", digits, number_of(pair, copy, index));
}

Text output_account(OutputPair pair) {
    int64_t first = 0;
    int64_t wrong = 0;
    for (int64_t i = output_count(pair) - 1; i >= 0; i--)
        if (output_is_wrong(pair, i)) {
            first = i;
            wrong++;
        }
    if (!wrong)
        return (Text){0};
    Text text =
        text_format("%.200s %s%s, but should be %s.", name_of(pair, first).s,
                    is_unset(pair, pair.got, first) ? "is never written" : "is ",
                    is_unset(pair, pair.got, first) ? "" : value_of(pair, pair.got, first).s,
                    value_of(pair, pair.wanted, first).s);
    if (output_count(pair) > 1)
        text_append(&text, " Of its %s, %s %s wrong.",
                    text_plural((uint64_t)output_count(pair), "element").s,
                    text_count((uint64_t)wrong).s, wrong == 1 ? "is" : "are");
    return text;
}

Text expected_account(const Expected *expected, const HostCopies *got) {
    Text text = {0};
    OutputPair pair;
    for (int i = 0; !*text.s && host_copies_output(&expected->copies, i); i++)
        if (expected_pair(expected, got, i, &pair))
            text = output_account(pair);
        else if (pair.got)
            text =
                text_format("Copy %d to the host has %s, but should have the %s of %.100s.", i + 1,
                            text_plural((uint64_t)pair.got->width * pair.got->height, "byte").s,
                            text_count((uint64_t)pair.wanted->width * pair.wanted->height).s,
                            pair.wanted->name);
        else
            text = text_format("%.100s never reaches the host.", pair.wanted->name);
    return text;
}
