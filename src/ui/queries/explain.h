// Queries that follow values: the explanation of one element, and the flow of one block. The
// scheduler owns the answers, and all that they point to.
#pragma once

#include "analysis/provenance/explanation.h"
#include "analysis/provenance/flow.h"
#include "device/instance.h"
#include "ui/queries/scheduler.h"

// What one element was made from, or what it fed if the launch does not write it.
typedef struct {
    SimInstance *instance;   // its memory is as the launch found it
    const PtxModule *module; // the code that the explanation's source lines refer to

    // The element is in a buffer, or else in a shared array. The other of these two is -1.
    int buffer;    // an index into the plan's buffers
    int shared;    // an index into the arrays of the explanation's `contents`
    int64_t index; // the element's flat index in its array
    Element element;
    double value;

    bool is_written;
    int block_count; // how many blocks write the element, or else how many read it
    Explanation explanation;
} Explained;

// Asks for the explanation of an element. If it is in shared memory, `block` says whose. Returns
// NULL until the answer is known.
const Explained *explain_ask_element(Scheduler *queries, const Settings *settings,
                                     const ElementRef *element, int64_t block,
                                     const Error **failure);

// Asks for the explanation of something that a thread's block stores: if possible a value that is
// not zero, and one that the thread itself stores. If that block stores only zeros and
// `tries_first_block` is set, block 0 is tried too. Returns NULL until the answer is known.
const Explained *explain_ask_output(Scheduler *queries, const Settings *settings,
                                    LaunchThread thread, bool tries_first_block,
                                    const Error **failure);

// Returns the buffer that one of the explanation's arrays is, or -1 if it is not shown.
int explained_buffer_of(const Explained *explained, int array);

// Whether the element has no value, before the launch or after it.
bool explained_is_unset(const Explained *explained);

// Returns the earlier launch that wrote an input's buffer. Its number is 0 if there is none.
EarlierWriter explained_earlier(const Explained *explained);

// Says in a sentence or two what the element was made from, or what it fed.
Text explained_caption(const Explained *explained);

// Says who wrote the element, such as "Written by thread x=1 y=2 of block x=0 y=1".
Text explained_writer(const Explained *explained);

// Asks for the launch's findings. Returns a sentence, after a space, if a race makes its values a
// matter of luck.
Text explained_warning(const Settings *settings, Scheduler *queries);

typedef struct {
    SimInstance *instance;
    Flow flow;
} BlockFlow;

// Answers with the BlockFlow of the key's block. The key's element names the array to follow, or
// has an empty name to leave that choice to the query.
extern const QueryKind flow_query;
