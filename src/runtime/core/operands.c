// An *operand* is a range of memory that a call of cuBLAS or cuRAND uses. The call is treated like
// a copy with many ends: each range is checked, all of them make up the call's *footprint*, in
// which races are looked for, and those that it writes count as set from then on.
#include "runtime/core/operands.h"

#include "runtime/core/graph_capture.h"
#include "runtime/core/order.h"
#include "runtime/core/ranges.h"
#include "runtime/core/slips.h"
#include "runtime/core/unwritten.h"

// Sets the operand's `bytes`. If its range is invalid, this reports the call and returns false.
static bool reach_operand(const Runtime *runtime, LibraryOperand *operand) {
    if (operand->width == 0 || operand->height == 0)
        return true;

    CallRange range = {
        .name = operand->name,
        .start = operand->start,
        .size = ranges_size_of_rows(operand->pitch, operand->width, operand->height),
        .must_be_on_device = true,
    };
    operand->bytes = ranges_reach(runtime, range);
    return operand->bytes != NULL;
}

static void report_unset(const Runtime *runtime, const char *name, const SimRegion *region) {
    Text words =
        text_format("This call reads the %s, but nothing has given all of it a value.", name);
    Finding finding = {
        .kind = FINDING_UNINITIALIZED_READ,
        .other.site = region->site,
        .account = words.s,
        .advice = "Fill it first, with cudaMemcpy or cudaMemset. An output is read too, unless "
                  "beta is 0.",
    };
    runtime_report(runtime, finding);
}

// Adds an operand to the call's footprint, and checks or marks which of its bytes are set.
static void follow_operand(const Runtime *runtime, const LibraryOperand *operand,
                           Footprint *footprint) {
    BufferRows rows =
        buffers_rows_at(runtime, operand->start, operand->pitch, operand->width, operand->height);
    if (!operand->bytes || !rows.region)
        return;

    conflicts_add_rows(footprint, rows, operand->is_written ? USE_WRITE : USE_READ);
    if (operand->is_read && unwritten_has_any(rows) &&
        !buffers_history(runtime, rows.region)->has_lost_write)
        report_unset(runtime, operand->name, rows.region);
    if (operand->is_written)
        unwritten_note_fill(runtime, rows);
}

// Checks a call's operands, and makes their bytes ready to use. If the runtime tracks the order of
// work, this also adds the call to its stream. It returns false if a range or the stream is
// invalid.
bool operands_use(Runtime *runtime, LibraryOperand *operands, int count, StreamHandle handle) {
    Stream *stream;
    if (graph_capture_check_stream(runtime, handle, &stream))
        return false;
    for (int i = 0; i < count; i++)
        if (!reach_operand(runtime, &operands[i]))
            return false;

    runtime_lift_guard(runtime);
    if (!runtime_follows_host(runtime))
        return true;

    StreamWork work = {
        .activity.kind = ACTIVITY_LIBRARY,
        .footprint = footprint_open(true),
        .is_guarded = true,
    };
    for (int i = 0; i < count; i++)
        follow_operand(runtime, &operands[i], work.footprint);

    slips_note_work(runtime, work.footprint);
    Site site = runtime_site(runtime);
    order_add(runtime, stream, work, &site);
    return true;
}
