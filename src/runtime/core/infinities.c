// An infinite float is no mistake in itself: 1 / (1 + expf(x)) is right for any x. So an overflow
// that is stored is only remembered, in the history of each buffer that its launch wrote, and
// passed on by the launches that read one. It is reported once such a launch makes a NaN from an
// infinity.
#include "runtime/core/infinities.h"

#include "runtime/core/buffers.h"

static FindingLocation *overflow_in(const Runtime *runtime, const RegionUse *use) {
    return &buffers_history(runtime, sim_memory_region(runtime->memory, use->address))->overflow;
}

// Returns an overflow whose infinity a launch may have read, or a location with line 0.
static FindingLocation find_given(const Runtime *runtime, const Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        bool reads = use->kinds != 1U << USE_WRITE;
        if (reads && overflow_in(runtime, use)->line)
            return *overflow_in(runtime, use);
    }
    return (FindingLocation){0};
}

void infinities_note_launch(const Runtime *runtime, const Footprint *footprint,
                            Inspection *inspection) {
    FindingLocation given = find_given(runtime, footprint);
    if (given.line && inspection->nan.line) {
        Finding finding = {
            .kind = FINDING_NON_FINITE,
            .cause = CAUSE_FLOAT_OVERFLOW,
            .location = given,
            .other = inspection->nan,
            .count = 1,
            .is_warning = true,
            .account = "In an earlier launch, this line computes a value that overflows to "
                       "infinity. Line " OTHER_LINE " makes a NaN from it, which is stored in "
                       "global memory.",
        };
        findings_add(&inspection->findings, &finding);
    }

    FindingLocation stored = inspection->overflow.line ? inspection->overflow : given;
    for (int i = 0; stored.line && i < footprint->uses.count; i++)
        if (use_writes(footprint->uses.items[i].kinds))
            *overflow_in(runtime, &footprint->uses.items[i]) = stored;
}
