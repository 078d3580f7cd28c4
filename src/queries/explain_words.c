// Puts an explanation into words.
#include "queries/explain.h"

int explained_buffer_of(const Explained *explained, int array) {
    const SimInstance *instance = explained->instance;
    for (int i = 0; i < instance->run.plan.buffer_count; i++)
        if (instance->regions[i]->address == explained->explanation.arrays.items[array].address)
            return i;
    return -1;
}

// Says which shared arrays the inputs passed through, and how many zeros joined them there.
static Text route_of(const Explained *explained) {
    const BlockContents *contents = &explained->explanation.contents;
    Text names[MOST_SHARED_ARRAYS], text = {0};
    int count = 0, zeros = 0;
    for (int i = 0; i < contents->arrays.count; i++) {
        const SimRegion *region = &contents->arrays.list[i].region;
        bool is_used = contents->was_refilled[i];
        for (int j = 0; j < ptx_shape_count(&region->shape); j++) {
            const SharedCell *cell = &contents->cells[i][j];
            is_used |= cell->role == SLICE_FLOWS;
            zeros += cell->role == SLICE_FLOWS && cell->state == SHARED_ZERO_FILL;
        }
        if (is_used && i != explained->shared)
            names[count++] = element_array_name(region);
    }
    for (int i = 0; i < count; i++)
        text_list(&text, i, count, "and", names[i].s);
    text = count ? text_format(", through %s", text.s) : text;
    if (count && zeros)
        text_append(&text, " with %s filled in", text_plural((uint64_t)zeros, "zero").s);
    return text;
}

static Text caption_of_input(const Explained *explained, const char *subject) {
    Text fed = explanation_list(&explained->explanation, SLICE_FLOWS),
         chose = explanation_list(&explained->explanation, SLICE_CHOSE);
    if (!*fed.s && !*chose.s)
        return text_format("%s %s.", subject,
                           explained->is_read ? "is read, but reaches no output"
                                              : "is not used by this launch");
    return text_format("%s%s%s%s%s.", subject, *fed.s ? " flows into " : "", fed.s,
                       !*chose.s ? ""
                       : *fed.s  ? ". It also chooses an address or a branch for "
                                 : " only chooses an address or a branch, for ",
                       chose.s);
}

Text explained_caption(const Explained *explained) {
    const Explanation *explanation = &explained->explanation;
    Text subject =
        text_format("%s = %s", element_name(&explained->element).s, text_value(explained->value).s);
    if (!explained->is_written)
        return caption_of_input(explained, subject.s);
    Text text = text_format("%s is %s%s.", subject.s, explanation_sentence(explanation).s,
                            route_of(explained).s),
         choosers = explanation_list(explanation, SLICE_CHOSE);
    if (explanation->unset_count)
        text_append(&text, " It uses %s of shared memory that nothing had written.",
                    text_plural((uint64_t)explanation->unset_count, "cell").s);
    else if (*choosers.s)
        text_append(&text, " Addresses or branches depend on %s.", choosers.s);
    return text;
}

Text explained_writer(const Explained *explained) {
    const Launch *launch = &explained->instance->main_launch;
    Text text = text_format("%s by thread %s of block %s",
                            explained->writer_count > 1 ? "Written last" : "Written",
                            finding_index(explained->explanation.thread, launch->block).s,
                            finding_index(explained->explanation.block, launch->grid).s);
    if (explained->writer_count > 1)
        text_append(&text, ", one of %s",
                    text_plural((uint64_t)explained->writer_count, "block").s);
    return text;
}

EarlierWriter explained_earlier(const Explained *explained, const Settings *settings) {
    const Recording *recording = settings->scene->recording;
    return recording && !explained->is_written
               ? recording->earlier_writer(settings, explained->buffer)
               : (EarlierWriter){0};
}
