// A *site* is a subscript at its place in the linked kernel. The -G form keeps every register, so
// after a basic block has run, each of its sites can be checked from the addresses that it left.
//
// `tile[y][x]` compiles to the same code as `(&tile[y][0])[x]`, a flat pointer that starts at a row
// and may rightly cover many. The two differ in what they do. The rows that a site *chooses* for a
// flat pointer are far enough apart not to overlap, and it goes well beyond the first. So an index
// that leaves its row is blamed if it *lands* in a row that the site also chooses, or if it only
// just leaves. That is decided when the block ends.
#include "analysis/hazards/rows.h"

#include "analysis/hazards/subscripts.h"

#include <stdlib.h>
#include <string.h>

// So many rows are followed, around that of a site's first overrun.
enum { FOLLOWED_ROWS = 1024 };
enum { IS_CHOSEN = 1, IS_LANDED_IN = 2 };

typedef struct {
    const SimOp *op;
    const SimSlot *registers; // of its function
    Subscript subscript;
    int64_t row_bytes;
} Site;

struct Rows {
    const SimKernel *linked;
    ARRAY(Site) sites;
    int *first_sites; // by operation, and one more: how many sites come before it
    Findings findings;
};

// What a site has done in the present block, since its index first left its row.
typedef struct {
    Finding first;
    uint64_t first_row; // its address
    int64_t reach;      // the most bytes by which an index was outside its row
    uint8_t uses[FOLLOWED_ROWS];
} Overrun;

// The observer's context for one core.
typedef struct {
    const Rows *rows;
    Overrun **overruns; // by site; NULL while it has had none
    bool has_any;
    Findings findings;
} RowChecker;

// Returns the lanes of the register that has an address.
static const uint64_t *lanes_of(const SimWarp *warp, const Site *site, HeldAddress address) {
    return sim_slot(warp, site->registers[address.reg]);
}

// Returns the bytes from one of a site's addresses to another, in one lane.
static int64_t distance(const SimWarp *warp, const Site *site, HeldAddress from, HeldAddress to,
                        int lane) {
    return (int64_t)(lanes_of(warp, site, to)[lane] + (uint64_t)to.plus -
                     lanes_of(warp, site, from)[lane] - (uint64_t)from.plus);
}

// Says whether every lane's index is surely within its row. This is all that a correct kernel pays,
// so it takes four words at a time, of idle lanes too, and gathers the signs of their distances
// from both ends. An index of 64 bits counts as two, since the array's own bounds catch a huge one.
static bool are_all_inside(const SimWarp *warp, const Site *site) {
    typedef uint32_t Words __attribute__((vector_size(4 * sizeof(uint32_t)), may_alias));
    if (site->subscript.index_reg == SUBSCRIPT_NO_REGISTER)
        return false;

    SimSlot slot = site->registers[site->subscript.index_reg];
    const Words *indices = sim_slot(warp, slot);
    uint32_t highest = site->subscript.highest_index;
    size_t count = slot.bytes * (size_t)WARP_SIZE / sizeof(Words);

    // No index is above the OR of them all, and that settles a row whose length is a power of two.
    Words any = {0};
    for (size_t i = 0; i < count; i += 4)
        any |= indices[i] | indices[i + 1] | indices[i + 2] | indices[i + 3];
    if ((any[0] | any[1] | any[2] | any[3]) <= highest)
        return true;

    Words signs = {0};
    for (size_t i = 0; i < count; i += 2)
        signs |= indices[i] | indices[i + 1] | (highest - indices[i]) | (highest - indices[i + 1]);
    return (int32_t)(signs[0] | signs[1] | signs[2] | signs[3]) >= 0;
}

static int64_t divide_down(int64_t bytes, int64_t unit) {
    return bytes / unit - (bytes % unit < 0);
}

