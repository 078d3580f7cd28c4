// Few suspicions are ever open, so each piece of work is simply held against all of them. Once a
// call has been cleared it is trusted. So the last round of a loop is not blamed for what only the
// next round would have explained.
#include "runtime/core/suspicions.h"

#include <stdlib.h>

// Beyond these, no more are opened, and no more sites are trusted.
enum { MOST_SUSPICIONS = 64, MOST_TRUSTED = 256 };

struct Suspicions {
    ARRAY(Suspicion) open;
    ARRAY(uint64_t) trusted; // the identifiers of sites
};

Suspicions *suspicions_open(void) {
    return memory_alloc(1, sizeof(Suspicions));
}

void suspicions_close(Suspicions *suspicions) {
    if (!suspicions)
        return;
    free(suspicions->open.items);
    free(suspicions->trusted.items);
    free(suspicions);
}

static bool is_trusted(const Suspicions *suspicions, const Site *site) {
    uint64_t identifier = site_identifier(site);
    for (int i = 0; i < suspicions->trusted.count; i++)
        if (suspicions->trusted.items[i] == identifier)
            return true;
    return suspicions->trusted.count == MOST_TRUSTED;
}

void suspicions_raise(Runtime *runtime, const Suspicion *suspicion) {
    Suspicions *suspicions = runtime->suspicions;
    if (suspicions->open.count < MOST_SUSPICIONS && !is_trusted(suspicions, &suspicion->site))
        *ARRAY_PUSH(&suspicions->open) = *suspicion;
}

bool suspicions_need_bytes(const Runtime *runtime) {
    for (int i = 0; i < runtime->suspicions->open.count; i++)
        if (!runtime->suspicions->open.items[i].is_about_all)
            return true;
    return false;
}

static void report(const Runtime *runtime, const Suspicion *suspicion) {
    Finding finding = {
        .kind = suspicion->kind,
        .other.site = suspicion->other_site,
        .is_warning = true,
        .account = suspicion->account.s,
        .advice = suspicion->advice,
    };
    runtime_report_at(runtime, finding, &suspicion->site);
}

// Lets some events act on a suspicion. Returns whether it is still open.
static bool weigh(const Runtime *runtime, Suspicion *suspicion, unsigned events) {
    Suspicions *suspicions = runtime->suspicions;
    if (events & suspicion->cleared_by) {
        if (!is_trusted(suspicions, &suspicion->site))
            *ARRAY_PUSH(&suspicions->trusted) = site_identifier(&suspicion->site);
        return false;
    }
    if (events & suspicion->confirmed_by) {
        report(runtime, suspicion);
        return false;
    }
    if (events & suspicion->armed_by)
        suspicion->is_armed = true;
    return true;
}

static const RegionUse *use_of(const Footprint *footprint, uint64_t buffer) {
    for (int i = 0; i < footprint->uses.count; i++)
        if (footprint->uses.items[i].address == buffer)
            return &footprint->uses.items[i];
    return NULL;
}

static unsigned events_anywhere(const RegionUse *use) {
    if (!use)
        return 0;
    return use_writes(use->kinds) ? KERNEL_READS | KERNEL_WRITES : KERNEL_READS;
}

// Whether a use conflicts with an access to one byte.
static bool conflicts(const RegionUse *use, const SimRegion *region, uint32_t offset,
                      UseKind kind) {
    RegionUse byte = footprint_rows(region, kind, offset, 1, 1, 1);
    return footprint_overlap(use, &byte).is_found;
}

// A read conflicts only with a write, and a write with any use. Work whose bytes were not recorded
// counts as using them all.
unsigned suspicions_events_at(const Footprint *footprint, const SimRegion *region,
                              uint32_t offset) {
    unsigned events = 0;
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        if (use->address != region->address)
            continue;

        if (use->from >= use->to)
            events |= events_anywhere(use);
        else if (conflicts(use, region, offset, USE_READ))
            events |= KERNEL_WRITES;
        else if (conflicts(use, region, offset, USE_WRITE))
            events |= KERNEL_READS;
    }
    return events;
}

static unsigned events_of_work(const Runtime *runtime, const Suspicion *suspicion,
                               const Footprint *footprint) {
    const SimRegion *region = buffers_at(runtime, suspicion->buffer);
    if (suspicion->is_about_all || !region)
        return events_anywhere(use_of(footprint, suspicion->buffer));
    return suspicions_events_at(footprint, region, suspicion->offset);
}

void suspicions_note_work(Runtime *runtime, const Footprint *footprint) {
    Suspicions *suspicions = runtime->suspicions;
    int kept = 0;
    for (int i = 0; i < suspicions->open.count; i++) {
        Suspicion *suspicion = &suspicions->open.items[i];
        if (weigh(runtime, suspicion, events_of_work(runtime, suspicion, footprint)))
            suspicions->open.items[kept++] = *suspicion;
    }
    suspicions->open.count = kept;
}

void suspicions_note_copy(Runtime *runtime, BufferRows rows, ByteEvent event) {
    Suspicions *suspicions = runtime->suspicions;
    int kept = 0;
    for (int i = 0; i < suspicions->open.count; i++) {
        Suspicion *suspicion = &suspicions->open.items[i];
        bool is_touched = rows.region && rows.region->address == suspicion->buffer &&
                          (suspicion->is_about_all || buffer_rows_have(rows, suspicion->offset));
        if (weigh(runtime, suspicion, is_touched ? event : 0))
            suspicions->open.items[kept++] = *suspicion;
    }
    suspicions->open.count = kept;
}

void suspicions_end(Runtime *runtime, const SimRegion *region) {
    Suspicions *suspicions = runtime->suspicions;
    if (!suspicions)
        return;

    int kept = 0;
    for (int i = 0; i < suspicions->open.count; i++) {
        const Suspicion *suspicion = &suspicions->open.items[i];
        if (region && suspicion->buffer != region->address)
            suspicions->open.items[kept++] = *suspicion;
        else if (suspicion->is_armed && !runtime->pending_error) // a fault cuts the story short
            report(runtime, suspicion);
    }
    suspicions->open.count = kept;
}
