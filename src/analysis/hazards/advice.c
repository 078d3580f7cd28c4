// Says in a sentence how to cure a finding. Most causes have one fixed sentence, in a table. For
// the rest the kind decides, with a look at the finding's details where the cure depends on them.
#include "analysis/hazards/finding.h"

#include "analysis/hazards/arithmetic_words.h"
#include "analysis/hazards/barrier_advice.h"
#include "analysis/hazards/bounds_words.h"

// The top byte of an address is 1 if the simulator gave it out as device memory.
enum { ADDRESS_KIND_SHIFT = 56, DEVICE_ADDRESS_KIND = 1 };

#define FENCE_AFTER_FLAG                                                                           \
    "Put __threadfence() after the flag is seen, or load it with cuda::memory_order_acquire."

static const char *const by_cause[] = {
    [CAUSE_SAME_VALUE] = "Both write the same value, so either order gives the same result. One "
                         "thread would be enough.",
    [CAUSE_TEST_THEN_ATOMIC] = "An old value costs only a needless atomic. Without the test, the "
                               "atomic alone gives the same result with no race.",
    [CAUSE_TEST_THEN_SET] = "All writes store the same value, which is safe if the test may see "
                            "either value, as in a search by levels. If so, mark the line "
                            "// warpglass: allow global-race",
    [CAUSE_LOST_UPDATE] =
        "Threads overwrite each other's updates: use an atomic such as atomicAdd.",
    [CAUSE_OTHER_LOCK] = "A lock orders only the threads that take it: use the same lock for every "
                         "access of this element.",
    [CAUSE_NO_FENCE] =
        "Put __threadfence() after this access, before the atomic or flag that "
        "tells the other thread. That thread needs one too, once it has seen the flag.",
    [CAUSE_UNFENCED_FLAG] = FENCE_AFTER_FLAG,
    [CAUSE_STALE_LINE] = FENCE_AFTER_FLAG,
    [CAUSE_BARRIER_INIT] =
        "Put __syncthreads() after the barrier's init, before any thread uses it.",
    [CAUSE_COPY_ON_BARRIER] =
        "__syncthreads() does not wait for a copy. First wait on the barrier that the copy was "
        "given, with arrive_and_wait(), or on its pipeline, with consumer_wait().",
    [CAUSE_NARROW_SCOPE] = "A fence or atomic whose name ends in _block does not reach other "
                           "blocks: drop the _block.",
    [CAUSE_COPY_UNANNOUNCED] =
        "A thread waits only for its own copies: put __syncthreads() after the wait.",
    [CAUSE_COPY_IN_FLIGHT] =
        "Wait for the copy first: __pipeline_commit(), __pipeline_wait_prior(0), and "
        "__syncthreads() after the wait if other threads use it. With cooperative groups, call "
        "wait(group).",
    [CAUSE_VARIABLE] = "Give the variable a first value where it is declared.",
    [CAUSE_FRAGMENT] = "A fragment starts as garbage: clear an accumulator with "
                       "wmma::fill_fragment(c, 0), or mma's registers with = {0}, and load each "
                       "factor with load_matrix_sync.",
    [CAUSE_NEVER_WRITTEN] =
        "cudaMalloc does not clear memory: copy an input in with cudaMemcpy, or "
        "start a sum at 0 with cudaMemset.",
    [CAUSE_SHORT_COPY] = "The size of a copy or memset is in bytes: multiply it by the element's "
                         "sizeof.",
    [CAUSE_OWN_LANE] = "Name every lane that makes the call in the mask, or keep the other lanes "
                       "from making it.",
    [CAUSE_NO_SUCH_LANE] = "Use the value only where its lane exists, or make the block a multiple "
                           "of 32 threads.",
    [CAUSE_EXITED_LANE] =
        "Do not return early: let idle lanes take part with a neutral value, such "
        "as 0 for a sum.",
    [CAUSE_UNMASKED_LANE] =
        "Use the value only where its lane is in the mask, or let all lanes take "
        "part with a neutral value, such as 0 for a sum.",
    [CAUSE_WRAPPED_INDEX] = "An int is too small for this index: compute it as a size_t, with the "
                            "cast before the arithmetic, as in (size_t)row * width.",
    [CAUSE_FREED] = "Move its cudaFree after the last launch that uses it.",
    [CAUSE_DYNAMIC_SIZE] =
        "Give the size of extern __shared__ memory, in bytes, as the third number "
        "of <<<grid, block, bytes>>>.",
    [CAUSE_BYPASSED] =
        "A GPU may hang here. Move the __syncthreads() out of the branch, or let all "
        "threads of the block go the same way. In a loop, give them all the same number of turns, "
        "and test the index inside.",
    [CAUSE_MASK] = "Move the call out of the branch, or get its mask from __ballot_sync before the "
                   "branch.",
    [CAUSE_SPIN] = "Make sure that some thread can still set the flag or free the lock.",
    [CAUSE_UNWRITTEN] = "Round the grid up, so that every output has a thread.",
};

