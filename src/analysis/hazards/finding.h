// A *finding* is something wrong with a launch or with the host's code. Its *kind* says what went
// wrong, and its *cause* says why. This header collects findings and describes them. A Finding
// borrows its strings, and text is returned by value.
#pragma once

#include "analysis/element.h"
#include "sim/fault.h"

// The kinds are in the order in which findings are listed: causes before their effects.
typedef enum {
    FINDING_INVALID_CALL,
    FINDING_INVALID_LAUNCH,
    FINDING_SUSPECT_CALL,
    FINDING_STREAM_RACE,
    FINDING_MISSING_WAIT,
    FINDING_SHORT_GRID,
    FINDING_UNWRITTEN_OUTPUT,
    FINDING_HOST_FAULT,
    FINDING_ALIASED_SHARED,
    FINDING_INVALID_MASK,
    FINDING_DIVERGENT_BARRIER,
    FINDING_UNINITIALIZED_READ,
    FINDING_DIVISION_BY_ZERO,
    FINDING_INTEGER_OVERFLOW,
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_SHARED_RACE,
    FINDING_GLOBAL_RACE,
    FINDING_NON_FINITE,
    FINDING_DEADLOCK,
    FINDING_STACK_OVERFLOW,
    FINDING_FAILED_ASSERT,
    FINDING_WRONG_RESULT,
} FindingKind;

