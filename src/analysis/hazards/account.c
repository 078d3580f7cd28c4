// Says in a sentence what happened in a finding: its *account*. Most accounts name a thread, an
// element and a line, and then say what is wrong with them. The finding's kind chooses the form of
// the sentence, and its cause the ending.
#include "analysis/hazards/finding.h"

#include "analysis/hazards/arithmetic_words.h"
#include "analysis/hazards/bounds_words.h"

Text finding_index(int64_t number, Dim3 size) {
    Dim3 at = dim3_at(number, size);
    Text text = text_format("x=%d", at.x);
    if (size.y > 1 || size.z > 1)
        text_append(&text, " y=%d", at.y);
    if (size.z > 1)
        text_append(&text, " z=%d", at.z);
    return text;
}

// Returns words such as "x=3 of block x=1". The block is left out if the grid has only one.
static Text thread_and_block(const FindingLocation *location, Dim3 grid, Dim3 block) {
    Text text = finding_index(location->thread, block);
    if (dim3_volume(grid) > 1)
        text_append(&text, " of block %s", finding_index(location->block, grid).s);
    return text;
}

// Names a finding's other thread, with its block only if that is not the first thread's.
static Text other_thread(const Finding *finding, Dim3 grid, Dim3 block) {
    if (finding->other.block == finding->location.block)
        return finding_index(finding->other.thread, block);
    return thread_and_block(&finding->other, grid, block);
}

static const char *access_verb(const FindingLocation *location) {
    switch (location->access) {
    case SIM_LOAD: return "reads";
    case SIM_STORE: return "writes";
    default: return "updates";
    }
}

// Puts a line's number in place of OTHER_LINE, in an account that the runtime has written.
static Text with_other_line(const char *account, int line) {
    const char *mark = strstr(account, OTHER_LINE);
    if (!mark)
        return text_format("%s", account);
    return text_format("%.*s%d%s", (int)(mark - account), account, line, mark + strlen(OTHER_LINE));
}

// Says where an unset value was used, unless that is the line that read it.
static void append_use_line(Text *text, const Finding *finding) {
    if (finding->use_line && finding->use_line != finding->location.line)
        text_append(text, " The value is used on line %d.", finding->use_line);
}

// Ends the account of an uninitialized read of memory.
static void append_why_unset(Text *text, const Finding *finding) {
    const Element *element = &finding->element;
    // A location that has a `site` is in the host's code.
    int allocation_line = finding->other.site ? finding->other.line : 0;
    if (element->space == PTX_SPACE_SHARED)
        text_append(text, ", but no thread has written it.");
    else if (element->space != PTX_SPACE_GLOBAL)
        text_append(text, ", but it has not written it.");
    else if (!allocation_line)
        text_append(text, ", but nothing has given it a value.");
    else if (finding->cause == CAUSE_HOST_CALL)
        text_append(text, ", but line %d has left it with no value.", finding->other.line);
    else if (finding->cause == CAUSE_NEVER_WRITTEN)
        text_append(text, ", but %s was allocated on line %d and never written.", element->array,
                    allocation_line);
    else
        text_append(text, ", but that element has had no value since %s was allocated on line %d.",
                    element->array, allocation_line);
    append_use_line(text, finding);
}

// Ends the account of a read that follows a flag with no fence between them.
static void append_why_stale(Text *text, const Finding *finding, const char *other) {
    text_append(text, ", with no fence since the flag on line %d.", (int)finding->flag_line);
    text_append(text, " %s, so the value may be from before thread %s wrote it on line %d.",
                finding->cause == CAUSE_STALE_LINE ? "Its block has read that cache line before"
                                                   : "Its SM may have an old copy in its cache",
                other, finding->other.line);
}

// Ends the account of a race.
static void append_other_access(Text *text, const Finding *finding, const char *other) {
    if (finding_is_stale_read(finding)) {
        append_why_stale(text, finding, other);
        return;
    }
    if (finding->cause == CAUSE_COPY_IN_FLIGHT || finding->cause == CAUSE_COPY_UNANNOUNCED ||
        finding->cause == CAUSE_COPY_ON_BARRIER) {
        text_append(text,
                    ", but the copy that thread %s started on line %d may still be filling it.",
                    other, finding->other.line);
        return;
    }
    bool is_one_block = finding->location.block == finding->other.block;
    text_append(text, " and thread %s %s it on line %d, with %s between them.", other,
                access_verb(&finding->other), finding->other.line,
                is_one_block ? "no barrier" : "no order");
}

