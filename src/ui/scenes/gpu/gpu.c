// The scene about the GPU itself: its resources, a kernel's occupancy, and how it schedules a grid.
#include "base/values.h"
#include "ui/scenes/gpu/machine.h"
#include "ui/scenes/scenes.h"
#include "ui/views/layout.h"

enum { PROFILE };
enum { WORDS_WIDTH = 700, LEAST_TOP = 420, MOST_POINTS = 34 };

// Returns the settings of the other scene's kernel that is shown. This scene's kernels are named
// SCENE-KERNEL, or just SCENE for that scene's default kernel.
static Settings underlying(const Settings *settings) {
    static const Scene *const scenes[] = {&matmul_scene, &color_scene,     &vector_scene,
                                          &matvec_scene, &stride_scene,    &transpose_scene,
                                          &reduce_scene, &histogram_scene, &index_scene};
    const char *name = gpu_scene.kernels[settings->kernel];
    size_t length = strcspn(name, "-");
    const Scene *const *scene = scenes;
    while (strlen((*scene)->name) != length || strncmp((*scene)->name, name, length) != 0)
        scene++;
    Settings other = settings_default(*scene);
    if (name[length])
        values_choice(name + length + 1, other.scene->kernels, &other.kernel, &(Error){0});
    other.block = settings->block;
    return other;
}

static void plan(const Settings *settings, Plan *plan) {
    schedule_plan(plan, settings->size.x, (int)dim3_volume(settings_block(settings)), 0);
}

static bool is_this_card(const Frame *frame) {
    return frame->from.devices->gpu && !frame->settings->params[PROFILE];
}

static GpuInfo gpu_model_of(const Devices *devices, const Settings *settings) {
    int profile = settings->params[PROFILE];
    return devices->gpu && !profile ? *gpu_info_of(devices->gpu)
                                    : occupancy_profile(MAX(profile - 1, 0));
}

// Calculates a kernel's resource usage and occupancy. Returns false if no machine code is embedded
// for the card.
static bool occupancy_at(const GpuInfo *card, const Settings *settings, KernelUsage *usage,
                         OccupancyPoint *point) {
    Plan planned = settings_plan(settings);
    const Launch *launch = plan_main_launch(&planned);
    if (!kernel_usage(launch->kernel, card, usage))
        return false;
    point->threads = (int)dim3_volume(launch->block);
    point->occupancy = occupancy_of(card, *usage, point->threads, launch->shared_bytes);
    usage->shared_bytes += (int)launch->shared_bytes;
    return true;
}

// Returns the occupancy for the kernel and card that the settings name, with 0 blocks if it is
// unknown.
static Occupancy quoted_occupancy(const Devices *devices, const Settings *settings) {
    GpuInfo card = gpu_model_of(devices, settings);
    Settings other = underlying(settings);
    OccupancyPoint point = {0};
    occupancy_at(&card, &other, &(KernelUsage){0}, &point);
    return point.occupancy;
}

// Lists the occupancy at the current block size, and at every tile width or whole number of warps
// that the kernel accepts. Returns the number of points.
static int list_points(const GpuInfo *card, Settings settings, OccupancyPoint shown,
                       OccupancyPoint *points) {
    bool is_tiled = settings_are_tiled(&settings);
    int count = 0;
    int last = 0;
    for (int i = 1; i <= WARP_SIZE; i++) {
        settings.block = is_tiled ? (Dim3){i, i, 1} : (Dim3){i * WARP_SIZE, 1, 1};
        int threads = (int)dim3_volume(settings.block);
        if (shown.threads > last && shown.threads <= threads)
            points[count++] = shown;
        last = threads;
        if (threads != shown.threads && !settings_have_own_block(&settings) &&
            settings_check(&settings, &(Error){0}))
            count += occupancy_at(card, &settings, &(KernelUsage){0}, &points[count]);
    }
    return count;
}

static void draw_words(Frame *frame, Box box, const GpuInfo *card, const Occupancy *occupancy) {
    Text heading = text_format("%s%s, compute capability %d.%d",
                               is_this_card(frame) ? "This " : "A profile: ", card->name,
                               card->major, card->minor);
    Text words = text_format(
        "It has %s and %s of memory. Each SM holds up to %s threads in %d blocks, and shares out "
        "%s registers and %s of shared memory. "
        "So %s threads can be under way at once.",
        text_plural((uint64_t)card->multiprocessors, "SM").s, text_bytes(card->global_bytes).s,
        text_count((uint64_t)card->threads_per_sm).s, occupancy->allowed[LIMIT_BLOCKS],
        text_count((uint64_t)card->registers_per_sm).s, text_bytes((uint64_t)card->shared_per_sm).s,
        text_count((uint64_t)card->multiprocessors * (uint64_t)card->threads_per_sm).s);
    Box inside = widget_card(&frame->draw, box, heading.s);
    TextStyle type = {.face = FACE_TEXT, .size = SIZE_LARGE};
    while (type.size > SIZE_SMALL &&
           1.25F * type.size * (float)widget_line_count(&frame->draw, inside.w, type, words.s) >
               inside.h)
        type.size--;
    widget_paragraph(&frame->draw, inside, type, words.s);
}

