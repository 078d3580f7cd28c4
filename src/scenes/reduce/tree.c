#include "scenes/reduce/tree.h"

#include "state/cursor.h"
#include "views/layout.h"
#include "views/stepping.h"

#include <math.h>

enum {
    MOST_ROWS = 11,
    LEFT_WIDTH = 76,
    RIGHT_WIDTH = 146,
    WARP_GAP = 8,
    MOST_THREADS = SIM_MOST_BLOCK_THREADS
};

typedef struct {
    int distance;
    bool is_by_shuffles;
    SimLanes working[MOST_THREADS / WARP_SIZE];
    int16_t partners[MOST_THREADS]; // 1 + the thread whose value each thread reads, or 0 for none
    float values[MOST_THREADS];
    int indices[MOST_THREADS];
} Row;

typedef struct {
    Row rows[MOST_ROWS + 1];
    int count, threads;
} Tree;

static double variable_of(const Variables *variables, const char *name) {
    const Variable *variable = variables_find(variables, name);
    return variable ? element_number(variable->shape, variable->bits) : NAN;
}

static void note_turn(void *self, int tick, const Turn *turn) {
    (void)tick;
    Row *row = self;
    if (turn->op->source->opcode != PTX_SHFL)
        return;
    row->is_by_shuffles = true;
    row->working[turn->warp->index] |= turn->lanes;
    row->distance = (int)sim_lane_value(turn->warp, turn->op->in[1], sim_first_lane(turn->lanes));
    // Every lane executes the shuffle, but only these lanes' values can reach lane 0.
    for (int lane = 0; lane < row->distance; lane++)
        row->partners[turn->warp->index * WARP_SIZE + lane] =
            (int16_t)(turn->warp->index * WARP_SIZE + lane + row->distance + 1);
}

static void note_read(void *self, const SimAccess *access) {
    Row *row = self;
    SimLanes lanes =
        access->op->access == SIM_LOAD ? sim_access_lanes_in(access, PTX_SPACE_SHARED) : 0;
    FOR_LANES (lane, lanes) {
        int thread = access->warp->index * WARP_SIZE + lane,
            partner = (int)(access->offsets[lane] / access->op->width);
        row->partners[thread] = (int16_t)(partner + 1);
        row->distance = partner - thread;
    }
    row->working[access->warp->index] |= lanes;
}

static void read_candidates(Row *row, const SimBlock *block, int threads) {
    for (int thread = 0; thread < threads; thread++) {
        Variables variables = variables_of(block, thread);
        row->values[thread] = (float)variable_of(&variables, "v");
        row->indices[thread] = (int)fmax(variable_of(&variables, "at"), -1);
    }
}

// Builds the tree's rows from the replay. A stretch in a loop is a step of the tree if it shuffles
// or, in a tree with no shuffles, if it reads shared memory.
static void build_tree(Tree *tree, Replay *replay) {
    const Outline *outline = replay_outline(replay);
    for (int i = 0; i < outline->stretches.count && tree->count < MOST_ROWS; i++) {
        const Stretch *stretch = &outline->stretches.items[i];
        if (!stretch->phase || stretch->does & DOES_LOAD)
            continue;
        Ticks ticks = outline_ticks(outline, GRAIN_PHASE, i + 1);
        if (!tree->count) {
            replay_seek(replay, outline_ticks(outline, GRAIN_STATEMENT,
                                              outline_step_at(outline, GRAIN_STATEMENT, ticks.from))
                                    .to);
            read_candidates(&tree->rows[tree->count++], replay_block(replay), tree->threads);
            memset(tree->rows[0].working, 0xff, sizeof tree->rows[0].working);
        }
        Row *row = memset(&tree->rows[tree->count], 0, sizeof(Row));
        replay_watch(replay, ticks, (ReplayWatcher){row, note_turn, note_read});
        if (tree->count > 1 && tree->rows[1].is_by_shuffles && !row->is_by_shuffles)
            return;
        if (row->distance > 0)
            read_candidates(&tree->rows[tree->count++], replay_block(replay), tree->threads);
    }
}

static bool find_tree(const Query *query, void *answer, Error *error) {
    Tree *tree = answer;
    Focus focus = {0};
    bool fine = focus_query.find(query, &focus, error);
    tree->threads = query->key.settings.block.x;
    if (fine)
        build_tree(tree, focus.replay);
    focus_query.release(&focus);
    return fine;
}

static const QueryKind tree_query = {sizeof(Tree), find_tree, NULL, QUERY_URGENT, .most_kept = 8};

typedef struct {
    Frame *frame;
    const Tree *tree;
    Box box;
    float row_height, cell_height, cell_width, gap;
} TreeLayout;

static Box cell_of(const TreeLayout *tree_layout, int row, int thread, int count) {
    int warp = thread / WARP_SIZE;
    return (Box){tree_layout->box.x + tree_layout->cell_width * (float)thread +
                     tree_layout->gap * (float)warp,
                 tree_layout->box.y + tree_layout->row_height * (float)row,
                 tree_layout->cell_width * (float)count, tree_layout->cell_height};
}

