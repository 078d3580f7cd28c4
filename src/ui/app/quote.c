#include "ui/app/quote.h"

#include "analysis/counts/named_counts.h"
#include "base/values.h"
#include "ui/options/apply.h"
#include "ui/queries/check.h"
#include "ui/views/times.h"

#include <math.h>
#include <strings.h>

typedef enum { FROM_COUNTS, FROM_OUTCOME, FROM_OCCUPANCY, FROM_TIMING, FROM_MODEL } Knowledge;
enum { MODEL_TIME, MODEL_L1_BYTES, MODEL_L2_BYTES, MODEL_DRAM_BYTES };

// A number that can be quoted. Those that are counts have no row in the table.
typedef struct {
    const char *name;
    Knowledge knowledge;
    int which;
} Figure;

static const Figure figures[] = {
    {"wrong", FROM_OUTCOME, CELL_WRONG},         {"unwritten", FROM_OUTCOME, CELL_UNWRITTEN},
    {"out-of-bounds", FROM_OUTCOME, CELL_STRAY}, {"occupancy", FROM_OCCUPANCY, 0},
    {"blocks-per-sm", FROM_OCCUPANCY, 1},        {.name = "time", .knowledge = FROM_TIMING},
    {"modelled-time", FROM_MODEL, MODEL_TIME},   {"l1-bytes", FROM_MODEL, MODEL_L1_BYTES},
    {"l2-bytes", FROM_MODEL, MODEL_L2_BYTES},    {"dram-bytes", FROM_MODEL, MODEL_DRAM_BYTES},
};

static const Figure counted = {.name = "", .knowledge = FROM_COUNTS};

typedef struct {
    const Figure *figure; // NULL for a divisor that is not there
    const NamedCount *count;
    Settings settings;
} Term;

typedef struct {
    Term terms[2];
    bool has_otherwise;
    Text otherwise; // stands in place of a measured time if there is no GPU
} Quote;

// What a quote is read against.
typedef struct {
    OptionContext options;
    const Settings *settings;
    const Slide *slide;
    Slide *noted; // the same slide while the lesson is read, and NULL while it is shown
    Arena *arena;
} QuoteContext;

static bool has_occupancy(const Scene *scene) {
    return scene->occupancy;
}

// Another launch of a program takes a run to get. So it is got as the lesson is read, and noted.
static bool change_launch(Settings *settings, const char *options, QuoteContext context,
                          Error *error) {
    const void *base = settings->capture;
    if (!base || !options[strspn(options, " ")])
        return options_change_launch(settings, options, context.options, error);
    for (const QuotedLaunch *it = context.slide->quoted;
         it < context.slide->quoted + context.slide->quoted_count; it++)
        if (it->base == base && strcmp(it->options, options) == 0) {
            *settings = it->settings;
            return true;
        }
    if (!context.noted || context.noted->quoted_count == MOST_QUOTED_LAUNCHES)
        return error_set(error, ERROR_OVER_LIMIT, "a page may quote %d other launches",
                         MOST_QUOTED_LAUNCHES);
    if (!options_change_launch(settings, options, context.options, error))
        return false;
    context.noted->quoted[context.noted->quoted_count++] =
        (QuotedLaunch){.options = arena_string(context.arena, options, strlen(options)),
                       .base = base,
                       .settings = *settings};
    return true;
}

// term = name option*
static bool read_term(const char *text, QuoteContext context, Term *term, Error *error) {
    text += strspn(text, " ");
    Text name = text_format("%.*s", (int)strcspn(text, " "), text);
    term->count = named_count_find(name.s);
    term->figure = term->count ? &counted : NULL;
    for (int i = 0; i < COUNT_OF(figures); i++)
        term->figure = strcasecmp(figures[i].name, name.s) == 0 ? &figures[i] : term->figure;
    if (!term->figure)
        return error_set(
            error, ERROR_UNKNOWN_NAME,
            "{%.60s} is no number that can be quoted, as {loads} is; write {{ for a brace", name.s);
    term->settings = *context.settings;
    if (!change_launch(&term->settings, text + strlen(name.s), context, error))
        return false;
    const Scene *scene = term->settings.scene;
    Knowledge knowledge = term->figure->knowledge;
    if (knowledge == FROM_MODEL && (term->settings.bug || scene->underlying))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "{%s} needs a correct kernel, in its own scene", name.s);
    if ((knowledge == FROM_OUTCOME && !term->settings.bug) ||
        (knowledge == FROM_OCCUPANCY && !scene->occupancy) ||
        (knowledge == FROM_TIMING && !scene->timed_sides[0]))
        return error_set(error, ERROR_NOT_APPLICABLE, "{%s} needs %s", name.s,
                         knowledge == FROM_OUTCOME ? "--break"
                         : knowledge == FROM_OCCUPANCY
                             ? text_format("the %s scene",
                                           scene_find(context.options.scenes, has_occupancy)->name)
                                   .s
                             : "a scene that is timed");
    return true;
}