// Ends the account of an access that is out of bounds.
static void append_why_outside(Text *text, const Finding *finding) {
    const Element *element = &finding->element;
    if (finding->cause == CAUSE_FREED && finding->other.line)
        text_append(text, ", but %s was freed on line %d.", element->array, finding->other.line);
    else if (finding->cause == CAUSE_FREED)
        text_append(text, ", but %s has been freed.", element->array);
    else if (finding->cause == CAUSE_DYNAMIC_SIZE)
        text_append(text, ", but the launch gives %s only %s.", element->array,
                    text_plural(element->size, "byte").s);
    else if (element->array)
        text_append(text, ", but %s has only %s.", element->array,
                    text_plural(element->size / (uint32_t)element->shape.bytes, "element").s);
    else
        text_append(text, ", which is not in the GPU's memory.");

    if (finding->cause == CAUSE_WRAPPED_INDEX)
        text_append(text, " The index has overflowed an int on line %d.", finding->other.line);
}

// Describes a race, an uninitialized read or a bad access.
static Text access_account(const Finding *finding, const char *thread, const char *other) {
    Text text = text_format("Thread %s %s %s on line %d", thread, access_verb(&finding->location),
                            element_name(&finding->element).s, finding->location.line);
    if (finding_is_race(finding))
        append_other_access(&text, finding, other);
    else if (finding->kind == FINDING_UNINITIALIZED_READ)
        append_why_unset(&text, finding);
    else if (finding->kind == FINDING_MISALIGNED)
        text_append(&text,
                    " at byte %lld, whose address is not a multiple of the access's %d bytes.",
                    (long long)finding->element.offset, (int)finding->access_bytes);
    else
        append_why_outside(&text, finding);

    if (finding->first_line != finding->last_line)
        text_append(&text, " The same mistake shows from line %d to line %d.", finding->first_line,
                    finding->last_line);
    return text;
}

static Text variable_account(const Finding *finding, const char *thread) {
    const char *unnamed = finding->cause == CAUSE_FRAGMENT ? "a fragment" : "a variable";
    const char *name = finding->element.array ? finding->element.array : unnamed;
    Text text = text_format("Thread %s reads %s on line %d, but has not given it a value.", thread,
                            name, finding->location.line);
    append_use_line(&text, finding);
    return text;
}

static const char *why_lane_is_absent(FindingCause cause) {
    switch (cause) {
    case CAUSE_NO_SUCH_LANE: return "is past the end of the block";
    case CAUSE_EXITED_LANE: return "has returned";
    default: return "is not in the mask";
    }
}

static Text mask_account(const Finding *finding, const char *thread) {
    int lane = (int)finding->lane;
    int line = finding->location.line;
    if (finding->cause == CAUSE_OWN_LANE)
        return text_format("Thread %s is lane %d, and makes the call on line %d with the mask "
                           "0x%08x, which leaves it out.",
                           thread, lane, line, (unsigned)finding->mask);

    Text text = text_format("Thread %s takes a value from lane %d on line %d, but that lane %s.",
                            thread, lane, line, why_lane_is_absent(finding->cause));
    append_use_line(&text, finding);
    return text;
}

static Text alias_account(const Finding *finding, const char *thread) {
    return text_format("Thread %s writes %s on line %d, over what line %d wrote to another array. "
                       "All extern __shared__ arrays start at the same address.",
                       thread, element_name(&finding->element).s, finding->location.line,
                       finding->other.line);
}

// Says what has become of the thread that is not at a barrier, up to the words "line 7".
static const char *absent_thread_state(FindingCause cause) {
    switch (cause) {
    case CAUSE_EXITED: return "has returned, after";
    case CAUSE_BYPASSED: return "has gone round it, by the branch on";
    default: return "waits at the one on";
    }
}

