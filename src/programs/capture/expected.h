// The outputs that a reference solution gives, and how a student's compare with them. An *output*
// is one copy from a buffer to the host. Those of two runs are paired in the order of their making.
#pragma once

#include "runtime/records/host_copy.h"

// A real number is right if it is within `absolute + relative * |expected|` of the expected one.
typedef struct {
    double relative, absolute;
} Tolerance;

// It expects nothing when zeroed, and its owner frees the copies.
typedef struct {
    HostCopies copies;
    Tolerance tolerance;
} Expected;

// The caller frees the packet. Unpacking keeps a copy of the bytes.
Packet expected_pack(const Packet *copies, Tolerance tolerance);
Expected expected_unpack(const void *bytes, size_t size);

// An infinity or a NaN is matched only by its like.
bool tolerance_accepts(Tolerance tolerance, double got, double wanted);

// An output of the student's run, and the reference's, which has the same size.
typedef struct {
    const HostCopy *got, *wanted;
    Tolerance tolerance;
} OutputPair;

// Pairs the outputs of this index. It returns false if one is missing, or if their sizes differ.
bool expected_pair(const Expected *expected, const HostCopies *got, int index, OutputPair *pair);

// Returns how many elements an output has. The `index` of the functions below counts those.
int64_t output_count(OutputPair pair);

// An element that the reference leaves unwritten is never wrong.
bool output_is_wrong(OutputPair pair, int64_t index);

// Gives the reference's value of an element. It returns false if the reference leaves it unwritten.
bool output_expected(OutputPair pair, int64_t index, double *value);

// Returns the index of the element at a byte offset in the buffer, or -1 if that was not copied.
int64_t output_index(OutputPair pair, uint64_t offset);

// Says how many elements are wrong, and names the first. The text is empty if all are right.
Text output_account(OutputPair pair);

// Does the same for the first output of a run that is wrong, missing or of another size.
Text expected_account(const Expected *expected, const HostCopies *got);
