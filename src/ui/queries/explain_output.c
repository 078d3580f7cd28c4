// Chooses an element to explain when the user has selected only a thread. The thread's block is
// run, each of its stores to a buffer is given a score, and the first with the best score wins. A
// zero seldom has much to explain, so a value that is not zero matters more than who stored it.
#include "ui/queries/explain_job.h"

#include "analysis/observers.h"

// A store's score is the sum of those that apply.
enum { SCORE_STORE = 1, SCORE_SELECTED_THREAD = 1, SCORE_NOT_ZERO = 2 };

typedef struct {
    const SimInstance *instance;
    int thread; // the selected thread

    // The best store so far. Its score is 0 if there has been none.
    int score;
    int buffer;
    uint32_t offset;
} OutputContest;

static int score_store(const OutputContest *contest, const SimAccess *access, int lane) {
    int score = SCORE_STORE;
    if (access->warp->index * WARP_SIZE + lane == contest->thread)
        score += SCORE_SELECTED_THREAD;

    // A store's second operand is the value that it stores.
    if (sim_lane_value(access->warp, access->op->in[1], lane) != 0)
        score += SCORE_NOT_ZERO;
    return score;
}

static void note_store(void *self, const SimAccess *access) {
    OutputContest *contest = self;
    if (access->op->access == SIM_LOAD)
        return;

    FOR_LANES (lane, access->lanes) {
        int buffer = instance_buffer_of(contest->instance, sim_access_region(access, lane));
        int score = score_store(contest, access, lane);
        if (buffer >= 0 && score > contest->score) {
            contest->score = score;
            contest->buffer = buffer;
            contest->offset = access->offsets[lane];
        }
    }
}

// Runs a block, and scores its stores. A fault is ignored, since the stores before it will do.
static void score_block(const ExplainJob *job, OutputContest *contest, int64_t block) {
    SimObserver observer = {
        .self = contest,
        .access = note_store,
        .bad_access = sim_drop_bad_access,
    };
    observers_run(&job->optimised, (SimBlocks){.first = block, .count = 1}, &observer, 1);
}

// Gives the buffer and the index of the chosen element. Memory is left as it was.
bool explain_choose_output(const ExplainJob *job, int *buffer, int64_t *index) {
    // If nothing is stored, the choice is the first element of the launch's output.
    OutputContest contest = {
        .instance = job->instance,
        .thread = job->key->about.thread,
        .buffer = plan_output(&job->instance->run.plan),
    };
    score_block(job, &contest, MAX(job->key->about.block, 0));
    bool has_only_zeros = contest.score < SCORE_STORE + SCORE_NOT_ZERO;
    if (has_only_zeros && job->key->tries_first_block)
        score_block(job, &contest, 0);
    backup_restore(job->backup);

    const SimRegion *region = job->instance->regions[contest.buffer];
    if (!region)
        return error_set(job->error, ERROR_NOT_APPLICABLE, "this launch has no buffer");
    *buffer = contest.buffer;
    *index = contest.offset / (uint32_t)region->shape.bytes;
    return true;
}