static void draw_schedule(Frame *frame, Box box, const GpuInfo *card, int slots) {
    if (!is_this_card(frame) || !frame_measures(frame)) {
        Schedule model = schedule_model(frame->settings->size.x, card->multiprocessors, slots);
        machine_draw_schedule(frame, box, &model, false);
        schedule_free(&model);
        return;
    }
    const Error *failure = NULL;
    Settings at_zero = settings_at_time_zero(frame->settings);
    const Schedule *measured =
        query_ask_key(frame->from.queries, &schedule_query,
                      &(QueryKey){.settings = at_zero, .numbers = {(uint64_t)slots}}, &failure);
    if (measured)
        machine_draw_schedule(frame, box, measured, true);
    else
        widget_paragraph(
            &frame->draw,
            widget_card(&frame->draw, box, failure ? "Not measured" : "Measuring on the GPU…"),
            (TextStyle){0}, failure ? failure->message : "");
}

static Text caption(const Frame *frame, const GpuInfo *card, const Occupancy *occupancy) {
    int wave = card->multiprocessors * occupancy->blocks;
    int blocks = frame->settings->size.x;
    Text text = text_format("An SM holds %s: %s occupancy",
                            text_plural((uint64_t)occupancy->blocks, "block").s,
                            occupancy_percent(occupancy).s);
    if (occupancy->warps < occupancy->most_warps)
        text_append(&text, ", limited by its %s", machine_limit_names[occupancy->limit]);
    text_append(&text, ". The grid is %s", text_plural((uint64_t)(blocks / wave), "full wave").s);
    if (blocks % wave)
        text_append(&text, " and a tail of %s", text_plural((uint64_t)(blocks % wave), "block").s);
    return text_format("%s.", text.s);
}

static void draw(Frame *frame) {
    GpuInfo card = gpu_model_of(frame->from.devices, frame->settings);
    Settings settings = underlying(frame->settings);
    KernelUsage usage;
    OccupancyPoint shown;
    OccupancyPoint points[MOST_POINTS];
    if (!occupancy_at(&card, &settings, &usage, &shown) || !shown.occupancy.blocks) {
        frame->caption = text_format("The toolkit that built warpglass has no figures for this "
                                     "kernel on the %s. R shows another card.",
                                     card.name);
        return;
    }
    Box box = frame->content;
    draw_schedule(frame, cut_bottom(&box, box.h - MAX(0.58F * box.h, LEAST_TOP)), &card,
                  shown.occupancy.blocks);
    cut_bottom(&box, GAP);
    Box left = cut_left(&box, WORDS_WIDTH);
    cut_left(&box, GAP);
    Text heading = text_format("Blocks that fit, at %d registers and %s shared", usage.registers,
                               text_bytes((uint64_t)usage.shared_bytes).s);
    machine_draw_limits(frame, cut_bottom(&left, CARD_EXTRA + LIMIT_COUNT * ROW), heading.s,
                        &shown.occupancy);
    cut_bottom(&left, GAP);
    draw_words(frame, left, &card, &shown.occupancy);
    machine_draw_occupancy(frame, box, points, list_points(&card, settings, shown, points),
                           shown.threads);
    frame->caption = caption(frame, &card, &shown.occupancy);
}

static void set_title(Frame *frame) {
    const Settings *settings = frame->settings;
    frame->title = text_format("The GPU");
    frame->subtitle =
        text_format("%s   %s of %s", gpu_scene.kernels[settings->kernel],
                    text_plural((uint64_t)settings->size.x, "block").s,
                    text_plural((uint64_t)dim3_volume(settings_block(settings)), "thread").s);
}

const Scene gpu_scene = {
    .name = "gpu",
    .summary = "the machine: occupancy, waves and the tail",
    .kernels = (const char *const[]){"matmul-tiled",
                                     "matmul-naive",
                                     "matmul-swapped",
                                     "matmul-coarsened",
                                     "matmul-registers",
                                     "matmul-vectorized",
                                     "matmul-pipelined",
                                     "matmul-async",
                                     "matmul-tensor",
                                     "matmul-mma",
                                     "color",
                                     "color-wide",
                                     "vector-plain",
                                     "vector-grid-stride",
                                     "vector-wide",
                                     "matvec-row-per-thread",
                                     "matvec-row-per-warp",
                                     "stride-global",
                                     "stride-shared",
                                     "transpose-direct",
                                     "transpose-tiled",
                                     "transpose-padded",
                                     "transpose-coarsened",
                                     "reduce-interleaved",
                                     "reduce-sequential",
                                     "reduce-shuffle",
                                     "reduce-texture",
                                     "reduce-wide",
                                     "histogram-racy",
                                     "histogram-atomic",
                                     "histogram-private",
                                     "index",
                                     NULL},
    .colors = (const char *const[]){"tint", NULL},
    .block = {16, 16, 1},
    .size = {2500, 1, 1},
    .size_syntax = "BLOCKS",
    .fewest_sides = 1,
    .most_sides = 1,
    .longest_side = 20000,
    .params = {{.name = "profile", .most = 5, .names = occupancy_profile_names}},
    .underlying = underlying,
    .plan = plan,
    .occupancy = quoted_occupancy,
    .draw = draw,
    .hints = {{"+ -", "block size"}, {"k", "kernel"}, {"r R", "card"}, {"[ ]", "grid size"}},
    .set_title = set_title,
    .arrange = layout_pack,
};