static Text barrier_account(const Finding *finding, const char *thread, const char *other) {
    const char *state = absent_thread_state(finding->cause);
    return text_format("Thread %s waits at the barrier on line %d, but thread %s %s line %d.",
                       thread, finding->location.line, other, state, finding->other.line);
}

static Text deadlock_account(const Finding *finding, const char *thread) {
    const char *awaited = finding->cause == CAUSE_MASK
                              ? "lanes that its mask names, but that never make the call"
                              : "something that never happens";
    return text_format("Thread %s waits on line %d for %s.", thread, finding->location.line,
                       awaited);
}

static Text result_account(const Finding *finding, const char *thread) {
    const Element *element = &finding->element;
    Text outputs_are = text_format("%s %s", text_plural(finding->count, "output").s,
                                   finding->count == 1 ? "is" : "are");
    if (finding->cause == CAUSE_UNWRITTEN)
        return text_format("No thread writes %s. In all, %s never written.",
                           element_name(element).s, outputs_are.s);
    return text_format("Thread %s writes %s to %s, which should be %s. In all, %s wrong.", thread,
                       element_value(element->shape, finding->got).s, element_name(element).s,
                       element_value(element->shape, finding->wanted).s, outputs_are.s);
}

// The launch is checked again, for the message that names the broken limit.
static Text launch_account(const Finding *finding, Dim3 grid, Dim3 block) {
    Error error = {0};
    sim_check_launch(grid, block, finding->shared_bytes, &error);
    return text_format("The kernel never runs: %s.", error.message);
}

Text finding_account(const Finding *finding, Dim3 grid, Dim3 block) {
    if (finding->account)
        return with_other_line(finding->account, finding->other.line);
    if (finding->kind == FINDING_INVALID_LAUNCH)
        return launch_account(finding, grid, block);

    Text thread = thread_and_block(&finding->location, grid, block);
    if (bounds_words_cover(finding))
        return bounds_words_account(finding, thread.s, access_verb(&finding->location));

    Text other = other_thread(finding, grid, block);
    switch (finding->kind) {
    case FINDING_ALIASED_SHARED: return alias_account(finding, thread.s);
    case FINDING_INVALID_MASK: return mask_account(finding, thread.s);
    case FINDING_DIVERGENT_BARRIER: return barrier_account(finding, thread.s, other.s);
    case FINDING_DEADLOCK: return deadlock_account(finding, thread.s);
    case FINDING_WRONG_RESULT: return result_account(finding, thread.s);
    case FINDING_FAILED_ASSERT:
        return text_format("Thread %s fails the assert, or traps, on line %d.", thread.s,
                           finding->location.line);
    default:
        if (finding_is_arithmetic(finding))
            return arithmetic_account(finding, thread.s);
        if (finding->cause == CAUSE_VARIABLE || finding->cause == CAUSE_FRAGMENT)
            return variable_account(finding, thread.s);
        return access_account(finding, thread.s, other.s);
    }
}

Text finding_element_name(const Finding *finding) {
    if (finding->cause == CAUSE_PAST_ROW)
        return bounds_words_subscripts(finding);
    return element_name(&finding->element);
}

// Returns a few words on what is at a finding's other line.
const char *finding_other_role(const Finding *finding) {
    switch (finding->kind) {
    case FINDING_STREAM_RACE: return "the earlier work is here";
    case FINDING_MISSING_WAIT: return "the pending work is here";
    case FINDING_UNWRITTEN_OUTPUT: return "the last launch that had the buffer is here";
    case FINDING_SUSPECT_CALL: return "the results were written here";
    case FINDING_ALIASED_SHARED: return "the other array is written here";
    case FINDING_NON_FINITE: return "the NaN is made here";
    case FINDING_INVALID_CALL:
        if (finding->account && strstr(finding->account, OTHER_LINE))
            return "the earlier call is here";
        return "it was freed here";
    default:
        if (finding->cause == CAUSE_WRAPPED_INDEX)
            return "it overflows here";
        if (finding->cause == CAUSE_HOST_CALL)
            return "the call at fault is here";
        if (finding->cause == CAUSE_FREED)
            return "it was freed here";
        return finding->other.site && !finding_is_race(finding) ? "it was allocated here"
                                                                : "the other thread is here";
    }
}
