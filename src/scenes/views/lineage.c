#include "scenes/views/lineage.h"

#include "scenes/cursor.h"
#include "scenes/views/patches.h"

Text lineage_draw(Frame *frame, const Board *board) {
    Settings still = settings_still(&frame->view->settings);
    const Lineage *lineage = frame->view->pointing == POINT_PINNED
                                 ? study_ask_about(frame->from.study, &lineage_study, &still,
                                                   cursor_thread(frame->view), NULL)
                                 : NULL;
    if (!lineage || !lineage->is_written)
        return (Text){0};
    const Plan *plan = &frame->run->plan;
    uint64_t counts[PLAN_MOST_BUFFERS] = {0};
    for (int buffer = 0; buffer < plan->buffer_count; buffer++) {
        Patches patches = patches_open(&board->sheets[buffer].view);
        for (const Source *source = lineage->sources.items;
             source < lineage->sources.items + lineage->sources.count; source++)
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
    return text_format(
        "Thread %s wrote this on line %d, from %s, %s.",
        finding_index(lineage->thread, plan_subject(plan)->block).s, lineage->line, read.s,
        lineage->shared_reads ? "read through shared memory" : "read from global memory");
}