static Overrun *begin_overrun(const SimWarp *warp, const Site *site, int lane) {
    const Subscript *subscript = &site->subscript;
    int64_t offset = distance(warp, site, subscript->row, subscript->indexed, lane);
    FindingLocation location = finding_location_at(
        warp->block->launch->linked, site->op, warp->block->number, warp->index * WARP_SIZE + lane);
    if (subscript->is_atomic)
        location.access = SIM_ATOMIC;

    Overrun *overrun = memory_alloc(1, sizeof *overrun);
    overrun->first_row = lanes_of(warp, site, subscript->row)[lane];
    overrun->first = (Finding){
        .kind = FINDING_OUT_OF_BOUNDS,
        .cause = CAUSE_PAST_ROW,
        .location = location,
        .element.array = subscript->array,
        .element.shape = subscript->shape,
        .element.offset = distance(warp, site, subscript->start, subscript->row, lane),
        .index = divide_down(offset, subscripts_stride(&subscript->shape, subscript->dimension)),
        .dimension = (uint64_t)subscript->dimension,
    };
    return overrun;
}

static void mark_row(Overrun *overrun, const Site *site, uint64_t address, uint8_t use) {
    int64_t row = divide_down((int64_t)(address - overrun->first_row), site->row_bytes);
    if (row >= -FOLLOWED_ROWS / 2 && row < FOLLOWED_ROWS / 2)
        overrun->uses[row + FOLLOWED_ROWS / 2] |= use;
}

// Returns by how many bytes a lane's access is outside its row, or 0. An index may leave the row if
// what follows brings the address back, as from a pointer one past the end.
static int64_t reach_of(const SimWarp *warp, const Site *site, int lane) {
    const Subscript *subscript = &site->subscript;
    int64_t indexed = distance(warp, site, subscript->row, subscript->indexed, lane);
    int64_t used = distance(warp, site, subscript->row, subscript->used, lane);
    if ((indexed >= 0 && indexed < site->row_bytes) || (used >= 0 && used < site->row_bytes))
        return 0;
    return used < 0 ? -MAX(used, -INT64_MAX) : used - site->row_bytes + 1;
}

static void check_lanes(RowChecker *checker, int index, const SimWarp *warp, SimLanes lanes) {
    const Site *site = &checker->rows->sites.items[index];
    Overrun **overrun = &checker->overruns[index];
    const uint64_t *used = lanes_of(warp, site, site->subscript.used);
    FOR_LANES (lane, lanes) {
        int64_t reach = reach_of(warp, site, lane);
        if (!reach)
            continue;
        if (!*overrun)
            *overrun = begin_overrun(warp, site, lane);
        (*overrun)->first.count++;
        (*overrun)->reach = MAX((*overrun)->reach, reach);
        mark_row(*overrun, site, used[lane] + (uint64_t)site->subscript.used.plus, IS_LANDED_IN);
    }
    if (!*overrun)
        return;

    checker->has_any = true;
    FOR_LANES (lane, lanes)
        mark_row(*overrun, site, lanes_of(warp, site, site->subscript.row)[lane], IS_CHOSEN);
}

static void check_basic_block(void *context, const SimOp *first, const SimOp *last,
                              const SimWarp *warp, SimLanes lanes) {
    RowChecker *checker = context;
    const Rows *rows = checker->rows;
    const SimOp *ops = rows->linked->ops.items;
    int end = rows->first_sites[last - ops + 1];
    for (int i = rows->first_sites[first - ops]; i < end; i++)
        if (checker->overruns[i] || !are_all_inside(warp, &rows->sites.items[i]))
            check_lanes(checker, i, warp, lanes);
}

// The outermost dimension has no other rows for a flat pointer to cover.
static bool is_mistake(const Overrun *overrun, const Site *site) {
    int64_t step = subscripts_stride(&site->subscript.shape, site->subscript.dimension);
    if (site->subscript.dimension == 0 || overrun->reach <= MAX(site->row_bytes / 2, step))
        return true;
    return memchr(overrun->uses, IS_CHOSEN | IS_LANDED_IN, sizeof overrun->uses);
}

static void judge_overruns(RowChecker *checker) {
    for (int i = 0; checker->has_any && i < checker->rows->sites.count; i++) {
        Overrun *overrun = checker->overruns[i];
        if (overrun && is_mistake(overrun, &checker->rows->sites.items[i]))
            findings_add(&checker->findings, &overrun->first);
        free(overrun);
        checker->overruns[i] = NULL;
    }
    checker->has_any = false;
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    judge_overruns(context); // those of the core's last block, which may have ended in a fault
}