// What led to a finding, which decides its advice.
typedef enum {
    CAUSE_PLAIN,

    // These cause races. If the races between two lines have several causes, the last one wins.
    CAUSE_LOOP,                 // the steps of a loop have no barrier between them
    CAUSE_IN_PLACE,             // one step reads elements that it also writes
    CAUSE_ACROSS_BLOCKS,        // the threads are in two blocks, so no barrier could help
    CAUSE_SAME_VALUE,           // two writes store the same value
    CAUSE_LOCKSTEP,             // volatile accesses rely on a warp's lanes keeping in step
    CAUSE_TEST_THEN_ATOMIC,     // a plain read decides whether an atomic is needed
    CAUSE_TEST_THEN_SET,        // a plain read decides whether to store
    CAUSE_TEST_THEN_SHARED_SET, // the same, where several threads write the element
    CAUSE_LOST_UPDATE,          // several threads read, change and write one element
    CAUSE_FIRST_VALUE,          // a thread sets an element that others update with atomics
    CAUSE_OTHER_LOCK,           // a thread holds a lock, but the other did not take it
    CAUSE_NO_THREAD_INDEX,      // the kernel never reads threadIdx along `axis`
    CAUSE_NO_BLOCK_INDEX,       // the kernel never reads blockIdx along `axis`
    CAUSE_NO_FENCE,             // a flag is set with no fence before it
    CAUSE_NARROW_SCOPE,         // a fence or an atomic reaches only its own block
    CAUSE_UNFENCED_FLAG,        // a flag is read, on `flag_line`, with no fence after it
    CAUSE_STALE_LINE,           // the same, where the block has the data's line in its cache
    CAUSE_BARRIER_INIT,         // a cuda::barrier is used before it is known to be set up
    CAUSE_COPY_ON_BARRIER,      // the thread has not waited at the mbarrier that a copy is bound to
    CAUSE_COPY_UNANNOUNCED,     // the copying thread has waited, but the other can't know that
    CAUSE_COPY_IN_FLIGHT,       // nobody has waited for an asynchronous copy

    // These cause uninitialized reads.
    CAUSE_VARIABLE,      // a local variable has no value
    CAUSE_HOST_CALL,     // the host's call at `other` should have set the element
    CAUSE_FRAGMENT,      // a fragment for the tensor cores has none
    CAUSE_NEVER_WRITTEN, // no byte of the buffer was set
    CAUSE_SHORT_COPY,    // only as many bytes were set as the buffer has elements

    // These cause mistakes in arithmetic.
    CAUSE_WRAPPED,             // an int overflows before it is widened
    CAUSE_WRAPPED_INDEX,       // an access is out of bounds since one did, at `other`
    CAUSE_WRAPPED_SUM,         // an atomic sum overflows an int
    CAUSE_ZERO_DIVISOR,        // an integer or a float is divided by zero
    CAUSE_OUTSIDE_DOMAIN,      // a function such as sqrtf has no value for its argument
    CAUSE_INFINITY_TIMES_ZERO, // a mask, or the logarithm of 0, is multiplied by 0
    CAUSE_FLOAT_OVERFLOW,
    CAUSE_HALF_OVERFLOW,
    // These two are each half of a mistake that spans launches: see Inspection.
    CAUSE_STORED_INFINITY, // a float that has overflowed is left in global memory
    CAUSE_GIVEN_INFINITY,  // an infinity that the launch was given turns into a NaN
    // These two are only a taint's: its value is an infinity that the code has as a constant.
    CAUSE_PLUS_INFINITY,
    CAUSE_MINUS_INFINITY,

    // These cause invalid masks.
    CAUSE_OWN_LANE,      // `lane` makes the call, but is not in its own `mask`
    CAUSE_NO_SUCH_LANE,  // a shuffle reads `lane`, which is past the block's end
    CAUSE_EXITED_LANE,   // or which has returned
    CAUSE_UNMASKED_LANE, // or which takes no part in the call

    // These lead an access or a call to where it may not go. bounds_words.c has their wording.
    CAUSE_PAST_ROW,      // `index` is outside the dimension `dimension` of a declared array
    CAUSE_PAST_FRAME,    // the address is outside all of a function's local variables
    CAUSE_RETURNED,      // a local variable's function has returned
    CAUSE_SCOPE_ENDED,   // or the braces or the inlined function that declared it have ended
    CAUSE_PAST_BLOCK,    // the address is outside a block that was allocated on `heap_line`
    CAUSE_FREED_BLOCK,   // the block was freed on `heap_line`
    CAUSE_DOUBLE_FREE,   // the same, and the thread frees it again
    CAUSE_FOREIGN_FREE,  // the thread frees what malloc did not give
    CAUSE_UNSET_BLOCK,   // nothing has written these bytes of a block
    CAUSE_NULL_BLOCK,    // a null pointer, in a kernel that calls malloc
    CAUSE_PITCH_IGNORED, // rows of `row_bytes` are taken to be packed, but are `pitch` apart
    CAUSE_SHARED_VECTOR, // a wide access to shared memory is misaligned
    CAUSE_MATRIX_ROW,    // a row of ldmatrix or stmatrix is misaligned
    CAUSE_WMMA_POINTER,  // the pointer or the stride of a WMMA load or store is misaligned
    CAUSE_STRIDE,        // a stride of `row_bytes` breaks WMMA's rule, though a GPU may accept it
    CAUSE_RECURSION,     // a call at `depth` needs `frame_bytes` more than the stack has
    CAUSE_HOST_OBJECT,   // an object's table of virtual functions is not the device's
    CAUSE_HOST_FUNCTION, // a pointer that is called leads to no function of the device's
    CAUSE_UNCOOPERATIVE, // grid.sync() is called in a launch that is not cooperative

    // These cause the other kinds.
    CAUSE_FREED,        // the memory has been freed
    CAUSE_DYNAMIC_SIZE, // out of bounds in an `extern __shared__` array
    CAUSE_EXITED,       // threads returned before a barrier, or before they wrote shared memory
    CAUSE_BYPASSED,     // threads went round a barrier, and carried on
    CAUSE_MASK,         // a deadlock at a warp-level call
    CAUSE_SPIN,         // a deadlock in a loop
    CAUSE_UNWRITTEN,    // a wrong result that no thread wrote
} FindingCause;

// The part of a block that runs the lines of a race.
typedef enum {
    REACH_WHOLE_BLOCK,
    REACH_SOME_THREADS,
    REACH_ONE_WARP,   // all the lanes of one warp, and no other thread
    REACH_SOME_LANES, // of one warp
} FindingReach;

// A source line that takes part in a finding, and the thread that ran it. Line 0 means that there
// is none, or that it is the host's and has still to be looked up from `site`.
typedef struct {
    const char *path;
    int line;
    int64_t block;
    int thread;
    SimAccessKind access;
    uint64_t site; // identifies a place in the host's code; 0 for a thread of a kernel
} FindingLocation;

