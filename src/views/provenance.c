#include "views/provenance.h"

#include "state/cursor.h"
#include "views/patches.h"

Text provenance_draw(Frame *frame, const BufferLayout *layout) {
    Settings at_zero = settings_at_time_zero(&frame->view->settings);
    const Provenance *provenance = frame->view->pointing == POINT_PINNED
                                       ? query_ask_about(frame->from.queries, &provenance_query,
                                                         &at_zero, cursor_thread(frame->view), NULL)
                                       : NULL;
    if (!provenance || !provenance->is_written)
        return (Text){0};
    const Plan *plan = &frame->run->plan;
    uint64_t counts[PLAN_MOST_BUFFERS] = {0};
    for (int buffer = 0; buffer < plan->buffer_count; buffer++) {
        Patches patches = patches_open(&layout->panels[buffer].view);
        for (const Source *source = provenance->sources.items;
             source < provenance->sources.items + provenance->sources.count; source++)
            if (source->buffer == buffer) {
                patches_set(&patches, dim3_at(source->index, plan->buffers[buffer].size), 1);
                counts[buffer]++;
            }
        patches_outline(frame, &patches, 1, frame->theme->ink, 3);
        patches_close(&patches);
    }
    Text read = {0};
    for (int i = 0; i < plan->buffer_count - 1; i++)
        text_list(&read, i, plan->buffer_count - 1, "and",
                  text_format("%s of %s",
                              i ? text_count(counts[i]).s : text_plural(counts[i], "value").s,
                              plan->buffers[i].name)
                      .s);
    return text_format("Thread %s wrote this on line %d, from %s, %s.",
                       finding_index(provenance->thread, plan_main_launch(plan)->block).s,
                       provenance->line, read.s,
                       provenance->shared_reads ? "read through shared memory"
                                                : "read from global memory");
}
