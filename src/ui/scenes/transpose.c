// A transpose: straight through global memory, through a tile, and through a padded tile.
#include "ui/scenes/scenes.h"
#include "ui/settings/fill.h"
#include "ui/views/lanes.h"
#include "ui/views/overview.h"
#include "ui/views/patches.h"
#include "ui/views/source.h"
#include "ui/views/views.h"

enum { DIRECT, TILED, PADDED, COARSENED };
enum { COARSE_TILE = 64, COARSE_ROWS = 4 };
enum { IN, OUT };
enum { LARGEST_CELL = 70, ROOMY_CELL = 33, BUFFERS_HEIGHT = 290 };

static bool is_tiled(const Settings *settings) {
    return settings->kernel == TILED || settings->kernel == PADDED;
}

static bool has_own_block(const Settings *settings) {
    return settings->kernel == COARSENED;
}

static void plan(const Settings *settings, Plan *plan) {
    static const char *const names[] = {"transpose_direct", "transpose_tiled", "transpose_padded",
                                        "transpose_coarsened"};
    bool is_coarse = has_own_block(settings);
    Dim3 size = settings->size;
    Dim3 tile = is_coarse ? (Dim3){COARSE_TILE, COARSE_TILE, 1} : settings->block;
    *plan = (Plan){
        .buffers = {{.name = "in",
                     .size = size,
                     .element_bytes = sizeof(float),
                     .writer = IN,
                     .kind = PTX_REAL},
                    {.name = "out",
                     .size = {size.y, size.x, 1},
                     .element_bytes = sizeof(float),
                     .writer = OUT,
                     .kind = PTX_REAL}},
        .buffer_count = 2,
        .launches = {fill_matrix(settings, IN, size, 6.0F / (float)size.y, 0.5F / (float)size.x, 0),
                     {
                         .kernel = {.name = names[settings->kernel],
                                    .tile = is_tiled(settings) ? settings->block.x : 0},
                         .grid = dim3_cover(size, tile),
                         .block = is_coarse ? (Dim3){COARSE_TILE, COARSE_ROWS, 1} : tile,
                         .args = {arg_buffer(OUT), arg_buffer(IN), arg_int(size.x),
                                  arg_int(size.y)},
                         .loop_iterations = is_coarse ? 2 * COARSE_TILE / COARSE_ROWS : 0,
                         .is_apart = true,
                     }},
        .launch_count = 2,
    };
}

// Selects a block off the diagonal, because the transpose moves such a block to a different place.
static Dim3 default_cell(const Settings *settings) {
    Plan planned = settings_plan(settings);
    const Launch *launch = plan_main_launch(&planned);
    return launch_cell_of(launch, (LaunchThread){.block = launch->grid.x > 1,
                                                 .thread = (int)dim3_volume(launch->block) / 6});
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout_pack(frame, layout, room, spare);
    layout->panels[IN].scale.high = layout->panels[OUT].scale.high = 4;
}

typedef struct {
    const SimRegion *tile;
    Patches read;
    const Theme *theme;
} Banks;

static int bank_at(const SimRegion *tile, Dim3 cell) {
    return ((int)tile->offset / BANK_BYTES + cell.y * ptx_shape_cols(&tile->shape) + cell.x) %
           BANK_COUNT;
}

static CellLabel label_bank(const void *cell, Dim3 at, const void *context) {
    (void)cell;
    const Banks *banks = context;
    bool is_read = patches_level(&banks->read, at);
    // If the cells are too narrow for every bank number, label only the cells that are read and
    // every fourth cell of the first row, as a key to the colours.
    if (!is_read && banks->read.area->x.cell < ROOMY_CELL && (at.y > 0 || at.x % 4))
        return (CellLabel){0};
    return (CellLabel){.text = text_value(bank_at(banks->tile, at)),
                       .color = is_read ? banks->theme->card : 0};
}

// Draws every cell of the tile in its bank's colour, and marks the cells that the warp reads in one
// request.
static void draw_banks(const Stepping *stepping, const WarpAccess *read, Box box) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    const SimRegion *tile = read->touch->region;
    Box heading = cut_top(&box, PANEL_HEADING);
    widget_span(&frame->draw, &heading,
                (TextStyle){.face = FACE_MONO_STRONG, .size = 30, .color = theme->blue},
                tile->name);
    draw_text(&frame->draw, heading,
              (TextStyle){.face = FACE_TEXT, .size = 22, .color = theme->muted},
              text_format("  coloured by bank; warp %d reads the marked cells",
                          read->touch->thread / WARP_SIZE)
                  .s);
    int cols = MAX(ptx_shape_cols(&tile->shape), 1);
    int rows = MAX(tile->shape.dims[0], 1);
    float wide = MIN(box.w / (float)cols, LARGEST_CELL);
    float high = MIN(MIN(box.h / (float)rows, LARGEST_CELL), 1.3F * wide);
    CellArea area = {
        .x = {.id = AXIS_K,
              .count = cols,
              .start = box.x,
              .length = wide * (float)cols,
              .cell = wide},
        .y = {.id = AXIS_K,
              .count = rows,
              .start = box.y,
              .length = high * (float)rows,
              .cell = high},
        .buffer = -1,
    };
    Banks banks = {.tile = tile, .read = patches_open(&area), .theme = theme};
    Patches all = patches_open(&area);
    for (Dim3 cell = {0}; cell.y < rows; cell.y++)
        for (cell.x = 0; cell.x < cols; cell.x++)
            patches_set(&all, cell, 1 + bank_at(tile, cell));
    FOR_LANES (lane, read->request.lanes)
        patches_set(&banks.read,
                    dim3_at((int64_t)(read->request.addresses[lane] - tile->offset) / BANK_BYTES,
                            (Dim3){cols, rows, 1}),
                    1);
    Shape shapes[BANK_COUNT + 1];
    for (int i = 0; i <= BANK_COUNT; i++)
        shapes[i] =
            (Shape){.fill = theme_tint(
                        theme, color_mix(theme->yellow, theme->sky, (float)i / BANK_COUNT), 0.7F)};
    layout_blank(frame, &area, theme->card);
    patches_fill(frame, &all, shapes);
    patches_fill(
        frame, &banks.read,
        (Shape[]){{0},
                  {.fill = read->cost.pieces > read->cost.ideal ? theme->vermilion : theme->blue}});
    cells_label(frame, &area, label_bank, &banks);
    patches_close(&all);
    patches_close(&banks.read);
}