static void *open_checker(void *self, const SimBlock *block) {
    (void)block;
    RowChecker *checker = memory_alloc(1, sizeof *checker);
    checker->rows = self;
    checker->overruns = memory_alloc((size_t)checker->rows->sites.count, sizeof(Overrun *));
    return checker;
}

static void close_checker(void *self, void *context) {
    Rows *rows = self;
    RowChecker *checker = context;
    judge_overruns(checker);
    findings_add_all(&rows->findings, &checker->findings);
    free(checker->findings.items);
    free(checker->overruns);
    free(checker);
}

SimObserver rows_observer(Rows *rows) {
    rows->findings.count = 0;
    return (SimObserver){
        .self = rows->sites.count ? rows : NULL,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .run = check_basic_block,
    };
}

static bool has_wide_registers(const SimSlot *registers, const Subscript *subscript) {
    const HeldAddress addresses[] = {subscript->start, subscript->row, subscript->indexed,
                                     subscript->used};
    for (int i = 0; i < COUNT_OF(addresses); i++)
        if (registers[addresses[i].reg].bytes != sizeof(uint64_t))
            return false;
    return true;
}

// Adds the sites of the function whose operations start at `first`, and returns where those end.
static int add_function(Rows *rows, int first) {
    const SimKernel *linked = rows->linked;
    int index = linked->ops.items[first].function;
    const PtxFunction *function = &linked->module->functions.items[index];
    Subscripts subscripts = {0};
    if (!function->is_library)
        subscripts_find(linked->module, function, linked->frames[index].most_depth, &subscripts);

    const SimSlot *registers = &linked->registers[linked->first_registers[index]];
    int pc = first;
    int next = 0;
    for (; pc < linked->ops.count && linked->ops.items[pc].function == index; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        for (; next < subscripts.count; next++) {
            const Subscript *subscript = &subscripts.items[next];
            if (&function->code.items[subscript->instruction] != op->source)
                break;
            if (has_wide_registers(registers, subscript))
                *ARRAY_PUSH(&rows->sites) = (Site){
                    .op = op,
                    .registers = registers,
                    .subscript = *subscript,
                    .row_bytes = subscripts_stride(&subscript->shape, subscript->dimension - 1),
                };
        }
        rows->first_sites[pc + 1] = rows->sites.count;
    }
    free(subscripts.items);
    return pc;
}

Rows *rows_open(const SimKernel *linked) {
    Rows *rows = memory_alloc(1, sizeof *rows);
    rows->linked = linked;
    if (!linked->module->is_debug)
        return rows;

    rows->first_sites = memory_alloc((size_t)linked->ops.count + 1, sizeof(int));
    for (int pc = 0; pc < linked->ops.count;)
        pc = add_function(rows, pc);
    return rows;
}

void rows_close(Rows *rows) {
    free(rows->sites.items);
    free(rows->first_sites);
    free(rows->findings.items);
    free(rows);
}

const Findings *rows_findings(const Rows *rows) {
    return &rows->findings;
}

// A stray write also leaves elements unset, and the same slip in a later read is no second mistake.
static bool follows_from(const Finding *finding, const Finding *overrun) {
    int line = overrun->location.line;
    const char *array = finding->element.array;
    bool is_same_array = array && strcmp(array, overrun->element.array) == 0;
    bool is_after_write = is_same_array && overrun->location.access != SIM_LOAD;
    if (finding->cause == CAUSE_PAST_ROW)
        return is_after_write && finding->location.line > line;
    if (finding_is_race(finding))
        return is_same_array && (finding->location.line == line || finding->other.line == line);

    bool is_same_access = is_same_array && finding->location.line == line;
    if (finding->kind == FINDING_UNINITIALIZED_READ)
        return is_same_access || is_after_write;
    return finding->kind == FINDING_OUT_OF_BOUNDS && is_same_access;
}

static bool is_effect(const Findings *findings, const Finding *finding) {
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].cause == CAUSE_PAST_ROW &&
            follows_from(finding, &findings->items[i]))
            return true;
    return false;
}

void rows_drop_effects(Findings *findings) {
    Findings kept = {0};
    for (int i = 0; i < findings->count; i++)
        if (!is_effect(findings, &findings->items[i]))
            *ARRAY_PUSH(&kept) = findings->items[i];
    free(findings->items);
    *findings = kept;
}