// quote = "{" term ("/" term)? ("|" words)? "}"
static bool read_quote(const char **text, QuoteContext context, Quote *quote, Error *error) {
    size_t length = strcspn(*text, "}");
    if (!(*text)[length])
        return error_set(error, ERROR_BAD_VALUE, "a { has no }; write {{ for a brace");
    Text inside = text_format("%.*s", (int)length - 1, *text + 1);
    *text += length + 1;
    char *otherwise = inside.s;
    char *divisor = strsep(&otherwise, "|");
    char *first = strsep(&divisor, "/");
    *quote = (Quote){.has_otherwise = otherwise,
                     .otherwise =
                         text_format("%s", otherwise ? otherwise + strspn(otherwise, " ") : "")};
    return read_term(first, context, &quote->terms[0], error) &&
           (!divisor || read_term(divisor, context, &quote->terms[1], error));
}

static double modelled_value(const Forecast *forecast, int which) {
    const MemoryTraffic *traffic = &forecast->traffic;
    return which == MODEL_TIME       ? forecast->seconds
           : which == MODEL_L1_BYTES ? forecast->totals.read_sectors * SECTOR_BYTES
           : which == MODEL_L2_BYTES ? traffic->l2_read_sectors * SECTOR_BYTES
                                     : traffic->dram_read_bytes;
}

// NaN while it is not known.
static double value_of(const Frame *frame, const Term *term, bool *is_estimate) {
    const Figure *figure = term->figure;
    Scheduler *queries = frame->from.queries;
    if (figure->knowledge == FROM_OCCUPANCY) {
        Occupancy occupancy = term->settings.scene->occupancy(frame->from.devices, &term->settings);
        return figure->which ? occupancy.blocks
                             : 100.0 * occupancy.warps / MAX(occupancy.most_warps, 1);
    }
    if (figure->knowledge == FROM_TIMING) {
        KernelTimes times = times_at_full_size(frame, &term->settings, &timing_query);
        return times_best(frame, &times) > 0 ? times_best(frame, &times) : NAN;
    }
    if (figure->knowledge == FROM_MODEL) {
        const Forecast *forecast = times_forecast(frame, &term->settings, NULL);
        return forecast ? modelled_value(forecast, figure->which) : NAN;
    }
    const Counts *counts = check_counts(queries, &term->settings, NULL);
    if (!counts)
        return NAN;
    *is_estimate |= !counts_are_exact(counts);
    if (figure->knowledge == FROM_OUTCOME)
        return (double)((const Check *)query_ask(queries, &check_query, &term->settings, NULL))
            ->outcome.counts[figure->which];
    return named_count_value(term->count, counts);
}

static Text spell(const Frame *frame, const Quote *quote) {
    const Term *terms = quote->terms;
    bool is_estimate = false, is_modelled = false;
    for (int i = 0; i < 2 && terms[i].figure; i++) {
        bool lacks_gpu = terms[i].figure->knowledge == FROM_TIMING && !frame_measures(frame);
        if (lacks_gpu && quote->has_otherwise)
            return quote->otherwise;
        is_modelled |= lacks_gpu || terms[i].figure->knowledge == FROM_MODEL;
    }
    const Figure *alone = terms[1].figure ? &counted : terms[0].figure;
    bool is_bytes = alone->knowledge == FROM_MODEL && alone->which != MODEL_TIME;
    bool is_time = !is_bytes && alone->knowledge >= FROM_TIMING;
    double value = value_of(frame, &terms[0], &is_estimate) /
                   (terms[1].figure ? value_of(frame, &terms[1], &is_estimate) : 1);
    if (!isfinite(value))
        return text_format("…");
    Word number = is_time    ? text_seconds(value)
                  : is_bytes ? text_bytes((uint64_t)value)
                  : value >= 100
                      ? text_count((uint64_t)llround(value))
                      : text_value(value >= 1 ? round(10 * value) / 10 : round(100 * value) / 100);
    return text_format("%s%s",
                       is_modelled   ? "a modelled "
                       : is_estimate ? "an estimated "
                                     : "",
                       number.s);
}

// Copies the text with its quotes filled in. With no frame it only checks them.
static bool go_through(const Frame *frame, const char *text, QuoteContext context, Text *filled,
                       Error *error) {
    while (*text) {
        Quote quote = {0};
        size_t plain = strcspn(text, "{}");
        text_append(filled, "%.*s", (int)plain, text);
        text += plain;
        if (*text == '}' || (*text && text[1] == '{')) {
            text_append(filled, "%c", *text);
            text += text[1] == *text ? 2 : 1;
        } else if (*text) {
            if (!read_quote(&text, context, &quote, error))
                return false;
            text_append(filled, "%s", frame && quote.terms[0].figure ? spell(frame, &quote).s : "");
        }
    }
    return true;
}

bool quote_check(const char *text, const Settings *settings, OptionContext context, Slide *slide,
                 Arena *arena, Error *error) {
    return go_through(NULL, text,
                      (QuoteContext){.options = context,
                                     .settings = settings,
                                     .slide = slide,
                                     .noted = slide,
                                     .arena = arena},
                      &(Text){0}, error);
}

Text quote_fill(const Frame *frame, const char *text, const Settings *settings) {
    const State *state = frame->from.state;
    Text filled = {0};
    if (!go_through(frame, text,
                    (QuoteContext){.options = {.scenes = state->table},
                                   .settings = settings,
                                   .slide = &state->slide},
                    &filled, &(Error){0}))
        text_append(&filled, "…");
    return filled;
}
