// The present step of the block in focus, as the step and warp views draw it.
#pragma once

#include "analysis/trace.h"
#include "queries/check.h"
#include "queries/focus.h"
#include "views/layout.h"
#include "views/patches.h"

enum { MOST_SHARED_PANELS = 6 };

// Where a shared array is drawn.
typedef struct {
    const SimRegion *region;
    CellView view;
    Color color;
    int cell_bytes;
} SharedPanel;

typedef struct {
    Frame *frame;
    Focus *focus;
    const Launch *launch;
    const SimBlock *block; // as the step leaves it
    const Outline *outline;
    LaunchThread selected;
    Grain grain;
    Ticks ticks;
    Trace trace;
    const Check *check;
    const Finding *finding; // the one on show, or NULL

    BufferLayout layout;
    SharedPanel shared_panels[MOST_SHARED_PANELS];
    int shared_panel_count;
} Stepping;

// False, with the reason as the caption, until the block has been replayed. Close it either way.
bool stepping_open(Stepping *stepping, Frame *frame);

// The same for any settings of the scene, at the first statement that does all of `does`. It has
// only the accesses, says nothing, and is not closed.
bool stepping_open_at(Stepping *stepping, Frame *frame, const Settings *settings, unsigned does);
void stepping_close(Stepping *stepping);

// Where an element is on the page. No view if it is nowhere.
typedef struct {
    const CellView *view;
    Dim3 cell;
    Color color;
} Spot;

Spot stepping_spot(const Stepping *stepping, const SimRegion *region, int64_t offset);
Spot stepping_thread_spot(const Stepping *stepping, LaunchThread thread);

// Marks the cells of a buffer that the block has written so far.
void stepping_mark_written(const Stepping *stepping, Patches *patches, int level);

// "block x=1 y=1"
Text stepping_block_name(const Stepping *stepping);

// One sentence on what happened: see narration.c.
Text stepping_narrate(const Stepping *stepping);

// The block's threads, wherever they have their cells: see threads.c.
void stepping_draw_threads(const Stepping *stepping);

// The selected thread's accesses, or the finding's: see arrows.c.
void stepping_draw_arrows(const Stepping *stepping);

// See shelves.c.
bool stepping_has_shared(const Stepping *stepping);
void stepping_draw_shared(Stepping *stepping);

// The selected thread's accesses and variables: see thread_card.c.
enum { THREAD_CARD_HEIGHT = CARD_EXTRA + 4 * 31 };
void stepping_draw_thread(const Stepping *stepping, Box box);
