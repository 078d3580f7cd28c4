#include "ui/views/provenance.h"

#include "ui/state/cursor.h"
#include "ui/views/patches.h"

Text provenance_draw(Frame *frame, const BufferLayout *layout) {
    const Plan *plan = &frame->run->plan;
    const CellArea *output = &layout->panels[plan_output(plan)].area;
    SceneState asked = *frame->shown;
    int64_t index = cells_index(output, cursor_cell(&asked));
    if (asked.pointing != POINT_PINNED || index < 0)
        return (Text){0};
    asked.settings = settings_at_time_zero(&asked.settings);
    asked.element =
        element_ref_of(output->array.name, output->array.shape, index, ELEMENT_LAST_VALUE);
    const Explained *explained = cursor_explained(&asked, frame->from.queries, NULL);
    if (!explained || !explained->is_written)
        return (Text){0};
    const Explanation *explanation = &explained->explanation;
    for (int buffer = 0; buffer < plan->buffer_count; buffer++) {
        Patches patches = patches_open(&layout->panels[buffer].area);
        for (const RelatedCell *it = explanation->related.items;
             it < explanation->related.items + explanation->related.count; it++)
            if (explained_buffer_of(explained, it->array) == buffer)
                patches_set(&patches, panel_cell_of(&layout->panels[buffer], it->index), 1);
        patches_outline(frame, &patches, 1, frame->theme->ink, 3);
        patches_close(&patches);
    }
    return text_format("Thread %s wrote this on line %d, from %s, read %s memory.",
                       finding_index(explanation->thread, plan_main_launch(plan)->block).s,
                       explanation->store->place.line, explanation_list(explanation, SLICE_FLOWS).s,
                       explanation->contents.arrays.count ? "through shared" : "from global");
}
