// The outputs that a reference solution gives, and how a student's compare with them.
#pragma once

#include "runtime/records/host_copy.h"

// A real number is right if it is within `absolute + relative * |expected|`.
typedef struct {
    double relative, absolute;
} Tolerance;

// Zero expects nothing, and its owner frees the copies.
typedef struct {
    HostCopies copies;
    Tolerance tolerance;
} Expected;

// The caller frees the packet.
Packet expected_pack(const Packet *copies, Tolerance tolerance);
Expected expected_unpack(const void *bytes, size_t size);

bool tolerance_accepts(Tolerance tolerance, double got, double wanted);

// A copy that the student's run made to the host, and the reference's, which has the same size.
typedef struct {
    const HostCopy *got, *wanted;
    Tolerance tolerance;
} OutputPair;

// Pairs the copies of this index. False if one of them is missing, or their sizes differ.
bool expected_pair(const Expected *expected, const HostCopies *got, int index, OutputPair *pair);

// These take the index of an element in the copy. An element that the reference leaves unwritten
// is never wrong, and has no value.
int64_t output_count(OutputPair pair);
bool output_is_wrong(OutputPair pair, int64_t index);
bool output_expected(OutputPair pair, int64_t index, double *value);

// The index in the copy of the element at a byte offset in the buffer, or -1 if it was not copied.
int64_t output_index(OutputPair pair, uint64_t offset);

// Says how many elements are wrong, and names the first. It is empty if all are right.
Text output_account(OutputPair pair);

// The same for the first of all the outputs that has something wrong.
Text expected_account(const Expected *expected, const HostCopies *got);
