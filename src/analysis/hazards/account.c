// Says in a sentence what happened in a finding.
#include "analysis/hazards/finding.h"

Text finding_index(int64_t number, Dim3 size) {
    Dim3 at = dim3_at(number, size);
    Text text = text_format("x=%d", at.x);
    if (size.y > 1 || size.z > 1)
        text_append(&text, " y=%d", at.y);
    if (size.z > 1)
        text_append(&text, " z=%d", at.z);
    return text;
}

static Text who(const FindingLocation *location, bool names_block, Dim3 grid, Dim3 block) {
    Text text = finding_index(location->thread, block);
    if (names_block && dim3_volume(grid) > 1)
        text_append(&text, " of block %s", finding_index(location->block, grid).s);
    return text;
}

static const char *verb(const FindingLocation *location) {
    return location->access == SIM_LOAD    ? "reads"
           : location->access == SIM_STORE ? "writes"
                                           : "updates";
}

static Text with_other_line(const char *words, int line) {
    const char *mark = strstr(words, OTHER_LINE);
    return mark ? text_format("%.*s%d%s", (int)(mark - words), words, line,
                              mark + strlen(OTHER_LINE))
                : text_format("%s", words);
}

static void append_use(Text *text, const Finding *finding) {
    if (finding->use_line && finding->use_line != finding->location.line)
        text_append(text, " The value is used on line %d.", finding->use_line);
}

static void append_unset(Text *text, const Finding *finding) {
    const Element *element = &finding->element;
    int allocated = finding->other.site ? finding->other.line : 0;
    if (element->space != PTX_SPACE_GLOBAL)
        text_append(text, ", but %s written it.",
                    element->space == PTX_SPACE_SHARED ? "no thread has" : "it has not");
    else if (finding->cause == CAUSE_NEVER_WRITTEN && allocated)
        text_append(text, ", but %s was allocated on line %d and never written.", element->array,
                    allocated);
    else if (allocated)
        text_append(text, ", but that element has had no value since %s was allocated on line %d.",
                    element->array, allocated);
    else
        text_append(text, ", but nothing has given it a value.");
    append_use(text, finding);
}

static Text access_account(const Finding *finding, const char *first, const char *second) {
    const Element *element = &finding->element;
    Text text = text_format("Thread %s %s %s on line %d", first, verb(&finding->location),
                            element_name(element).s, finding->location.line);
    if (finding->cause == CAUSE_COPY_IN_FLIGHT || finding->cause == CAUSE_COPY_UNANNOUNCED)
        text_append(&text,
                    ", but the copy that thread %s started on line %d may still be filling it.",
                    second, finding->other.line);
    else if (finding_is_race(finding))
        text_append(&text, " and thread %s %s it on line %d, with %s between them.", second,
                    verb(&finding->other), finding->other.line,
                    finding->location.block == finding->other.block ? "no barrier" : "no order");
    else if (finding->kind == FINDING_UNINITIALIZED_READ)
        append_unset(&text, finding);
    else if (finding->kind == FINDING_MISALIGNED)
        text_append(&text,
                    " at byte %lld, whose address is not a multiple of the access's %d bytes.",
                    (long long)element->offset, (int)finding->wanted);
    else if (finding->cause == CAUSE_FREED && finding->other.line)
        text_append(&text, ", but %s was freed on line %d.", element->array, finding->other.line);
    else if (finding->cause == CAUSE_FREED)
        text_append(&text, ", but %s has been freed.", element->array);
    else if (finding->cause == CAUSE_DYNAMIC_SIZE)
        text_append(&text, ", but the launch gives %s only %s.", element->array,
                    text_plural(element->size, "byte").s);
    else if (element->array)
        text_append(&text, ", but %s has only %s.", element->array,
                    text_plural(element->size / (uint32_t)element->shape.bytes, "element").s);
    else
        text_append(&text, ", which is not in the GPU's memory.");
    return text;
}

