// A kernel that reads an unset element is rarely wrong itself, and clearing the buffer would only
// hide the mistake. So the sizes of the calls in the buffer's *history* are held against the slips
// that people make: a count of elements where bytes are due, and the sizeof a pointer or of one
// element.
#include "runtime/core/culprits.h"

#include "analysis/parameters.h"
#include "runtime/core/buffers.h"

// Returns the buffer of a finding's element, or NULL. The element borrows that buffer's name.
static const SimRegion *buffer_of(const Runtime *runtime, const Element *element) {
    for (const SimRegion *region = sim_memory_next(runtime->memory, NULL); region;
         region = sim_memory_next(runtime->memory, region))
        if (region->site && region->name == element->array && region->size == element->size)
            return region;
    return NULL;
}

// Returns the value of a launch's argument, if it could be a count; or else 0.
static uint64_t count_in(const SimLaunch *launch, int index) {
    Parameter parameter = parameter_at(launch->linked, index);
    uint64_t value = 0;
    if (parameter.size == sizeof(uint32_t) || parameter.size == sizeof(uint64_t))
        memcpy(&value, (const uint8_t *)launch->params + parameter.offset, parameter.size);
    return value <= INT32_MAX ? value : 0;
}

// Whether a number is one of a launch's arguments, or the product of two, as a matrix's size is.
static bool is_among_counts(const SimLaunch *launch, uint64_t number) {
    int count = launch->linked->kernel->param_count;
    for (int i = 0; i < count; i++) {
        if (count_in(launch, i) == number)
            return true;
        for (int j = 0; j <= i; j++)
            if (count_in(launch, i) * count_in(launch, j) == number)
                return true;
    }
    return false;
}

// Returns the cure if an overrun buffer seems to have been allocated too small, or else NULL. A
// kernel that only lacks its guard overruns by less than a block.
static const char *judge_allocation(const SimLaunch *launch, const Element *element) {
    uint64_t size = element->size;
    uint64_t bytes = (uint64_t)element->shape.bytes;
    if (bytes < 2 || element->offset < 0 ||
        (size % bytes == 0 && is_among_counts(launch, size / bytes)))
        return NULL;

    uint64_t block = (uint64_t)dim3_volume(launch->block);
    uint64_t blocks = (uint64_t)dim3_volume(launch->grid);
    bool has_thread_for_each_byte = blocks > 1 && DIVIDE_UP(size, block) == blocks;
    if (size == POINTER_BYTES && bytes < POINTER_BYTES)
        return "The buffer has 8 bytes, which is the sizeof a pointer: allocate the count times "
               "the element's sizeof.";
    if (bytes == sizeof(double) && size % sizeof(float) == 0 &&
        is_among_counts(launch, size / sizeof(float)))
        return "The buffer has 4 bytes for each element, but its type takes 8: allocate the count "
               "times the sizeof the buffer's own type. If the count is too large, check the index "
               "first.";
    if (is_among_counts(launch, size) || has_thread_for_each_byte)
        return "The size of an allocation is in bytes: multiply it by the element's sizeof.";
    return NULL;
}

static void explain_overrun(const SimLaunch *launch, const SimRegion *region, Finding *finding) {
    const char *advice = judge_allocation(launch, &finding->element);
    if (advice) {
        finding->advice = advice;
        finding->other.site = region->site;
    }
}

// Returns the cure for a copy or a memset that has left a part of a buffer unset.
static const char *judge_fill(const SimRegion *region, BufferRows rows) {
    uint64_t bytes = (uint64_t)MAX(region->shape.bytes, 1);
    if (buffer_pitch(region) && rows.height == 1)
        return "The buffer's rows lie a pitch apart: fill it with cudaMemcpy2D or cudaMemset2D.";
    if (rows.height > 1 && rows.width * bytes <= rows.pitch)
        return "The width of a 2D copy is in bytes: multiply it by the element's sizeof.";
    if (rows.width * bytes == region->size)
        return "The size of a copy or memset is in bytes: multiply it by the element's sizeof.";
    if (rows.width == POINTER_BYTES || rows.width == bytes)
        return "That call's size is the sizeof a pointer, or of one element: give the count times "
               "the element's sizeof.";
    return "Let that call cover every element that is read: its size is the count times the sizeof "
           "the buffer's own type.";
}

// Returns the site of a copy that replaced another before anything had used it, or 0.
static uint64_t find_second_copy(const Runtime *runtime, uint32_t size) {
    for (const SimRegion *region = sim_memory_next(runtime->memory, NULL); region;
         region = sim_memory_next(runtime->memory, region)) {
        const LastFill *fill = &buffers_history(runtime, region)->fill;
        if (region->site && region->size == size && fill->was_for_nothing && fill->is_unused)
            return fill->site;
    }
    return 0;
}

static void blame(Finding *finding, uint64_t site, const char *advice) {
    finding->cause = CAUSE_HOST_CALL;
    finding->other.site = site;
    finding->advice = advice;
}

static void explain_unset(const Runtime *runtime, const SimRegion *region, Finding *finding) {
    const BufferHistory *history = buffers_history(runtime, region);
    const LastFill *fill = &history->fill;

    // Whether this is seen depends on the system's paging, so it must not fail a run.
    if (!buffer_is_on_device(region)) {
        finding->is_warning = true;
        finding->advice = "Managed and pinned memory need not start as zeros: give it values "
                          "before the launch, and start a sum at 0.";
        return;
    }
    if (history->launch.grid_advice) {
        blame(finding, history->launch.site, history->launch.grid_advice);
        return;
    }
    if (history->launch.has_written || fill->has_others)
        return;

    if (fill->site && !buffer_rows_have(fill->rows, (uint64_t)finding->element.offset))
        blame(finding, fill->site, judge_fill(region, fill->rows));

    uint64_t second_copy = fill->site ? 0 : find_second_copy(runtime, region->size);
    if (second_copy)
        blame(finding, second_copy,
              "That copy fills another buffer for the second time: make this one its destination.");
}

// The other causes are the kernel's own.
static bool may_be_hosts_fault(const Finding *finding) {
    FindingCause cause = finding->cause;
    return finding->element.array && finding->element.space == PTX_SPACE_GLOBAL &&
           !finding->advice &&
           (cause == CAUSE_PLAIN || cause == CAUSE_SHORT_COPY || cause == CAUSE_NEVER_WRITTEN);
}

void culprits_name(const Runtime *runtime, const SimLaunch *launch, Findings *findings) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        Finding *finding = &findings->items[i];
        const SimRegion *region =
            may_be_hosts_fault(finding) ? buffer_of(runtime, &finding->element) : NULL;
        bool is_unset = region && finding->kind == FINDING_UNINITIALIZED_READ;
        if (is_unset && buffers_history(runtime, region)->has_lost_write)
            continue;

        if (region && finding->kind == FINDING_OUT_OF_BOUNDS)
            explain_overrun(launch, region, finding);
        else if (is_unset)
            explain_unset(runtime, region, finding);
        findings->items[kept++] = *finding;
    }
    findings->count = kept;
}
