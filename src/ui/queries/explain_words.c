// Puts an explanation into words.
#include "base/bits.h"
#include "ui/queries/check.h"
#include "ui/queries/explain.h"

#include <stdlib.h>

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
    Text names[MOST_SHARED_ARRAYS];
    Text text = {0};
    int count = 0;
    int zeros = 0;
    for (int i = 0; i < contents->arrays.count; i++) {
        const SimRegion *region = &contents->arrays.list[i].region;
        bool is_used = false;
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
    Text fed = explanation_list(&explained->explanation, SLICE_FLOWS);
    Text chose = explanation_list(&explained->explanation, SLICE_CHOSE);
    if (!*fed.s && !*chose.s)
        return text_format("%s %s.", subject,
                           explained->block_count ? "is read, but reaches no output"
                                                  : "is not used by this launch");
    return text_format("%s%s%s%s%s.", subject, *fed.s ? " flows into " : "", fed.s,
                       !*chose.s ? ""
                       : *fed.s  ? ". It also chooses an address or a branch for "
                                 : " only chooses an address or a branch, for ",
                       chose.s);
}

// A cell that is updated in place is among its own inputs, which is said in other words.
static Text sentence_of(const Explained *explained) {
    Explanation others = explained->explanation;
    const RelatedCells *all = &explained->explanation.related;
    const RelatedCell *own = NULL;
    bool has_others = false;
    others.related = (RelatedCells){0};
    for (const RelatedCell *it = all->items; it < all->items + all->count; it++) {
        bool is_own = it->role == SLICE_FLOWS && it->index == explained->index &&
                      explained->buffer >= 0 &&
                      explained_buffer_of(explained, it->array) == explained->buffer;
        own = is_own ? it : own;
        has_others |= !is_own && it->role == SLICE_FLOWS;
        if (!is_own)
            *ARRAY_PUSH(&others.related) = *it;
    }
    Text rest = explanation_list(&others, SLICE_FLOWS);
    Text text = explanation_sentence(&explained->explanation);
    if (own && others.formula.is_atomic && others.formula.count > 1)
        text = text_format("its earlier %s plus %s%s%s", text_value(own->value).s,
                           text_plural((uint64_t)others.formula.count - 1, "atomic addition").s,
                           has_others ? ", made from " : "", rest.s);
    else if (own && !has_others)
        text = text_format("made from its own earlier value");
    free(others.related.items);
    return text;
}

Text explained_warning(const Settings *settings, Scheduler *queries) {
    const Check *check =
        check_is_wanted(settings) ? query_ask(queries, &check_query, settings, NULL) : NULL;
    for (int i = 0; check && i < check->inspection.findings.count; i++)
        if (finding_is_race(&check->inspection.findings.items[i]) &&
            finding_is_error(&check->inspection.findings.items[i]))
            return text_format(" Line %d has a race, so a GPU may give another value.",
                               check->inspection.findings.items[i].location.line);
    return (Text){0};
}

bool explained_is_unset(const Explained *explained) {
    if (explained->is_written || explained->buffer < 0)
        return false;
    const uint64_t *bits = explained->instance->regions[explained->buffer]->set.bits;
    uint64_t from = (uint64_t)explained->element.offset;
    uint64_t to = from + (uint64_t)explained->element.shape.bytes;
    return bits && bits_find(bits, from, to, true) == to;
}

Text explained_caption(const Explained *explained) {
    if (explained_is_unset(explained) && !explained->block_count)
        return text_format("No thread writes %s, and nothing has set it before. Check the kernel's "
                           "index and its guard.",
                           element_name(&explained->element).s);
    const Explanation *explanation = &explained->explanation;
    Text subject =
        text_format("%s = %s", element_name(&explained->element).s, text_value(explained->value).s);
    if (!explained->is_written)
        return caption_of_input(explained, subject.s);
    Text text =
        text_format("%s is %s%s.", subject.s, sentence_of(explained).s, route_of(explained).s);
    Text choosers = explanation_list(explanation, SLICE_CHOSE);
    if (explanation->stray_count)
        text_append(&text, " It uses %s out of bounds, which gave 0 here.",
                    text_plural((uint64_t)explanation->stray_count, "read").s);
    else if (explanation->unset_count)
        text_append(&text, " It uses %s of shared memory that nothing had written.",
                    text_plural((uint64_t)explanation->unset_count, "cell").s);
    else if (*choosers.s)
        text_append(&text, " Addresses or branches depend on %s.", choosers.s);
    return text;
}

Text explained_writer(const Explained *explained) {
    const Launch *launch = &explained->instance->main_launch;
    if (!explained->is_written)
        return text_format("As the launch found it; read by %s",
                           text_plural((uint64_t)explained->block_count, "block").s);
    Text text = text_format("%s by thread %s of block %s",
                            explained->block_count > 1 ? "Written last" : "Written",
                            finding_index(explained->explanation.thread, launch->block).s,
                            finding_index(explained->explanation.block, launch->grid).s);
    if (explained->block_count > 1)
        text_append(&text, ", one of %s", text_plural((uint64_t)explained->block_count, "block").s);
    return text;
}

EarlierWriter explained_earlier(const Explained *explained) {
    if (explained->is_written || explained->buffer < 0)
        return (EarlierWriter){0};
    return explained->instance->run.plan.buffers[explained->buffer].known.earlier;
}