static double sectors_of(const Counts *counts) {
    return (double)traffic_sum(counts->work.global).pieces;
}

static Text conflict_of(const Counts *counts) {
    const Traffic *read = &counts->work.shared[SIM_LOAD];
    return read->pieces > read->ideal
               ? text_format(", %s-way", frame_ratio((double)read->pieces / (double)read->ideal).s)
               : (Text){0};
}

static double bytes_of(const Settings *settings) {
    return 2.0 * sizeof(float) * (double)dim3_volume(settings->size);
}

static Text caption(const Frame *frame, const Counts *counts) {
    const Traffic *load = &counts->work.global[SIM_LOAD];
    const Traffic *store = &counts->work.global[SIM_STORE];
    const Traffic *read = &counts->work.shared[SIM_LOAD];
    Word loads = frame_ratio((double)load->pieces / (double)load->requests);
    Word stores = frame_ratio((double)store->pieces / (double)store->requests);
    if (!read->requests)
        return text_format(
            "A warp reads a row of in, %s sectors, and writes a column of out, %s sectors.",
            loads.s, stores.s);
    Word ways = frame_ratio((double)read->pieces / (double)read->ideal);
    if (frame->settings->kernel == COARSENED)
        return text_format(
            "The same padded tile, but a thread asks for %s before it waits for any.",
            text_plural(DIVIDE_UP(load->values, counts->threads.total - counts->threads.idle),
                        "element")
                .s);
    if (frame->settings->kernel == TILED)
        return read->pieces > read->ideal
                   ? text_format("A write now takes %s sectors, but the tile's column is a %s-way "
                                 "bank conflict.",
                                 stores.s, ways.s)
                   : text_format("A write takes %s sectors, and at this width the tile's column "
                                 "has no bank conflict.",
                                 stores.s);
    return read->pieces > read->ideal ? text_format("Padding is no cure at this width: the column "
                                                    "is still a %s-way bank conflict.",
                                                    ways.s)
                                      : text_format("One spare word a row puts each cell of the "
                                                    "column in another bank: no conflict.");
}

static void draw(Frame *frame) {
    Overview overview = {.metric = "Sectors",
                         .measure = sectors_of,
                         .bytes = bytes_of,
                         .key_line = "] = ",
                         .hides_threads = true,
                         .remark = conflict_of};
    KernelCounts by_kernel;
    if (frame->settings->kernel != DIRECT) {
        Box box = frame->content;
        Box cards = cut_right(&box, COUNTED_SOURCE_WIDTH);
        bool has_cards = frame_shows(frame, CARD_SOURCE) || frame_shows(frame, CARD_COUNTS);
        Box buffers = cut_top(&cards, has_cards ? BUFFERS_HEIGHT : cards.h);
        cut_right(&box, 32);
        cut_top(&cards, GAP);
        overview.key_line = "__syncthreads";
        by_kernel = overview_draw(frame, &overview, buffers, cards);
        Stepping stepping;
        WarpAccess shown[LANES_MOST_ACCESSES];
        if (stepping_open_at(&stepping, frame, &frame->shown->settings, DOES_READ) &&
            lanes_choose(&stepping, shown))
            draw_banks(&stepping, shown, box);

    } else {
        by_kernel = overview_draw_in(frame, &overview, frame->content);
    }
    if (by_kernel.shown)
        frame->caption = caption(frame, by_kernel.shown);
}

static void set_title(Frame *frame) {
    static const char *const titles[] = {"Direct transpose", "Tiled transpose", "Padded transpose",
                                         "Coarsened transpose"};
    overview_set_title(
        frame, titles[frame->settings->kernel],
        text_format("width=%d height=%d", frame->settings->size.x, frame->settings->size.y).s);
}

const Scene transpose_scene = {
    .name = "transpose",
    .summary = "a column's bank conflict, and its cure by padding",
    .kernels = (const char *const[]){"direct", "tiled", "padded", "coarsened", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .kernel = TILED,
    .block = {32, 32, 1},
    .size = {64, 64, 1},
    .size_syntax = "WIDTHxHEIGHT",
    .fewest_sides = 2,
    .most_sides = 2,
    .longest_side = 16384,
    .has_square_blocks = true,
    .timed_sides = {512, 4096},
    .is_tiled = is_tiled,
    .has_own_block = has_own_block,
    .plan = plan,
    .draw = draw,
    .hints =
        {{"t", "kernel"}, {"+ -", "tile size"}, {"a", "next warp"}, {"s", "step"}, {"w", "warp"}},
    .set_title = set_title,
    .default_cell = default_cell,
    .arrange = arrange,
};