static bool works(const Row *row, int thread) {
    return row->working[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
}

static void draw_cell(const TreeLayout *tree_layout, int index, int thread) {
    DrawList *draw = &tree_layout->frame->draw;
    const Theme *theme = draw->theme;
    const Row *row = &tree_layout->tree->rows[index];
    int last = tree_layout->tree->count - 1, partner = row->partners[thread] - 1;
    Box cell = box_inset(cell_of(tree_layout, index, thread, 1),
                         tree_layout->cell_width > 8 ? 0.75F : 0, 0);
    bool matters = index == 0 || partner >= 0;
    bool wins =
        matters && row->indices[thread] ==
                       tree_layout->tree->rows[last]
                           .indices[thread - thread % (tree_layout->tree->rows[last].is_by_shuffles
                                                           ? WARP_SIZE
                                                           : MOST_THREADS)];
    draw_shape(draw, cell,
               (Shape){wins ? theme->green
                            : theme_tint(theme, theme->blue,
                                         !matters     ? 0.1F
                                         : thread % 2 ? 0.22F
                                                      : 0.4F)});
    Word value = isinf(row->values[thread]) ? (Word){"∞"} : panel_number(row->values[thread]);
    Type type = {FACE_MONO, SIZE_SMALL, wins ? theme->card : 0, ALIGN_CENTER};
    if (matters && cell.h >= SIZE_SMALL &&
        draw_width(draw, type, "00") <= tree_layout->cell_width &&
        draw_width(draw, type, value.s) <= tree_layout->cell_width)
        draw_text(draw, cell_of(tree_layout, index, thread, 1), type, value.s);
    if (partner < 0)
        return;
    Box above = cell_of(tree_layout, index - 1, partner, 1);
    bool came_across =
        wins && tree_layout->tree->rows[index - 1].indices[thread] != row->indices[thread];
    draw_line(draw, (Point){box_center(above).x, box_bottom(above)},
              (Point){box_center(cell).x, cell.y},
              came_across                   ? 3.5F
              : tree_layout->cell_width > 8 ? 1.2F
                                            : 0.4F,
              came_across ? theme->green : color_fade(theme->blue, 0.6F));
}

// Draws one row of the tree, and returns how many of its warps diverge.
static int draw_row(const TreeLayout *tree_layout, int index) {
    DrawList *draw = &tree_layout->frame->draw;
    const Theme *theme = draw->theme;
    const Row *row = &tree_layout->tree->rows[index];
    int divergent = 0;
    for (int first = 0; first < tree_layout->tree->threads; first += WARP_SIZE) {
        SimLanes working = row->working[first / WARP_SIZE];
        Box warp = cell_of(tree_layout, index, first, WARP_SIZE);
        draw_shape(draw, warp, working == ~0U ? (Shape){0} : widget_hatch(theme));
        for (int thread = first; thread < first + WARP_SIZE; thread++)
            if (works(row, thread))
                draw_cell(tree_layout, index, thread);
        divergent += working && working != ~0U;
        if (working && working != ~0U)
            draw_shape(draw, box_inset(warp, -2, -2),
                       (Shape){.stroke = theme->vermilion, .line = 3});
    }
    Box line = cell_of(tree_layout, index, 0, 0);
    draw_text(draw, (Box){line.x - LEFT_WIDTH, line.y, LEFT_WIDTH - 6, line.h},
              (Type){FACE_MONO, 22, theme->muted},
              index ? text_format("s=%d", row->distance).s : "v");
    if (index)
        draw_text(draw, (Box){box_right(tree_layout->box), line.y, RIGHT_WIDTH, line.h},
                  (Type){FACE_TEXT, 22, divergent ? theme->vermilion : theme->muted, ALIGN_RIGHT},
                  text_format("%d divergent", divergent).s);
    return divergent;
}

TreeFacts tree_draw(Frame *frame, Box box) {
    Settings at_zero = settings_at_time_zero(&frame->view->settings);
    const Tree *tree = query_ask_about(frame->from.queries, &tree_query, &at_zero,
                                       (LaunchThread){cursor_thread(frame->view).block}, NULL);
    if (!tree)
        return (TreeFacts){0};
    cut_left(&box, LEFT_WIDTH);
    cut_right(&box, RIGHT_WIDTH);
    int warps = tree->threads / WARP_SIZE;
    TreeLayout tree_layout = {frame, tree, box, .gap = WARP_GAP};
    tree_layout.cell_width = (box.w - tree_layout.gap * (float)(warps - 1)) / (float)tree->threads;
    tree_layout.cell_height = MIN(0.58F * box.h / (float)MAX(tree->count, 1), 36);
    tree_layout.row_height = (box.h - tree_layout.cell_height) / (float)MAX(tree->count - 1, 1);
    TreeFacts facts = {MAX(tree->count - 1, 0), .is_by_shuffles = tree->rows[1].is_by_shuffles};
    for (int i = 0; i < tree->count; i++)
        facts.divergent += draw_row(&tree_layout, i);
    return facts;
}
