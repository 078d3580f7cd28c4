#include "ui/views/lanes.h"

#include "ui/views/views.h"

enum { LANE_HEIGHT = 44, NAMES_HEIGHT = 34, WIDEST_SECTOR = 420 };

static bool is_shared(const WarpAccess *shown) {
    return shown->touch->region->space == PTX_SPACE_SHARED;
}

// Constant memory has neither sectors nor banks.
static bool is_request(const TracedAccess *touch) {
    return !touch->is_bad && touch->region->space != PTX_SPACE_CONST;
}

int lanes_choose(const Stepping *stepping, WarpAccess *shown) {
    const Trace *trace = &stepping->trace;
    int warp = -1;
    int count = 0;
    for (const TracedAccess *touch = trace->accesses.items;
         touch < trace->accesses.items + trace->accesses.count; touch++)
        if (is_request(touch) &&
            (warp < 0 || touch->thread / WARP_SIZE == stepping->selected.thread / WARP_SIZE))
            warp = touch->thread / WARP_SIZE;
    for (const TracedAccess *touch = trace->accesses.items;
         touch < trace->accesses.items + trace->accesses.count && count < LANES_MOST_ACCESSES;
         touch++) {
        if (!is_request(touch) || touch->thread / WARP_SIZE != warp ||
            (count && shown[count - 1].touch->tick == touch->tick))
            continue;
        WarpAccess *it = &shown[count++];
        *it = (WarpAccess){.touch = touch,
                           .request = trace_request(trace, touch),
                           .by_element = touch->op->access == SIM_ATOMIC};
        it->cost = is_shared(it) ? request_wavefronts(&it->request, it->passes)
                                 : request_sectors(&it->request);
    }
    return count;
}

static SimLanes lanes_at(const WarpRequest *request, uint64_t address) {
    SimLanes lanes = 0;
    FOR_LANES (lane, request->lanes)
        lanes |= (SimLanes)(request->addresses[lane] == address) << lane;
    return lanes;
}

static Color color_of(const Theme *theme, int pass) {
    const Color colors[] = {theme->blue, theme->vermilion, theme->green, theme->purple};
    return colors[pass % COUNT_OF(colors)];
}

static Box column(Box row, int index) {
    return box_inset(
        (Box){row.x + row.w * (float)index / WARP_SIZE, row.y, row.w / WARP_SIZE, row.h}, 2, 0);
}

static void draw_lanes(DrawList *draw, Box row, const WarpAccess *shown) {
    const Theme *theme = draw->theme;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        bool is_active = shown->request.lanes >> lane & 1;
        int pass =
            shown->by_element
                ? sim_lane_count(lanes_at(&shown->request, shown->request.addresses[lane])) > 1
                : shown->passes[lane];
        Shape shape =
            is_active
                ? (Shape){.fill = theme_tint(theme, color_of(theme, pass), 0.32F), .radius = 5}
                : (Shape){.fill = 0, .stroke = theme->edge, .line = 1.5F, .radius = 5};
        draw_shape(draw, column(row, lane), shape);
        draw_text(draw, column(row, lane),
                  (TextStyle){.face = FACE_MONO,
                              .size = 23,
                              .color = is_active ? 0 : theme->hatch,
                              .align = ALIGN_CENTER},
                  text_format("%d", lane).s);
    }
}

static void draw_lane_line(DrawList *draw, Box lanes, int lane, Point to, Color color) {
    draw_line(draw, (Point){box_center(column(lanes, lane)).x, box_bottom(lanes) + 2},
              (Point){to.x, to.y - 4}, 2, color);
    draw_shape(draw, (Box){to.x - 4, to.y - 8, 8, 8}, (Shape){.fill = color, .radius = 4});
}

// Lists the distinct values of address / `size` in a request, in ascending order. Returns how many
// there are.
static int list_pieces(const WarpRequest *request, uint32_t size, uint64_t *pieces) {
    int count = 0;
    for (;; count++) {
        uint64_t next = UINT64_MAX;
        FOR_LANES (lane, request->lanes)
            if (count == 0 || request->addresses[lane] / size > pieces[count - 1])
                next = MIN(next, request->addresses[lane] / size);
        if (next == UINT64_MAX)
            return count;
        pieces[count] = next;
    }
}

