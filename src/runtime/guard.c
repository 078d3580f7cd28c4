#include "runtime/guard.h"

#include "runtime/crash.h"
#include "runtime/memory.h"
#include "runtime/order.h"

#include <sys/mman.h>
#include <unistd.h>

// A page may have both bytes that are pending and bytes that the host may touch. Such a touch is
// run as a single step, after which the page is protected again. That is slow, so after this many
// the page is left open instead.
enum { MOST_SINGLE_STEPS = 50000 };
enum { MOST_STEP_PAGES = 4 };

typedef struct {
    uint64_t region, from, to; // the region's address, and its pages
    int protection;
} Span;

// A signal handler has no argument for these.
static struct {
    ARRAY(Span) spans;
    bool is_lifted;
    atomic_bool has_spans;
    int single_steps;
} guard;
static _Thread_local uint64_t step_pages[MOST_STEP_PAGES];

static uint64_t page_size(void) {
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static void protect(uint64_t from, uint64_t to, int protection) {
    if (from < to)
        mprotect(as_pointer(from), to - from, protection);
}

void guard_lift(Runtime *runtime) {
    for (int i = 0; i < guard.spans.count; i++)
        protect(guard.spans.items[i].from, guard.spans.items[i].to, PROT_READ | PROT_WRITE);
    guard.spans.count = 0;
    atomic_store(&guard.has_spans, false);
    guard.is_lifted = runtime->order;
}

// The runtime's own buffers have margins. Registered memory shares its outer pages with whatever
// else the program has, so those are left open.
static Span span_of(const SimRegion *region, const RegionUse *use) {
    uint64_t page = page_size();
    uint64_t start = region->address;
    Span span = {
        .region = start,
        .from = (start + use->from) / page * page,
        .to = ROUND_UP(start + use->to, page),
        .protection = use_writes(use->kinds) ? PROT_NONE : PROT_READ,
    };
    if (region->is_lent) {
        span.from = MAX(span.from, ROUND_UP(start, page));
        span.to = MIN(span.to, (start + region->size) / page * page);
    }
    return span;
}

static void add_span(Span span) {
    for (Span *known = guard.spans.items; known < guard.spans.items + guard.spans.count; known++)
        if (known->region == span.region) {
            *known = (Span){
                .region = span.region,
                .from = MIN(known->from, span.from),
                .to = MAX(known->to, span.to),
                .protection = known->protection & span.protection,
            };
            return;
        }
    *ARRAY_PUSH(&guard.spans) = span;
}

void guard_lower(Runtime *runtime) {
    if (!guard.is_lifted)
        return;
    guard.is_lifted = false;
    const StreamWorks *pending = order_pending(runtime);
    for (const StreamWork *work = pending->items; work < pending->items + pending->count; work++)
        for (int i = 0; work->is_guarded && i < work->footprint->uses.count; i++) {
            const RegionUse *use = &work->footprint->uses.items[i];
            const SimRegion *region = region_at(runtime, as_pointer(use->address));
            if (region && sim_is_host_address(use->address) && use->from < use->to)
                add_span(span_of(region, use));
        }
    if (guard.spans.count && !crash_is_watched())
        guard.spans.count = 0;
    atomic_store(&guard.has_spans, guard.spans.count > 0);
    for (int i = 0; i < guard.spans.count; i++)
        protect(guard.spans.items[i].from, guard.spans.items[i].to,
                guard.spans.items[i].protection);
}

// Returns the latest guarded work that conflicts with a touch of a range of addresses, or NULL.
static StreamWork *find_conflict(Runtime *runtime, const SimRegion *region, uint64_t from,
                                 uint64_t to, bool writes, Overlap *overlap) {
    from = MAX(from, region->address);
    to = MIN(to, region->address + region->size);
    if (from >= to)
        return NULL;
    RegionUse touch =
        footprint_rows(region, writes ? USE_WRITE : USE_READ, (uint32_t)(from - region->address),
                       (uint32_t)(to - from), 0, 1);
    StreamWorks *pending = order_pending(runtime);
    for (int i = pending->count - 1; i >= 0; i--)
        for (int j = 0; pending->items[i].is_guarded && j < pending->items[i].footprint->uses.count;
             j++)
            if ((*overlap = footprint_overlap(&touch, &pending->items[i].footprint->uses.items[j]))
                    .is_found)
                return &pending->items[i];
    return NULL;
}

// Reports a touch if it conflicts, and returns whether it did. One missing wait would go on to be
// reported for every byte, so that work and what is older is no longer guarded.
static bool check_touch(Runtime *runtime, const SimRegion *region, uint64_t from, uint64_t to,
                        bool writes, uintptr_t interrupted) {
    Overlap overlap;
    StreamWork *work = find_conflict(runtime, region, from, to, writes, &overlap);
    if (!work)
        return false;
    order_report_access(runtime, work, region, overlap, runtime_site(interrupted));
    for (StreamWork *older = order_pending(runtime)->items; older <= work; older++)
        older->is_guarded &= older->activity.lane != work->activity.lane;
    guard_lift(runtime);
    return true;
}

#ifdef __x86_64__
static bool is_write(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_ERR] & 2;
}

