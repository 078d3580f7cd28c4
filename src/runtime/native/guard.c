// The *guard* catches a host that uses managed or pinned memory too early. Work is *pending* until
// the host has waited for it. Pages that pending work reads become read-only, and pages that it
// writes become inaccessible. When the host faults on one, the core says whether that very byte
// conflicts with the work. If so, that is a missing wait.
//
// Otherwise the page only has both kinds of byte. The access is then run as a *single step*: the
// page is opened, the CPU traps after one instruction, and the page is protected again.
#include "runtime/native/guard.h"

#include "runtime/core/order.h"
#include "runtime/native/call_stack.h"
#include "runtime/native/exports.h"
#include "runtime/native/heap.h"

#include <sys/mman.h>
#include <unistd.h>

// Single steps are slow, so after this many a page is left open instead.
enum { MOST_SINGLE_STEPS = 50000 };

// One instruction may use two ranges of memory, and each may cross into a second page.
enum { MOST_STEP_PAGES = 4 };

enum { UNPROTECTED = PROT_READ | PROT_WRITE };

// The protected pages of one buffer.
typedef struct {
    uint64_t buffer;   // its address
    uint64_t from, to; // multiples of the page size
    int protection;
} GuardedSpan;

// A signal handler has no argument for these.
static struct {
    ARRAY(GuardedSpan) spans;
    atomic_bool has_spans; // this alone may be read without the runtime's lock
    bool is_lifted;
    int single_steps;
} guard;

// The pages that are open for this thread's present single step. Unused entries are 0.
static _Thread_local uint64_t step_pages[MOST_STEP_PAGES];

static uint64_t page_size(void) {
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t round_down_to_page(uint64_t address) {
    return address - address % page_size();
}

static uint64_t round_up_to_page(uint64_t address) {
    return round_down_to_page(address + page_size() - 1);
}

static void protect(uint64_t from, uint64_t to, int protection) {
    if (from < to)
        mprotect(as_pointer(from), to - from, protection);
}

// Opens all the pages, so that the runtime itself can use them. guard_restore undoes this.
void guard_lift(void) {
    for (int i = 0; i < guard.spans.count; i++)
        protect(guard.spans.items[i].from, guard.spans.items[i].to, UNPROTECTED);
    guard.spans.count = 0;
    atomic_store(&guard.has_spans, false);
    guard.is_lifted = true;
}

// Registered memory is only *lent* to the runtime, and may share its outer pages with whatever else
// the program has. This leaves those out of a span, unless the heap has given them to it alone.
static void trim_shared_pages(GuardedSpan *span, const SimRegion *region) {
    uint64_t end = region->address + region->size;
    HeapBlock block = heap_block_at(region->bytes);
    if (!block.has_own_pages || block.start != region->address)
        span->from = MAX(span->from, round_up_to_page(region->address));
    if (!block.has_own_pages || block.start + block.size != end)
        span->to = MIN(span->to, round_down_to_page(end));
}

// The runtime's own buffers have margins, so their outer pages can be protected.
static GuardedSpan span_of(const SimRegion *region, const RegionUse *use) {
    GuardedSpan span = {
        .buffer = region->address,
        .from = round_down_to_page(region->address + use->from),
        .to = round_up_to_page(region->address + use->to),
        .protection = use_writes(use->kinds) ? PROT_NONE : PROT_READ,
    };
    if (region->is_lent)
        trim_shared_pages(&span, region);
    return span;
}

// A buffer has just one span, which covers all its uses with the strictest of their protections.
static void add_span(GuardedSpan span) {
    for (int i = 0; i < guard.spans.count; i++) {
        GuardedSpan *known = &guard.spans.items[i];
        if (known->buffer == span.buffer) {
            known->from = MIN(known->from, span.from);
            known->to = MAX(known->to, span.to);
            known->protection &= span.protection;
            return;
        }
    }
    *ARRAY_PUSH(&guard.spans) = span;
}

// Adds a span for each buffer that the host can reach in a *footprint*, the memory that some work
// uses.
static void add_spans(const Runtime *runtime, const Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        if (!sim_is_host_address(use->address) || use->from >= use->to)
            continue;

        const SimRegion *region = buffers_at(runtime, use->address);
        if (region)
            add_span(span_of(region, use));
    }
}