static void draw_sectors(DrawList *draw, Box lanes, Box room, const WarpAccess *shown) {
    const Theme *theme = draw->theme;
    const WarpRequest *request = &shown->request;
    uint64_t sectors[WARP_SIZE];
    uint64_t first = shown->touch->region->address / SECTOR_BYTES;
    int count = list_pieces(request, SECTOR_BYTES, sectors);
    int jumps = 0;
    for (int i = 1; i < count; i++)
        jumps += sectors[i] != sectors[i - 1] + 1;
    float gap = count > 16 ? 8.0F : count > 4 ? 22.0F : 70.0F;
    float width = MIN((room.w - gap * (float)jumps) / (float)MAX(count, 1), WIDEST_SECTOR);
    Box labels = cut_bottom(&room, NAMES_HEIGHT);
    Box row = cut_bottom(&room, 50);
    cut_left(&row, (row.w - width * (float)count - gap * (float)jumps) / 2);
    TextStyle type = {.face = FACE_TEXT, .size = 22, .color = theme->muted, .align = ALIGN_CENTER};
    float free_from = labels.x - 20;
    for (int i = 0; i < count; i++) {
        cut_left(&row, i && sectors[i] != sectors[i - 1] + 1 ? gap : 0);
        Box box = cut_left(&row, width);
        draw_shape(draw, box, widget_hatch(theme));
        FOR_LANES (lane, request->lanes) {
            if (request->addresses[lane] / SECTOR_BYTES != sectors[i])
                continue;
            Box used = {box.x +
                            width * (float)(request->addresses[lane] % SECTOR_BYTES) / SECTOR_BYTES,
                        box.y, width * (float)request->width / SECTOR_BYTES, box.h};
            draw_shape(draw, used,
                       (Shape){.fill = theme_tint(theme, theme->blue, 0.6F),
                               .stroke = theme->card,
                               .line = used.w > 12 ? 1 : 0});
            draw_lane_line(draw, lanes, lane, (Point){box_center(used).x, box.y}, theme->blue);
        }
        draw_shape(draw, box_inset(box, -1, -1), (Shape){.stroke = theme->ink, .line = 2.5F});
        Text name =
            text_format("%s%s", width > 170 ? "sector " : "", text_count(sectors[i] - first).s);
        float need = draw_width(draw, type, name.s) + 12;
        float x = box_center(box).x - need / 2;
        if (x >= free_from && x + need <= box_right(labels) + 20) {
            draw_text(draw, (Box){x, labels.y + 4, need, labels.h}, type, name.s);
            free_from = x + need;
        }
    }
}

// Draws the banks with a row for each wavefront (pass), showing the array's words that it serves.
static void draw_banks(DrawList *draw, Box lanes, Box room, const WarpAccess *shown) {
    const Theme *theme = draw->theme;
    const WarpRequest *request = &shown->request;
    Box labels = cut_bottom(&room, NAMES_HEIGHT);
    float height = MIN(0.62F * room.h / (float)shown->cost.pieces, 46);
    Box grid = cut_bottom(&room, height * (float)shown->cost.pieces);
    uint32_t drawn[WARP_SIZE] = {0}; // for each pass, a mask of the banks that have been drawn
    for (int bank = 0; bank < BANK_COUNT; bank++) {
        draw_shape(draw, column(grid, bank),
                   (Shape){.fill = 0, .stroke = theme->edge, .line = 1.5F, .radius = 5});
        if (bank % 4 == 0)
            draw_text(
                draw,
                (Box){column(labels, bank).x, labels.y + 4, 4 * labels.w / WARP_SIZE - 6, labels.h},
                (TextStyle){.face = FACE_TEXT, .size = 22, .color = theme->muted},
                text_format("bank %d", bank).s);
    }
    FOR_LANES (lane, request->lanes) {
        int pass = shown->passes[lane];
        int first = (int)(request->addresses[lane] / BANK_BYTES);
        draw_lane_line(draw, lanes, lane,
                       (Point){box_center(column(grid, first % BANK_COUNT)).x, grid.y},
                       color_of(theme, pass));
        for (int word = first; word < first + (int)DIVIDE_UP(request->width, BANK_BYTES); word++) {
            if (drawn[pass] >> word % BANK_COUNT & 1)
                continue;
            drawn[pass] |= 1U << word % BANK_COUNT;
            Box cell = column((Box){grid.x, grid.y + height * (float)pass, grid.w,
                                    height > 8 ? height - 1 : height},
                              word % BANK_COUNT);
            draw_shape(draw, cell,
                       (Shape){.fill = theme_tint(theme, color_of(theme, pass), 0.48F),
                               .radius = MIN(height / 4, 5)});
            Text name = text_format("%d", word - (int)shown->touch->region->offset / BANK_BYTES);
            if (height >= 24 && draw_width(draw, (TextStyle){.face = FACE_MONO, .size = SIZE_SMALL},
                                           name.s) <= cell.w)
                draw_text(draw, cell,
                          (TextStyle){.face = FACE_MONO, .size = 22, .align = ALIGN_CENTER},
                          name.s);
        }
    }
}

