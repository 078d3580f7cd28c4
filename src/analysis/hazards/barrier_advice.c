// The advice has two parts. The race's cause says where a barrier belongs. Its *reach*, the part of
// the block that runs its lines, says which barrier may stand there: a __syncthreads that only some
// threads come to would be a new mistake.
#include "analysis/hazards/barrier_advice.h"

// Says where a barrier belongs, between two kinds of access that are given in source order.
static Text between_lines(const char *barrier, SimAccessKind earlier, SimAccessKind later) {
    const char *before = "first write";
    const char *after = "second";
    if (earlier == SIM_LOAD || later == SIM_LOAD) {
        before = earlier == SIM_LOAD ? "read" : "write";
        after = later == SIM_LOAD ? "read" : "write";
    }
    return text_format("Put %s after the %s, so that the %s waits for it.", barrier, before, after);
}

static Text block_advice(const Finding *race) {
    if (race->cause == CAUSE_LOOP)
        return text_format("Each step reads what the one before wrote: put __syncthreads() in the "
                           "loop, where every thread reaches it.");
    if (race->cause == CAUSE_IN_PLACE)
        return text_format("Read into a temporary, call __syncthreads(), and only then write. If "
                           "another step follows, call it after the write too.");
    return between_lines("__syncthreads()", race->other.access, race->location.access);
}

static Text warp_advice(const Finding *race) {
    Text text = race->cause == CAUSE_LOCKSTEP
                    ? text_format("A warp's lanes need not keep in step, even with volatile. ")
                    : text_format("Only one warp runs this, so the whole block cannot wait here, "
                                  "and the warp's lanes need not keep in step. ");

    if (race->location.line == race->other.line)
        text_append(&text, "In each step, read into a temporary, and call __syncwarp() before and "
                           "after the write.");
    else
        text_append(&text, "%s",
                    between_lines("__syncwarp()", race->other.access, race->location.access).s);
    return text;
}

Text barrier_advice(const Finding *race) {
    bool is_for_warp = race->cause == CAUSE_LOCKSTEP || race->reach == REACH_ONE_WARP;
    Text text = is_for_warp ? warp_advice(race) : block_advice(race);
    bool has_later_steps = race->is_between_updates && race->location.line > race->other.line &&
                           race->last_line > race->location.line;
    if (has_later_steps)
        text_append(&text, " Do the same between the later steps, down to line %d.",
                    race->last_line);
    if (race->reach == REACH_WHOLE_BLOCK || race->reach == REACH_ONE_WARP)
        return text;

    text_append(&text,
                " Only some threads run line %d, but the whole %s must make that call: let the "
                "branch hold just the accesses, and put the call outside it.",
                race->other.line, is_for_warp ? "warp" : "block");
    if (!is_for_warp && race->reach == REACH_SOME_LANES)
        text_append(&text, " They are in one warp, so __syncwarp() would do too.");
    return text;
}
