// Outlines the inputs that the selected output was computed from. Those are the *related* cells of
// its *explanation*, which comes from following values in the simulator.
//
// This is a light form of the element view, for a scene's result view to draw over its own panels.
// It asks for the same explanation, but only outlines the inputs.
#include "ui/views/provenance.h"

#include "ui/state/cursor.h"
#include "ui/views/patches.h"

// Asks for the explanation of the output that the user has clicked on. Returns NULL if there is no
// such output, or until the answer is ready.
static const Explained *explain_selected(const Frame *frame, const CellArea *output) {
    int64_t index = cells_index(output, cursor_cell(frame->shown));
    if (frame->shown->pointing != POINT_PINNED || index < 0)
        return NULL;

    // Which inputs are used does not depend on their values. So the answer for time 0 also serves a
    // scene whose inputs change with time.
    SceneState asked = *frame->shown;
    asked.settings = settings_at_time_zero(&asked.settings);
    asked.element =
        element_ref_of(output->array.name, output->array.shape, index, ELEMENT_LAST_VALUE);
    return cursor_explained(&asked, frame->from.queries, NULL);
}

// Outlines the cells of one buffer that the explained element was made from.
static void outline_inputs(Frame *frame, const Explained *explained, const BufferPanel *panel,
                           int buffer) {
    const RelatedCells *inputs = &explained->explanation.related;
    enum { MARK_USED = 1 };
    Patches patches = patches_open(&panel->area);
    for (int i = 0; i < inputs->count; i++)
        if (explained_buffer_of(explained, inputs->items[i].array) == buffer)
            patches_set(&patches, panel_cell_of(panel, inputs->items[i].index), MARK_USED);
    patches_outline(frame, &patches, MARK_USED, frame->theme->ink, 3);
    patches_close(&patches);
}

// Outlines the inputs, and returns a caption on which thread wrote the output. The caption is
// empty, and nothing is drawn, until a written output is selected and explained.
Text provenance_draw(Frame *frame, const BufferLayout *layout) {
    const Plan *plan = &frame->run->plan;
    const Explained *explained = explain_selected(frame, &layout->panels[plan_output(plan)].area);
    if (!explained || !explained->is_written)
        return (Text){0};

    for (int buffer = 0; buffer < plan->buffer_count; buffer++)
        outline_inputs(frame, explained, &layout->panels[buffer], buffer);

    const Explanation *explanation = &explained->explanation;
    return text_format("Thread %s wrote this on line %d, from %s, read %s memory.",
                       finding_index(explanation->thread, plan_main_launch(plan)->block).s,
                       explanation->store->place.line, explanation_list(explanation, SLICE_FLOWS).s,
                       explanation->contents.arrays.count ? "through shared" : "from global");
}
