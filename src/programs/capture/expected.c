// An *output* is one copy from a buffer to the host. A *pair* has the nth output of a student's
// run, `got`, and the nth of the reference's, `wanted`. Both outputs of a pair are read with the
// element type of the reference's, whatever type the student's kernel gave its buffer. Real numbers
// are compared within a tolerance, since a right answer may add them in another order. All other
// elements must have the same bits.
#include "programs/capture/expected.h"

#include <math.h>
#include <stdlib.h>

// A real number is shown with at least as many digits as %g gives. The most tell any doubles apart.
enum { LEAST_DIGITS = 6, MOST_DIGITS = 17 };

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
    *pair = (OutputPair){
        .got = host_copies_output(got, index),
        .wanted = host_copies_output(&expected->copies, index),
        .tolerance = expected->tolerance,
    };
    if (!pair->got || !pair->wanted)
        return false;
    return pair->got->width == pair->wanted->width && pair->got->height == pair->wanted->height;
}

static size_t element_size(OutputPair pair) {
    return (size_t)pair.wanted->element.bytes;
}

static size_t column_count(OutputPair pair) {
    return pair.wanted->width / element_size(pair);
}

static bool is_real(OutputPair pair) {
    return pair.wanted->element.kind == PTX_REAL || pair.wanted->element.kind == PTX_BFLOAT;
}

int64_t output_count(OutputPair pair) {
    return (int64_t)column_count(pair) * pair.wanted->height;
}

// In the next three functions, `copy` is either output of the pair. An element is unset if any of
// its bytes has never been written.
static bool is_unset(OutputPair pair, const HostCopy *copy, int64_t index) {
    size_t size = element_size(pair);
    return copy->unset && memchr(copy->unset + (size_t)index * size, 1, size);
}

static uint64_t bits_at(OutputPair pair, const HostCopy *copy, int64_t index) {
    size_t size = element_size(pair);
    uint64_t bits = 0;
    memcpy(&bits, copy->bytes + (size_t)index * size, size);
    return bits;
}

static double number_at(OutputPair pair, const HostCopy *copy, int64_t index) {
    return element_number(pair.wanted->element, bits_at(pair, copy, index));
}

bool output_is_wrong(OutputPair pair, int64_t index) {
    if (is_unset(pair, pair.wanted, index))
        return false;
    if (is_unset(pair, pair.got, index))
        return true;

    if (!is_real(pair))
        return bits_at(pair, pair.got, index) != bits_at(pair, pair.wanted, index);
    return !tolerance_accepts(pair.tolerance, number_at(pair, pair.got, index),
                              number_at(pair, pair.wanted, index));
}

bool output_expected(OutputPair pair, int64_t index, double *value) {
    *value = number_at(pair, pair.wanted, index);
    return !is_unset(pair, pair.wanted, index);
}

// Turns a byte offset in the student's buffer into an element's index, or -1 if it was not copied.
int64_t output_index(OutputPair pair, uint64_t offset) {
    const HostCopy *copy = pair.got;
    if (offset < copy->offset)
        return -1;

    uint64_t row = (offset - copy->offset) / copy->pitch;
    uint64_t col = (offset - copy->offset) % copy->pitch / element_size(pair);
    uint64_t cols = copy->width / element_size(pair);
    if (row >= copy->height || col >= cols)
        return -1;
    return (int64_t)(row * cols + col);
}

// Returns an element's name, such as "out[7]", or "C[row 2][col 5]" if the output has several rows.
static Text name_at(OutputPair pair, int64_t index) {
    const HostCopy *copy = pair.wanted;
    bool is_matrix = copy->height > 1;
    PtxShape shape = copy->element;
    shape.dim_count = is_matrix ? 2 : 1;
    shape.dims[0] = is_matrix ? (int)copy->height : (int)output_count(pair);
    shape.dims[1] = (int)column_count(pair);

    Element element = {
        .array = copy->name,
        .space = PTX_SPACE_GLOBAL,
        .shape = shape,
        .size = UINT32_MAX,
        .offset = index * (int64_t)element_size(pair),
    };
    return element_name(&element);
}

// Returns how many digits it takes to tell the two real values of an element apart.
static int digits_needed(OutputPair pair, int64_t index) {
    if (is_unset(pair, pair.got, index))
        return LEAST_DIGITS;

    double got = number_at(pair, pair.got, index);
    double wanted = number_at(pair, pair.wanted, index);
    int digits = LEAST_DIGITS;
    while (digits < MOST_DIGITS &&
           strcmp(text_format("%.*g", digits, got).s, text_format("%.*g", digits, wanted).s) == 0)
        digits++;
    return digits;
}

// Formats an element's value in one of the two outputs.
static Text value_at(OutputPair pair, const HostCopy *copy, int64_t index) {
    if (is_real(pair))
        return text_format("%.*g", digits_needed(pair, index), number_at(pair, copy, index));
    return text_format("%s", element_value(pair.wanted->element, bits_at(pair, copy, index)).s);
}

static Text wrong_element_account(OutputPair pair, int64_t index) {
    Text name = name_at(pair, index);
    Text wanted = value_at(pair, pair.wanted, index);
    if (is_unset(pair, pair.got, index))
        return text_format("%.200s is never written, but should be %s.", name.s, wanted.s);
    return text_format("%.200s is %s, but should be %s.", name.s, value_at(pair, pair.got, index).s,
                       wanted.s);
}

// Describes the first wrong element, and says how many there are. The text is empty if none is.
Text output_account(OutputPair pair) {
    int64_t count = output_count(pair);
    int64_t first_wrong = 0;
    int64_t wrong_count = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!output_is_wrong(pair, i))
            continue;
        if (!wrong_count)
            first_wrong = i;
        wrong_count++;
    }
    if (!wrong_count)
        return (Text){0};

    Text text = wrong_element_account(pair, first_wrong);
    if (count > 1)
        text_append(&text, " Of its %s, %s %s wrong.", text_plural((uint64_t)count, "element").s,
                    text_count((uint64_t)wrong_count).s, wrong_count == 1 ? "is" : "are");
    return text;
}

static uint64_t copied_bytes(const HostCopy *copy) {
    return (uint64_t)copy->width * copy->height;
}

// Says what is wrong with the output of this index, which the reference has. It may be nothing.
static Text account_at(const Expected *expected, const HostCopies *got, int index) {
    OutputPair pair;
    if (expected_pair(expected, got, index, &pair))
        return output_account(pair);
    if (!pair.got)
        return text_format("%.100s never reaches the host.", pair.wanted->name);
    return text_format("Copy %d to the host has %s, but should have the %s of %.100s.", index + 1,
                       text_plural(copied_bytes(pair.got), "byte").s,
                       text_count(copied_bytes(pair.wanted)).s, pair.wanted->name);
}

Text expected_account(const Expected *expected, const HostCopies *got) {
    for (int i = 0; host_copies_output(&expected->copies, i); i++) {
        Text account = account_at(expected, got, i);
        if (*account.s)
            return account;
    }
    return (Text){0};
}