// Draws the accessed elements. An element that several lanes access has a different colour from one
// that a single lane accesses.
static void draw_elements(DrawList *draw, Box lanes, Box room, const WarpAccess *shown) {
    const Theme *theme = draw->theme;
    const WarpRequest *request = &shown->request;
    uint64_t elements[WARP_SIZE];
    uint64_t first =
        is_shared(shown) ? shown->touch->region->offset : shown->touch->region->address;
    int count = list_pieces(request, request->width, elements);
    float width = MIN(room.w / (float)MAX(count, 1), 130);
    Box labels = cut_bottom(&room, NAMES_HEIGHT);
    Box row = cut_bottom(&room, 46);
    cut_left(&row, (row.w - width * (float)count) / 2);
    for (int i = 0; i < count; i++) {
        Box box = box_inset(cut_left(&row, width), 3, 0);
        SimLanes here = lanes_at(request, elements[i] * request->width);
        Color color = color_of(theme, sim_lane_count(here) > 1);
        FOR_LANES (lane, here)
            draw_lane_line(draw, lanes, lane, (Point){box_center(box).x, box.y}, color);
        draw_shape(draw, box, (Shape){.fill = theme_tint(theme, color, 0.4F), .radius = 5});
        uint64_t index = elements[i] - first / request->width;
        Text name = shown->name ? shown->name(shown->context, index)
                                : text_format("%s", text_value((double)index).s);
        if (draw_width(draw, (TextStyle){.face = FACE_MONO, .size = SIZE_SMALL}, name.s) <= box.w)
            draw_text(draw, box,
                      (TextStyle){.face = FACE_MONO, .size = SIZE_BODY, .align = ALIGN_CENTER},
                      name.s);
        draw_text(draw, (Box){box.x - 3, labels.y + 4, width, labels.h},
                  (TextStyle){
                      .face = FACE_MONO_STRONG, .size = 22, .color = color, .align = ALIGN_CENTER},
                  sim_lane_count(here) > 1 ? text_format("×%d", sim_lane_count(here)).s : "");
    }
}

static int count_elements(const WarpAccess *shown) {
    uint64_t elements[WARP_SIZE];
    return list_pieces(&shown->request, shown->request.width, elements);
}

static Text figures_of(const WarpAccess *shown) {
    if (shown->by_element)
        return text_format("%s, %s",
                           text_plural((uint64_t)sim_lane_count(shown->request.lanes), "lane").s,
                           text_plural((uint64_t)count_elements(shown), "element").s);
    RequestCost cost = shown->cost;
    if (!is_shared(shown))
        return text_format("%s, ideal %d   %d of %d bytes used",
                           text_plural((uint64_t)cost.pieces, "sector").s, cost.ideal, cost.bytes,
                           cost.pieces * SECTOR_BYTES);
    Text passes =
        text_format("%d pass%s, ideal %d", cost.pieces, cost.pieces == 1 ? "" : "es", cost.ideal);
    return cost.pieces == cost.ideal
               ? text_format("no conflict: %s", passes.s)
               : text_format("%s-way conflict: %s", frame_ratio((double)cost.pieces / cost.ideal).s,
                             passes.s);
}

static const char *noun_of(const WarpAccess *shown) {
    return (const char *[]){"", "read", "write", "update"}[shown->touch->op->access];
}

void lanes_draw(Frame *frame, Box box, const WarpAccess *shown) {
    DrawList *draw = &frame->draw;
    Text heading = text_format("%s memory: the %s of %s", is_shared(shown) ? "Shared" : "Global",
                               noun_of(shown), element_array_name(shown->touch->region).s);
    Box inside = widget_card(draw, box, heading.s);
    Box figures = {inside.x, box.y + 12, inside.w, 36};
    cut_left(&figures,
             draw_width(draw, (TextStyle){.face = FACE_STRONG, .size = 23}, heading.s) + 20);
    draw_text(draw, figures,
              (TextStyle){.face = FACE_MONO_STRONG, .size = SIZE_LARGE, .align = ALIGN_RIGHT},
              frame_is_asking(frame) ? "" : figures_of(shown).s);
    cut_top(&inside, 10);
    Box lanes = cut_top(&inside, LANE_HEIGHT);
    draw_lanes(draw, lanes, shown);
    (shown->by_element  ? draw_elements
     : is_shared(shown) ? draw_banks
                        : draw_sectors)(draw, lanes, inside, shown);
}

Text lanes_sentence(const WarpAccess *shown) {
    RequestCost cost = shown->cost;
    Text text =
        text_format("The %s of %s ", noun_of(shown), element_array_name(shown->touch->region).s);
    int meeting = sim_lane_count(shown->request.lanes) - count_elements(shown);
    if (shown->by_element)
        text_append(&text, "has %s that must wait for another at the same element.",
                    text_plural((uint64_t)meeting, "lane").s);
    else if (cost.pieces == cost.ideal)
        text_append(&text, is_shared(shown) ? "has no bank conflict." : "is coalesced.");
    else if (is_shared(shown))
        text_append(&text, "takes %d passes, as lanes queue at a bank.", cost.pieces);
    else
        text_append(&text, "moves %d sectors where %d would do.", cost.pieces, cost.ideal);
    return text;
}