static Text mask_account(const Finding *finding, const char *thread) {
    if (finding->cause == CAUSE_OWN_LANE)
        return text_format("Thread %s is lane %d, and makes the call on line %d with the mask "
                           "0x%08x, which leaves it out.",
                           thread, (int)finding->got, finding->location.line,
                           (unsigned)finding->wanted);
    Text text = text_format("Thread %s takes a value from lane %d on line %d, but that lane %s.",
                            thread, (int)finding->got, finding->location.line,
                            finding->cause == CAUSE_NO_SUCH_LANE  ? "is past the end of the block"
                            : finding->cause == CAUSE_EXITED_LANE ? "has returned"
                                                                  : "is not in the mask");
    append_use(&text, finding);
    return text;
}

static Text variable_account(const Finding *finding, const char *thread) {
    Text text = text_format("Thread %s reads %s on line %d, but has not given it a value.", thread,
                            finding->element.array ? finding->element.array : "a variable",
                            finding->location.line);
    append_use(&text, finding);
    return text;
}

static Text result_account(const Finding *finding, const char *thread) {
    const Element *element = &finding->element;
    Text outputs = text_format("%s %s", text_plural(finding->count, "output").s,
                               finding->count == 1 ? "is" : "are");
    if (finding->cause == CAUSE_UNWRITTEN)
        return text_format("No thread writes %s. In all, %s never written.",
                           element_name(element).s, outputs.s);
    return text_format("Thread %s writes %s to %s, which should be %s. In all, %s wrong.", thread,
                       element_value(element->shape, finding->got).s, element_name(element).s,
                       element_value(element->shape, finding->wanted).s, outputs.s);
}

Text finding_account(const Finding *finding, Dim3 grid, Dim3 block) {
    Error error = {0};
    if (finding->words)
        return with_other_line(finding->words, finding->other.line);
    if (finding->kind == FINDING_INVALID_LAUNCH) {
        sim_check_launch(grid, block, finding->got, &error);
        return text_format("The kernel never runs: %s.", error.message);
    }
    const FindingLocation *location = &finding->location;
    const FindingLocation *other = &finding->other;
    Text first = who(location, true, grid, block);
    Text second = who(other, other->block != location->block, grid, block);
    switch (finding->kind) {
    case FINDING_ALIASED_SHARED:
        return text_format("Thread %s writes %s on line %d, over what line %d wrote to another "
                           "array. All extern __shared__ arrays start at the same address.",
                           first.s, element_name(&finding->element).s, location->line, other->line);
    case FINDING_INVALID_MASK: return mask_account(finding, first.s);
    case FINDING_DIVERGENT_BARRIER:
        return text_format("Thread %s waits at the barrier on line %d, but thread %s %s line %d.",
                           first.s, location->line, second.s,
                           finding->cause == CAUSE_EXITED ? "has returned, after"
                                                          : "waits at the one on",
                           other->line);
    case FINDING_DEADLOCK:
        return text_format("Thread %s waits on line %d for %s.", first.s, location->line,
                           finding->cause == CAUSE_MASK
                               ? "lanes that its mask names, but that never make the call"
                               : "something that never happens");
    case FINDING_FAILED_ASSERT:
        return text_format("Thread %s fails the assert, or traps, on line %d.", first.s,
                           location->line);
    case FINDING_WRONG_RESULT: return result_account(finding, first.s);
    default:
        return finding->cause == CAUSE_VARIABLE ? variable_account(finding, first.s)
                                                : access_account(finding, first.s, second.s);
    }
}

const char *finding_other_role(const Finding *finding) {
    switch (finding->kind) {
    case FINDING_STREAM_RACE: return "the earlier work is here";
    case FINDING_MISSING_WAIT: return "the pending work is here";
    case FINDING_UNWRITTEN_OUTPUT: return "the last launch that had the buffer is here";
    case FINDING_ALIASED_SHARED: return "the other array is written here";
    case FINDING_INVALID_CALL: return "it was freed here";
    default:
        return finding->cause == CAUSE_FREED ? "it was freed here"
               : finding->other.site         ? "it was allocated here"
                                             : "the other thread is here";
    }
}
