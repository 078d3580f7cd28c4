// Finds the lines of a program that are most worth tuning. A *waste* is one of three things on one
// line: sectors of global memory beyond the fewest that would do, bank conflicts, or branches that
// split a warp. All three are counted in extra passes of a warp, and are ranked by that number.
//
// Memory serves a warp's request in `pieces`, which are sectors or wavefronts, and `ideal` is the
// fewest that would do.
#include "programs/report/program.h"

#include "analysis/counts/request.h"

#include <stdlib.h>

enum { MOST_PRINTED_WASTES = 5 };

// A branch is worth a note if it splits over one warp in ten, and does so at least 16 times.
enum { WARPS_PER_SPLIT = 10, LEAST_SPLITS = 16 };

typedef struct {
    uint64_t excess; // sectors, wavefronts or branches
    const char *kernel;
    const char *path;
    int line;
    Text what;
    Text hint;
} Waste;

typedef ARRAY(Waste) Wastes;

static const char *const access_plurals[ACCESS_KINDS] = {
    [SIM_LOAD] = "loads",
    [SIM_STORE] = "stores",
    [SIM_ATOMIC] = "atomics",
};

static Text ratio(uint64_t part, uint64_t whole) {
    return whole ? text_format("%.1f", (double)part / (double)whole) : text_format("-");
}

static Waste sector_waste(const Traffic *global, const char *accesses) {
    return (Waste){
        .excess = traffic_excess(*global),
        .what = text_format("its %s take %s sectors a request, where %s would do", accesses,
                            ratio(global->pieces, global->requests).s,
                            ratio(global->ideal, global->requests).s),
        .hint = text_format("Let neighbouring threads (threadIdx.x) use neighbouring elements, and "
                            "a warp start at a multiple of 32 bytes."),
    };
}

// What the accesses of one line, and of its whole kernel, ask of the rows of shared arrays.
typedef struct {
    int of_line, of_kernel; // in bytes
} RowAlignments;

// Padding removes a conflict if it makes a row an odd number of accesses long. Less than one access
// would misalign them, and less than a word would leave two rows in one bank.
static Text padding_hint(RowAlignments alignments) {
    enum { VECTOR_BYTES = 16 };
    int padding = MAX(alignments.of_line, BANK_BYTES);
    Text hint = text_format("Let a warp's threads use different banks: ");
    int widest = MIN(alignments.of_kernel, VECTOR_BYTES);
    if (widest > padding)
        text_append(&hint,
                    "if the array has wider accesses too, keep them aligned: XOR the column with "
                    "the row, or pad each row by %d bytes. If not, ",
                    widest);

    if (alignments.of_line == BANK_BYTES && alignments.of_kernel == BANK_BYTES)
        text_append(&hint, "pad each row by one");
    else
        text_append(&hint, "pad each row by %d bytes, so that it has an odd multiple of those",
                    padding);
    text_append(&hint, ", or drop an even stride.");
    return hint;
}

static Waste bank_waste(const Traffic *shared, const char *accesses, RowAlignments alignments) {
    return (Waste){
        .excess = traffic_excess(*shared),
        .what = text_format("its shared %s have %s, %s passes for each that is needed", accesses,
                            text_plural(traffic_excess(*shared), "bank conflict").s,
                            ratio(shared->pieces, shared->ideal).s),
        .hint = padding_hint(alignments),
    };
}

static Waste branch_waste(const Work *work) {
    return (Waste){
        .excess = work->branches.divergent,
        .what = text_format("%s of its %s branches split a warp",
                            text_count(work->branches.divergent).s,
                            text_count(work->branches.executed).s),
        .hint = text_format("Where you can, let the 32 threads of a warp all go the same way."),
    };
}

// Only scattered splits count. A guard at the edge of the data splits warps too, but it is needed.
static bool splits_warps_often(const Work *work) {
    uint64_t splits = work->branches.scattered;
    return splits >= LEAST_SPLITS && WARPS_PER_SPLIT * splits > work->branches.executed;
}

static void add_waste(Wastes *wastes, Waste waste, const char *kernel, const LineWork *line) {
    waste.kernel = kernel;
    waste.path = line->path;
    waste.line = line->line;
    *ARRAY_PUSH(wastes) = waste;
}

static void find_in_line(Wastes *wastes, const char *kernel, const LineWork *line,
                         const Work *of_kernel) {
    const Work *work = &line->work;
    RowAlignments alignments = {.of_line = work->row_alignment,
                                .of_kernel = of_kernel->row_alignment};
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        const char *accesses = access_plurals[kind];
        if (traffic_is_wasteful(work->global[kind]))
            add_waste(wastes, sector_waste(&work->global[kind], accesses), kernel, line);
        if (traffic_is_wasteful(work->shared[kind]))
            add_waste(wastes, bank_waste(&work->shared[kind], accesses, alignments), kernel, line);
    }
    if (splits_warps_often(work))
        add_waste(wastes, branch_waste(work), kernel, line);
}

// Says whether the user could change what a line does. They cannot change a library's insides.
static bool is_users_own(const RunSummary *summary, const LineWork *line) {
    return line->path && !line->work.has_library &&
           !ptx_is_library_path(locator_file(&summary->locator, line->path));
}

// The instances of a template share their lines, so each kernel is judged by its own launches.
static void find_in_kernel(Wastes *wastes, const RunSummary *summary, const char *kernel) {
    Counts total = {0};
    for (int i = 0; i < summary->groups.count; i++)
        if (summary->groups.items[i].kernel == kernel)
            counts_add(&total, &summary->groups.items[i].counts);

    for (int i = 0; i < total.lines.count; i++)
        if (is_users_own(summary, &total.lines.items[i]))
            find_in_line(wastes, kernel, &total.lines.items[i], &total.work);
    counts_free(&total);
}

// Puts the largest waste first, and equal ones in the order of their lines.
static int compare_wastes(const void *a, const void *b) {
    const Waste *first = a;
    const Waste *second = b;
    if (first->excess != second->excess)
        return first->excess < second->excess ? 1 : -1;
    return first->line - second->line;
}

static void print_waste(FILE *stream, const RunSummary *summary, const Waste *waste) {
    fprintf(stream, "%s:%d: note: in %.100s, %s\n", waste->path, waste->line, waste->kernel,
            waste->what.s);
    FindingLocation location = {.path = waste->path, .line = waste->line};
    fputs(program_source_line(summary, location).s, stream);
    fprintf(stream, "      = %s\n", waste->hint.s);
}

void program_print_wastes(FILE *stream, const RunSummary *summary) {
    Wastes wastes = {0};
    for (int i = 0; i < summary->groups.count; i++)
        if (summary_is_kernels_first_group(summary, i))
            find_in_kernel(&wastes, summary, summary->groups.items[i].kernel);

    if (wastes.count) {
        qsort(wastes.items, (size_t)wastes.count, sizeof(Waste), compare_wastes);
        fputs("\nThe lines that waste most:\n", stream);
    }
    for (int i = 0; i < MIN(wastes.count, MOST_PRINTED_WASTES); i++)
        print_waste(stream, summary, &wastes.items[i]);
    free(wastes.items);
}