static bool set_single_step(ucontext_t *context, bool is_on) {
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    return true;
}
#else // here a write is taken for a read, and there are no single steps
static bool is_write(const ucontext_t *context) {
    return !context;
}

static bool set_single_step(ucontext_t *context, bool is_on) {
    return !context && is_on;
}
#endif

static void open_page(Runtime *runtime, const SimRegion *region, uint64_t page,
                      ucontext_t *context) {
    uint64_t end = page + page_size();
    Overlap overlap;
    bool is_shared = find_conflict(runtime, region, page, end, true, &overlap);
    for (int i = 0; is_shared && guard.single_steps < MOST_SINGLE_STEPS && i < MOST_STEP_PAGES; i++)
        if (!step_pages[i] && set_single_step(context, true)) {
            guard.single_steps++;
            step_pages[i] = page;
            break;
        }
    protect(page, end, PROT_READ | PROT_WRITE);
}

static void close_step_pages(void) {
    for (int i = 0; i < MOST_STEP_PAGES; step_pages[i++] = 0)
        for (const Span *span = guard.spans.items; span < guard.spans.items + guard.spans.count;
             span++)
            if (step_pages[i] >= span->from && step_pages[i] < span->to)
                protect(step_pages[i], step_pages[i] + page_size(), span->protection);
}

// Another thread may have lifted the guard since the signal was raised. So a fault in any buffer
// that the host can reach counts as the guard's.
bool guard_handle(const siginfo_t *signal, ucontext_t *context) {
    bool ends_step = signal->si_signo == SIGTRAP && step_pages[0];
    if (!ends_step && (signal->si_signo != SIGSEGV || signal->si_code != SEGV_ACCERR))
        return false;
    Runtime *runtime = runtime_enter();
    uint64_t address = (uintptr_t)signal->si_addr;
    const SimRegion *region =
        runtime->order && !ends_step ? sim_memory_region(runtime->memory, address) : NULL;
    if (ends_step) {
        set_single_step(context, false);
        close_step_pages();
    } else if (region && !check_touch(runtime, region, address, address + 1, is_write(context),
                                      crash_instruction(context))) {
        open_page(runtime, region, address / page_size() * page_size(), context);
    }
    runtime_leave(runtime, cudaSuccess);
    return ends_step || region;
}

void guard_admit(const void *start, size_t size, bool writes) {
    if (!atomic_load(&guard.has_spans))
        return;
    Runtime *runtime = runtime_enter();
    uint64_t from = (uintptr_t)start;
    uint64_t page = page_size();
    const SimRegion *region = region_at(runtime, start);
    if (region && check_touch(runtime, region, from, from + size, writes, 0))
        guard_lower(runtime);
    if (region)
        protect(from / page * page,
                ROUND_UP(MIN(from + size, region->address + region->size), page),
                PROT_READ | PROT_WRITE);
    runtime_leave(runtime, cudaSuccess);
}
