// Draws a student's outputs beside those that an assignment expects, and marks the wrong cells.
#include "ui/scenes/program/program.h"

#include "ui/views/layout.h"

enum { RIGHT = 1, WRONG, LEVELS };

typedef struct {
    const Frame *frame;
    const ShownBuffer *buffer;
} Output;

// The index of a cell in the output's copy, or -1.
static int64_t index_of(const ShownBuffer *buffer, Dim3 cell) {
    return cell.x >= buffer->size.x || cell.y >= buffer->size.y
               ? -1
               : output_index(buffer->output, (uint64_t)dim3_linear(cell, buffer->size) *
                                                  (uint64_t)buffer->element.bytes);
}

bool program_has_expected(const Capture *capture) {
    for (int i = 0; i < capture->buffer_count; i++)
        if (capture->buffers[i].output.wanted)
            return true;
    return false;
}

void program_add_expected(const Frame *frame, BufferLayout *layout) {
    const Capture *capture = program_capture_of(frame->settings);
    for (int i = 0; i < capture->buffer_count && layout->extra_count < LAYOUT_MOST_EXTRAS; i++) {
        OutputPair pair = capture->buffers[i].output;
        if (!pair.wanted)
            continue;
        NumberRange range = capture->buffers[i].range;
        double value;
        for (int64_t index = 0; index < output_count(pair); index++)
            if (output_expected(pair, index, &value))
                number_range_add(&range, value);
        BufferPanel *own = &layout->panels[i];
        own->digits = number_range_digits(range);
        layout->extras[layout->extra_count] =
            (BufferPanel){.area = {.buffer = -1, .array = own->area.array},
                          .color = frame->theme->muted,
                          .stage = STAGE_OUTPUT,
                          .digits = own->digits};
        layout->extras[layout->extra_count++].area.array.name = "expected";
    }
}

static void label_own(const void *context, Dim3 cell, CellLabel *label) {
    const Output *output = context;
    int64_t index = index_of(output->buffer, cell);
    if (index >= 0 && output_is_wrong(output->buffer->output, index))
        label->color = output->frame->theme->card;
}

static void label_expected(const void *context, Dim3 cell, CellLabel *label) {
    const Output *output = context;
    int64_t index = index_of(output->buffer, cell);
    double value;
    if (index >= 0 && output_expected(output->buffer->output, index, &value))
        *label = label_number(value, 0);
}

static void mark(Frame *frame, const BufferPanel *panel, const ShownBuffer *buffer, Color wrong) {
    Patches patches = patches_open(&panel->area);
    int64_t cells = dim3_volume(buffer->size);
    for (int64_t i = 0; i < cells; i++) {
        Dim3 cell = dim3_at(i, buffer->size);
        int64_t index = index_of(buffer, cell);
        if (index >= 0)
            patches_set(&patches, cell, output_is_wrong(buffer->output, index) ? WRONG : RIGHT);
    }
    const Theme *theme = frame->theme;
    patches_fill(frame, &patches,
                 (Shape[LEVELS]){[RIGHT] = {.fill = theme_tint(theme, theme->green, 0.2F)},
                                 {.fill = wrong}});
    patches_outline(frame, &patches, WRONG, theme->ink, 3);
    patches_close(&patches);
}

void program_draw_buffers(Frame *frame, const BufferLayout *layout) {
    const Capture *capture = program_capture_of(frame->settings);
    const Theme *theme = frame->theme;
    const BufferPanel *expected = layout->extras;
    for (int i = 0; i < capture->buffer_count; i++) {
        const BufferPanel *own = &layout->panels[i];
        Output output = {.frame = frame, .buffer = &capture->buffers[i]};
        bool is_compared =
            output.buffer->output.wanted && expected < layout->extras + layout->extra_count;
        panel_paint(frame, own);
        if (is_compared) {
            mark(frame, own, output.buffer, theme->vermilion);
            layout_blank(frame, &expected->area, theme->card);
            mark(frame, expected, output.buffer, theme_tint(theme, theme->vermilion, 0.25F));
            panel_name(frame, expected, "");
            panel_label(frame, expected++, label_expected, &output);
        }
        panel_name(frame, own, "");
        panel_label(frame, own, is_compared ? label_own : NULL, &output);
    }
}

Text program_expected_caption(const Capture *capture) {
    Text wrong = expected_account(&capture->expected, &capture->copies);
    if (!capture->expected.copies.list.count || (!*wrong.s && !program_has_expected(capture)))
        return (Text){0};
    if (!*wrong.s)
        return text_format("Every output is right in this case.");
    if (program_has_expected(capture))
        text_append(&wrong, " Click a wrong cell to explain it.");
    else if (capture_output_launch(capture))
        text_append(&wrong, " Launch %d writes it.", capture_output_launch(capture));
    return wrong;
}
