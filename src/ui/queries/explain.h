// Queries that follow values: the explanation of one element, and the flow of one block.
#pragma once

#include "analysis/provenance/explanation.h"
#include "analysis/provenance/flow.h"
#include "device/instance.h"
#include "ui/queries/scheduler.h"

typedef struct {
    SimInstance *instance; // its memory is as the launch found it
    const PtxModule *module;
    // The element is in a buffer, or else in one of the shared arrays of the explanation's
    // contents.
    int buffer, shared;
    int64_t index;
    Element element;
    double value;
    bool is_written; // if not, the explanation has what it fed
    int block_count; // of the blocks that write it, or else of those that read it
    Explanation explanation;
} Explained;

// The key has the element. If that names nothing, it stands for an output of the key's thread, or
// with a first number of 1, of any thread. For an element of shared memory, the key's block is
// used.
extern const QueryKind explain_query;

// Returns the buffer that one of the explanation's arrays is, or -1 if it is not shown.
int explained_buffer_of(const Explained *explained, int array);

// Whether the element has no value, before the launch or after it.
bool explained_is_unset(const Explained *explained);

// Says in a sentence or two what the element was made from, or what it fed.
Text explained_caption(const Explained *explained);

// Asks for the launch's findings. Returns a sentence, after a space, if a race makes its values a
// matter of luck.
Text explained_warning(const Settings *settings, Scheduler *queries);

// Such as "Written by thread x=1 y=2 of block x=0 y=1".
Text explained_writer(const Explained *explained);

// For an input, the earlier launch that wrote to its buffer. The launch is 0 if there is none.
EarlierWriter explained_earlier(const Explained *explained);

typedef struct {
    SimInstance *instance;
    Flow flow;
} BlockFlow;

// The key has the block, and as its element the name of the array that is wanted, or none.
extern const QueryKind flow_query;