void guard_restore(const Runtime *runtime) {
    if (!guard.is_lifted || !runtime_follows_host(runtime))
        return;
    guard.is_lifted = false;

    const StreamWorks *pending = order_pending(runtime);
    for (int i = 0; i < pending->count; i++)
        if (pending->items[i].is_guarded)
            add_spans(runtime, pending->items[i].footprint);
    if (guard.spans.count && !signals_are_caught()) // the program's handler would see a crash
        guard.spans.count = 0;

    atomic_store(&guard.has_spans, guard.spans.count > 0);
    for (int i = 0; i < guard.spans.count; i++) {
        const GuardedSpan *span = &guard.spans.items[i];
        protect(span->from, span->to, span->protection);
    }
}

bool guard_is_up(void) {
    return atomic_load(&guard.has_spans);
}

// If an access conflicts with pending work, this tells the core, lifts the guard and returns true.
// `instruction` is the one that faulted, or 0 outside a signal handler.
static bool note_if_guarded(Runtime *runtime, HostAccess access, uintptr_t instruction) {
    if (!order_is_guarded(runtime, access))
        return false;

    Site site = call_stack_site(instruction);
    order_note_access(runtime, access, &site);
    return true;
}

// Arranges for a page to be protected again after the present instruction, if that can be done.
static void begin_single_step(uint64_t page, ucontext_t *context) {
    for (int i = 0; i < MOST_STEP_PAGES; i++)
        if (!step_pages[i] && signals_set_single_step(context, true)) {
            step_pages[i] = page;
            guard.single_steps++;
            return;
        }
}

static void protect_page_again(uint64_t page) {
    for (int i = 0; i < guard.spans.count; i++) {
        const GuardedSpan *span = &guard.spans.items[i];
        if (page >= span->from && page < span->to)
            protect(page, page + page_size(), span->protection);
    }
}

static void end_single_step(ucontext_t *context) {
    signals_set_single_step(context, false);
    for (int i = 0; i < MOST_STEP_PAGES; i++) {
        protect_page_again(step_pages[i]);
        step_pages[i] = 0;
    }
}

// Lets a harmless access to a page go ahead. The page stays open if it has no pending byte at all.
static void open_page(const Runtime *runtime, const SimRegion *region, uint64_t page,
                      ucontext_t *context) {
    HostAccess whole = {.region = region, .from = page, .to = page + page_size(), .writes = true};
    if (guard.single_steps < MOST_SINGLE_STEPS && order_is_guarded(runtime, whole))
        begin_single_step(page, context);
    protect(whole.from, whole.to, UNPROTECTED);
}

static bool ends_single_step(const siginfo_t *info) {
    return info->si_signo == SIGTRAP && step_pages[0];
}

bool guard_may_have_raised(const siginfo_t *info) {
    return ends_single_step(info) || (info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR);
}

// Deals with a signal, and returns false if it was not the guard's after all.
bool guard_handle(Runtime *runtime, const siginfo_t *info, ucontext_t *context) {
    if (ends_single_step(info)) {
        end_single_step(context);
        return true;
    }

    // Another thread may have lifted the guard since the signal was raised. So a fault in any
    // buffer that the host can reach counts as the guard's.
    uint64_t address = as_address(info->si_addr);
    const SimRegion *region = sim_memory_region(runtime->memory, address);
    if (!region) // it may be just past the end of registered memory
        region = sim_memory_region(runtime->memory, round_down_to_page(address));
    if (!region || !runtime_follows_host(runtime))
        return false;

    HostAccess access = {
        .region = region,
        .from = address,
        .to = address + 1,
        .writes = signals_is_write(context),
    };
    if (!note_if_guarded(runtime, access, signals_instruction(context)))
        open_page(runtime, region, round_down_to_page(address), context);
    return true;
}

// Checks a range that is about to be given to the system, as by `read`, and opens its pages.
void guard_admit(Runtime *runtime, uint64_t from, size_t size, bool writes) {
    const SimRegion *region = buffers_at(runtime, from);
    if (!region)
        return;

    // The guard is restored now, since at the end of this call it would close the range again.
    HostAccess access = {.region = region, .from = from, .to = from + size, .writes = writes};
    if (note_if_guarded(runtime, access, 0))
        guard_restore(runtime);

    uint64_t to = MIN(access.to, region->address + region->size);
    protect(round_down_to_page(from), round_up_to_page(to), UNPROTECTED);
}
