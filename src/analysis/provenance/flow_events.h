// A record of how values move between the cells of one block: each new value of a cell, and the
// cells that it came from. A variable that lanes shuffle counts as an array, with a cell for each
// thread. flow_recording.h makes the record.
#pragma once

#include "analysis/provenance/tracer.h"

enum { MOMENT_MOST_VARIABLES = 12, FLOW_MOST_BARRIERS = 256 };

typedef struct {
    const char *name;
    int64_t value;
    bool is_uniform; // the first and the last thread that ran the instruction agree on it
} MomentVariable;

// The whole-number variables at some instruction, which may tell one phase from the next.
typedef struct {
    MomentVariable variables[MOMENT_MOST_VARIABLES];
    int count;
} Moment;

typedef enum {
    EVENT_INPUT,   // a cell is read as the launch found it
    EVENT_STORE,   // a cell is written, or a variable is first offered to other lanes
    EVENT_SHUFFLE, // a variable after its lane has got another's value
    EVENT_COMPARE, // two cells are compared, and then neither is written
} EventKind;

// Leads from an event to an earlier one that it depends on.
typedef struct {
    int event;
    bool is_compared; // its value was looked at, but did not flow on
} EventLink;

typedef struct {
    EventKind kind;
    const char *variable; // NULL for a cell of memory, which `node` names
    NodeId node;
    double value;
    bool is_unchanged; // for a shuffle: the variable kept its value
    int thread;
    int barriers; // how many the block had passed
    int moment;   // its index in `moments`; an input has none
    const SimOp *op;
    int first_link, link_count; // its part of `links`
} FlowEvent;

typedef struct {
    ValueGraph graph;
    SharedArrays shared;
    ARRAY(FlowEvent) events; // in the order in which they were recorded
    ARRAY(EventLink) links;
    ARRAY(Moment) moments;
} FlowEvents;
