// A scene's launch counted and checked: what `stats` reports and the window shows.
#pragma once

#include "analysis/inspect.h"
#include "queries/outcome.h"
#include "queries/scheduler.h"

typedef struct {
    Launch launch;
    Inspection inspection; // with any wrong results among its findings
    Launch follower;       // the launch after it, if its kernel has a name
    Inspection follower_inspection;
    Outcome outcome;  // if there is a fault
    bool is_harmless; // a fault is on, and no error was found
    bool has_offer;   // one was found at the scene's harmful size
} Check;

typedef struct {
    Device *simulator;
    Settings settings;
    int64_t sample; // as for sample_choose
    bool counts_only;
    Cancel *cancel;
    atomic_llong *blocks_done;
} CheckJob;

// The caller frees the check, after a failure too.
bool check_launch(const CheckJob *job, Check *check, Error *error);
void check_free(Check *check);

// How many blocks can be counted in about a second; 0 if all can.
int64_t check_quick_sample(const Settings *settings);

// Why a fault did no harm, as far as is known, and the size at which it does.
Text check_harmless_note(const Check *check, const Settings *settings);

// Both give a Check, from a quick sample. The first has only the counts.
extern const QueryKind count_query, check_query;

// NULL until they are known.
const Counts *check_counts(Scheduler *queries, const Settings *settings, const Error **failure);
