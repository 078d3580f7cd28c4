// The checks make a finding for each line, or pair of lines, and each array. Findings are *folded*
// into one if a single cure would remove them all, which is so in four cases:
//
// - Races among a series of *steps*, lines that each update an array in place.
// - Races that one barrier would order, because there is a place between the two lines of each.
// - Accesses that one guard would keep in bounds.
// - Accesses with one cause outside their lines, such as an unfilled buffer or an unfenced flag.
//
// One finding of a group stands for it, and gets its count and its span of lines. A finding that
// another one explains in full is just dropped.
#include "analysis/hazards/folding.h"

typedef struct {
    int first, last;
} LineSpan;

// The findings that have been folded so far.
typedef struct {
    Finding shown;
    LineSpan lines;
    uint64_t count;
    int earliest_later_line; // of its races
} Group;

static bool is_same_name(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool is_in_one_block(const Finding *race) {
    return race->location.block == race->other.block;
}

static bool is_on_one_line(const Finding *race) {
    return race->location.line == race->other.line;
}

static bool are_alike(const Finding *a, const Finding *b) {
    return a->kind == b->kind && a->is_warning == b->is_warning && !a->account && !b->account &&
           is_same_name(a->advice, b->advice) && is_same_name(a->location.path, b->location.path);
}

static bool is_step_race(const Finding *finding) {
    if (!finding_is_race(finding) || !is_in_one_block(finding))
        return false;
    return finding->cause == CAUSE_LOCKSTEP ||
           (finding->is_between_updates && finding->cause <= CAUSE_IN_PLACE);
}

// A step that races with itself leads its group, since its advice suits all the other steps too.
static bool leads_steps(const Finding *finding) {
    return is_step_race(finding) && is_on_one_line(finding) && finding->cause != CAUSE_PLAIN &&
           finding->cause != CAUSE_LOOP;
}

// Returns the lines that a finding stands for. Both lines of a race among steps are steps.
static LineSpan span_of(const Finding *finding) {
    if (finding->last_line)
        return (LineSpan){.first = finding->first_line, .last = finding->last_line};

    int line = finding->location.line;
    int other = is_step_race(finding) ? finding->other.line : line;
    return (LineSpan){.first = MIN(line, other), .last = MAX(line, other)};
}

static bool overlap(LineSpan a, LineSpan b) {
    return a.first <= b.last && b.first <= a.last;
}

bool folding_shares_steps(const Finding *a, const Finding *b) {
    return are_alike(a, b) && is_step_race(a) && is_step_race(b) && overlap(span_of(a), span_of(b));
}

bool folding_is_same_in_other_form(const Finding *a, const Finding *b) {
    if (a->kind != b->kind || a->is_warning != b->is_warning || finding_is_on_host(a) ||
        !is_same_name(a->element.array, b->element.array))
        return false;
    if (finding_is_race(a))
        return a->barriers == b->barriers && is_in_one_block(a) == is_in_one_block(b);
    return a->cause == b->cause && a->location.access == b->location.access &&
           (a->element.offset < 0) == (b->element.offset < 0);
}

// A race between one warp's steps and the whole block's lacks a barrier of another kind.
static bool is_among_steps(const Group *group, const Finding *race) {
    const Finding *shown = &group->shown;
    bool is_same_barrier = shown->cause == CAUSE_LOCKSTEP ||
                           (shown->reach == REACH_ONE_WARP) == (race->reach == REACH_ONE_WARP);
    return is_step_race(race) && is_same_barrier && shown->barriers == race->barriers;
}

// In a loop, the later access of a race may be on a higher line, in the next iteration.
static bool spans_iterations(const Finding *race) {
    return race->location.line < race->other.line;
}

static bool lacks_one_barrier(const Finding *race) {
    bool is_plain = race->cause == CAUSE_PLAIN || race->cause == CAUSE_ACROSS_BLOCKS ||
                    race->cause == CAUSE_LOCKSTEP || race->cause == CAUSE_COPY_UNANNOUNCED ||
                    race->cause == CAUSE_COPY_IN_FLIGHT || race->cause == CAUSE_COPY_ON_BARRIER;
    return is_plain && !is_on_one_line(race);
}

// The race that is shown has the group's last earlier line, after which the barrier goes.
static bool needs_same_barrier(const Group *group, const Finding *race) {
    const Finding *shown = &group->shown;
    if (!lacks_one_barrier(shown) || !lacks_one_barrier(race) || shown->cause != race->cause)
        return false;

    bool shares_line =
        shown->location.line == race->location.line || shown->other.line == race->other.line;
    if (!shares_line && shown->barriers != race->barriers)
        return false;
    if (spans_iterations(shown) || spans_iterations(race))
        return spans_iterations(shown) && spans_iterations(race);
    return MAX(shown->other.line, race->other.line) <
           MIN(group->earliest_later_line, race->location.line);
}

// Steps that each read what the one before wrote need a barrier after every one.
static bool is_next_step(const Group *group, const Finding *race) {
    return is_step_race(&group->shown) && is_step_race(race) && lacks_one_barrier(race) &&
           group->shown.barriers == race->barriers && !spans_iterations(race) &&
           !spans_iterations(&group->shown) && overlap(group->lines, span_of(race));
}

static bool is_just_past_end(const Element *element) {
    return element->offset == element->size;
}

// Either one thread is the first to leave several arrays, at the same index, or one array is read
// past the same end on several lines.
static bool needs_same_guard(const Finding *a, const Finding *b) {
    const Element *first = &a->element;
    const Element *second = &b->element;
    if (!first->array || !second->array)
        return false;

    bool is_one_thread =
        a->location.block == b->location.block && a->location.thread == b->location.thread;
    bool is_one_index = element_index(first) == element_index(second) ||
                        (is_just_past_end(first) && is_just_past_end(second));
    if (is_one_thread && is_one_index)
        return true;

    bool both_read = a->location.access == SIM_LOAD && b->location.access == SIM_LOAD;
    return both_read && is_same_name(first->array, second->array) &&
           (first->offset < 0) == (second->offset < 0);
}

static bool belongs_to(const Group *group, const Finding *finding) {
    const Finding *shown = &group->shown;
    if (finding_is_stale_read(shown) && finding_is_stale_read(finding))
        return shown->flag_line == finding->flag_line;
    if (!are_alike(shown, finding))
        return false;
    if (leads_steps(shown))
        return is_among_steps(group, finding);
    if (shown->cause != finding->cause)
        return false;

    if (finding->kind == FINDING_OUT_OF_BOUNDS && finding->cause == CAUSE_PLAIN)
        return needs_same_guard(shown, finding);

    switch (finding->cause) {
    case CAUSE_NO_FENCE:
    case CAUSE_BARRIER_INIT:
    case CAUSE_DYNAMIC_SIZE: return true;
    case CAUSE_FREED:
    case CAUSE_NEVER_WRITTEN:
    case CAUSE_SHORT_COPY: return is_same_name(shown->element.array, finding->element.array);
    case CAUSE_NO_BLOCK_INDEX:
    case CAUSE_NO_THREAD_INDEX: return shown->axis == finding->axis;
    default:
        return finding_is_race(finding) &&
               (needs_same_barrier(group, finding) || is_next_step(group, finding));
    }
}

// Whether a race is on a lock itself, which a plain store frees.
static bool is_on_lock(const Finding *race) {
    return race->location.access == SIM_ATOMIC || race->other.access == SIM_ATOMIC;
}

// Whether the barrier or the fence that cures a group belongs after a new member's line.
static bool moves_cure(const Group *group, const Finding *finding) {
    const Finding *shown = &group->shown;
    if (finding->cause == CAUSE_NO_FENCE)
        return !is_on_lock(finding) &&
               (is_on_lock(shown) || finding->location.line > shown->location.line);
    return finding_is_race(finding) && needs_same_barrier(group, finding) &&
           finding->other.line > shown->other.line;
}

static void add_to_group(Group *group, const Finding *finding) {
    if (moves_cure(group, finding))
        group->shown = *finding;

    LineSpan lines = span_of(finding);
    group->lines.first = MIN(group->lines.first, lines.first);
    group->lines.last = MAX(group->lines.last, lines.last);
    group->count += finding->count;
    group->earliest_later_line = MIN(group->earliest_later_line, finding->location.line);
}

// Folds into one finding all that belong with it. Those that are folded away get a count of 0.
static void fold_into(Findings *findings, Finding *leader) {
    Group group = {
        .shown = *leader,
        .lines = span_of(leader),
        .count = leader->count,
        .earliest_later_line = leader->location.line,
    };
    for (int i = 0; i < findings->count; i++) {
        Finding *finding = &findings->items[i];
        if (finding == leader || !finding->count || finding->last_line ||
            !belongs_to(&group, finding))
            continue;
        add_to_group(&group, finding);
        finding->count = 0;
    }
    if (group.count == leader->count)
        return;

    *leader = group.shown;
    leader->count = group.count;
    leader->first_line = group.lines.first;
    leader->last_line = group.lines.last;
}

// An index that has overflowed is one mistake, however many arrays it is used in.
static bool is_explained_by(const Finding *finding, const Finding *access) {
    if (access->cause != CAUSE_WRAPPED_INDEX)
        return false;
    if (finding->kind == FINDING_INTEGER_OVERFLOW)
        return finding->location.line == access->other.line;
    return finding->kind == FINDING_OUT_OF_BOUNDS && needs_same_guard(finding, access);
}

// The search runs backwards, so that of two findings that explain each other the first stays.
static void drop_explained(Findings *findings) {
    for (int i = findings->count - 1; i >= 0; i--)
        for (int j = 0; j < findings->count; j++)
            if (j != i && findings->items[j].count &&
                is_explained_by(&findings->items[i], &findings->items[j]))
                findings->items[i].count = 0;
}

void folding_fold(Findings *findings) {
    drop_explained(findings);
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].count && leads_steps(&findings->items[i]))
            fold_into(findings, &findings->items[i]);
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].count && !findings->items[i].last_line)
            fold_into(findings, &findings->items[i]);

    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].count)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
    findings_sort(findings);
}