static const char *const by_kind[] = {
    [FINDING_INVALID_CALL] =
        "The call does nothing and returns an error: check what each call returns.",
    [FINDING_INVALID_LAUNCH] = "Change the grid or the block, and check cudaGetLastError().",
    [FINDING_ALIASED_SHARED] =
        "Declare one array, and point into it for the other: float *b = a + n.",
    [FINDING_MISALIGNED] =
        "Cast a pointer to a wider type only where it is aligned for it; else use its elements.",
    [FINDING_DIVERGENT_BARRIER] = "Let all threads of the block reach the same __syncthreads().",
    [FINDING_DEADLOCK] = "Make sure that the threads it waits for can get there.",
    [FINDING_FAILED_ASSERT] = "That ends the launch, and every later call fails.",
    [FINDING_WRONG_RESULT] = "Fix the other findings first.",
};

static Text unread_index_advice(const Finding *finding) {
    char axis = "xyz"[finding->axis % 3];
    if (finding->cause == CAUSE_NO_BLOCK_INDEX)
        return text_format("The kernel never reads blockIdx.%c, so its blocks all use the same "
                           "elements: add blockIdx.%c * blockDim.%c to the index.",
                           axis, axis, axis);
    return text_format("The kernel never reads threadIdx.%c: use it in the index, or launch "
                       "blocks that have 1 thread along %c.",
                       axis, axis);
}

static Text race_advice(const Finding *finding) {
    const FindingLocation *later = &finding->location;
    const FindingLocation *earlier = &finding->other;
    bool is_one_line = later->line == earlier->line;

    if (finding->cause == CAUSE_NO_BLOCK_INDEX || finding->cause == CAUSE_NO_THREAD_INDEX)
        return unread_index_advice(finding);
    if (finding->cause == CAUSE_FIRST_VALUE && finding->kind == FINDING_GLOBAL_RACE)
        return text_format("Give it its first value before the launch, with cudaMemset or "
                           "cudaMemcpy. No barrier can make other blocks wait for that.");
    if (finding->cause == CAUSE_FIRST_VALUE)
        return text_format("Put __syncthreads() between its first value and the atomics.");
    if (is_one_line && later->access == SIM_STORE && earlier->access == SIM_STORE)
        return text_format("Give each element to one thread, or use an atomic.");
    if (finding->cause == CAUSE_ACROSS_BLOCKS)
        return text_format("Blocks cannot wait for each other: %s",
                           is_one_line ? "write the results to a second array."
                                       : "move the later line to a second launch.");
    return barrier_advice(finding);
}

// Advises on an address that is in no array.
static const char *stray_address_advice(uint64_t address) {
    if (address >> ADDRESS_KIND_SHIFT == DEVICE_ADDRESS_KIND)
        return "That memory has been freed, or the index is far out.";
    if (address < FINDING_NULL_REACH)
        return "The pointer is null: check that cudaMalloc set it.";
    return "Pass a pointer from cudaMalloc, not one to the host's memory.";
}

static const char *bounds_advice(const Element *element) {
    if (!element->array)
        return stray_address_advice((uint64_t)element->offset);

    bool has_wrapped_round = element->offset < INT32_MIN / 2 && element->size > INT32_MAX;
    if (has_wrapped_round)
        return by_cause[CAUSE_WRAPPED_INDEX];
    return element->offset < 0 ? "Check that the index is not below 0 first."
                               : "Check the index against the array's size first.";
}

static const char *unset_advice(const Finding *finding) {
    if (finding->cause == CAUSE_EXITED)
        return "Threads that return early leave their elements unset: let every thread write its "
               "element, with 0 if it has no input.";
    switch (finding->element.space) {
    case PTX_SPACE_SHARED:
        return "Shared memory starts as garbage: fill every element that is read.";
    case PTX_SPACE_GLOBAL:
        return "Let the copy or kernel that fills the buffer cover every element that is read, or "
               "read only those that it fills, as in i < n ? in[i] : 0. "
               "Clear it with cudaMemset only if the rest is meant to be 0.";
    default: return "A local array starts as garbage: declare it with = {0}.";
    }
}

// Returns the advice for a finding that is no race, and whose cause has none.
static const char *kind_advice(const Finding *finding) {
    if (finding->kind == FINDING_OUT_OF_BOUNDS)
        return bounds_advice(&finding->element);
    if (finding_is_arithmetic(finding))
        return arithmetic_advice(finding);
    if (finding->kind == FINDING_UNINITIALIZED_READ)
        return unset_advice(finding);
    return by_kind[finding->kind] ? by_kind[finding->kind] : "";
}

Text finding_advice(const Finding *finding) {
    if (finding->advice)
        return text_format("%s", finding->advice);
    if (bounds_words_cover(finding))
        return bounds_words_advice(finding);
    if (by_cause[finding->cause])
        return text_format("%s", by_cause[finding->cause]);
    if (finding_is_race(finding))
        return race_advice(finding);
    return text_format("%s", kind_advice(finding));
}