typedef struct {
    FindingKind kind;
    FindingCause cause;
    FindingLocation location, other; // in a race, `location` is the later in source order
    int barriers;                    // how many barriers the block had passed
    Element element;
    // The kind and cause decide which of these details a finding has. `got` and `wanted` cover all
    // the others, so a record needs to carry only those two.
    union {
        struct {
            uint64_t got, wanted; // the bits of a wrong result, and of the right one
        };
        struct {
            uint64_t lane, mask; // of an invalid mask
        };
        struct {
            uint64_t shared_bytes; // that an invalid launch asks for
            uint64_t access_bytes; // the width of an out-of-bounds or misaligned access
        };
        uint64_t is_nan;    // the value that is not finite is a NaN, and not an infinity
        uint64_t axis;      // of an index that is never read: 0 for x, 1 for y or 2 for z
        uint64_t flag_line; // where a flag is read with no fence after it
        struct {
            int64_t index;      // that is outside its row; `element` is the row's first
            uint64_t dimension; // that the index is for, counted from the outermost
        };
        struct {
            uint64_t row_bytes, pitch;
        };
        struct {
            uint64_t depth;
            uint32_t frame_bytes, stack_limit;
        };
        uint64_t heap_line;
    };
    uint64_t count; // how many times it happened
    bool is_warning;
    int use_line;              // where a value that nobody set, or that is wrong, was used
    int first_line, last_line; // of all the findings that were folded into this one; else 0
    FindingReach reach;        // of a race
    bool is_between_updates;   // each line of a race both reads and writes
    // The runtime knows more of the host's side, and may give the account and the advice itself. In
    // that account, OTHER_LINE stands for the line of `other`.
    const char *account, *advice;
} Finding;

// An address below this comes from a null pointer and an index.
enum { FINDING_NULL_REACH = 1 << 24 };

#define OTHER_LINE "{other}"

// A list of findings, which is empty when zeroed. Its owner frees `items`.
typedef ARRAY(Finding) Findings;

// Adds a finding, and returns its entry in the list. Repeats share one entry, which counts them and
// describes the first occurrence in the lowest block.
Finding *findings_add(Findings *findings, const Finding *finding);
void findings_add_all(Findings *findings, const Findings *more);

// Sorts causes before their effects, errors before other warnings, and then by line.
void findings_sort(Findings *findings);

static inline bool finding_is_error(const Finding *finding) {
    return !finding->is_warning;
}

static inline bool finding_is_race(const Finding *finding) {
    return finding->kind == FINDING_SHARED_RACE || finding->kind == FINDING_GLOBAL_RACE;
}

static inline bool finding_is_arithmetic(const Finding *finding) {
    return finding->kind == FINDING_DIVISION_BY_ZERO || finding->kind == FINDING_INTEGER_OVERFLOW ||
           finding->kind == FINDING_NON_FINITE;
}

static inline bool finding_is_stale_read(const Finding *finding) {
    return finding->cause == CAUSE_STALE_LINE || finding->cause == CAUSE_UNFENCED_FLAG;
}

// Whether a finding is about the host's code, or about several launches, and so names no thread.
static inline bool finding_is_on_host(const Finding *finding) {
    bool may_be_either =
        finding->kind == FINDING_UNINITIALIZED_READ || finding->kind == FINDING_NON_FINITE;
    return finding->kind <= FINDING_HOST_FAULT || (may_be_either && finding->account);
}

// Whether findings_add would merge two findings into one entry.
bool finding_repeats(const Finding *a, const Finding *b);

// Returns the location of an operation, as run by one thread of a block.
FindingLocation finding_location_at(const SimKernel *linked, const SimOp *op, int64_t block,
                                    int thread);

// Converts a fault to a finding. The fault is a bad access, a deadlock, a trap or a failed assert.
Finding finding_of_fault(const SimFault *fault, const SimKernel *linked);

bool findings_have_error(const Findings *findings);
bool findings_have_kind(const Findings *findings, FindingKind kind);

// Returns the name that reports use for a kind, such as "shared-race".
const char *finding_kind_name(FindingKind kind);

// Whether a line of source has the comment `warpglass: allow KIND`, for the finding's kind.
bool finding_is_allowed(const Finding *finding, const char *source, int line);

// Returns a sentence on what happened, in a launch of the given shape.
Text finding_account(const Finding *finding, Dim3 grid, Dim3 block);

// Returns a sentence on how to fix it.
Text finding_advice(const Finding *finding);

// Returns the name of the element that a finding is about.
Text finding_element_name(const Finding *finding);

// Returns a few words on what is at the line of `finding->other`.
const char *finding_other_role(const Finding *finding);

// Formats the number of a thread or block as "x=3 y=1", with as many dimensions as `size` has.
Text finding_index(int64_t number, Dim3 size);
