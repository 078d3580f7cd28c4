// A folder of grades in format 1 has its marks in grades.csv, with these columns:
//
//     submission,points,out of,status,"1. Title","2. Title",note
//
// The failures of each case are in .progress/NAME, which is a packet (base/transfer.h). Both are
// read into a *gradebook*, the record from which a later format's tables are made.
#include "course/grading/first_format.h"

#include "base/input.h"

#include <stdlib.h>

#define FIRST_COLUMNS "submission,points,out of,status,"

enum { SUBMISSION_COLUMN, POINTS_COLUMN, OUT_OF_COLUMN, STATUS_COLUMN, FIRST_CASE_COLUMN };

// A packet starts with a digest, a flag and a sentence, which are not needed.
enum { PACKET_HEAD_BYTES = 8 + 1 + 512, TEXTS_AFTER_FAILURES = 3 };

// Takes one cell of a CSV from the start of `*rest`, and unquotes it in place. `*ends_row` says
// whether it was the last of its row.
static const char *take_cell(char **rest, bool *ends_row) {
    char *cell = *rest;
    char *read = cell;
    char *written = cell;
    for (bool is_quoted = false; *read && (is_quoted || !strchr(",\r\n", *read)); read++) {
        if (*read != '"')
            *written++ = *read;
        else if (is_quoted && read[1] == '"')
            *written++ = *read++;
        else
            is_quoted = !is_quoted;
    }

    *ends_row = *read != ',';
    *rest = *ends_row ? read + strspn(read, "\r\n") : read + 1;
    *written = '\0';

    // An apostrophe was put before text that a spreadsheet would take for a formula.
    if (cell[0] != '\'')
        return cell;
    char first = cell[1 + strspn(cell + 1, " ")];
    return first && strchr("=+-@", first) ? cell + 1 : cell;
}

// The caller frees the list.
static Words take_row(char **rest) {
    Words cells = {0};
    for (bool ends_row = false; !ends_row;)
        WORDS_ADD(&cells, take_cell(rest, &ends_row));
    return cells;
}

// Fills in the failures of a row's cases, as far as its packet has them.
static void read_failures(Gradebook *book, GradeRow *row, const char *folder) {
    Path path = path_format("%s/.progress/%s", folder, row->who.submission);
    Packet packet = {0};
    packet.bytes = (uint8_t *)input_read(path.s, &packet.size);
    if (!packet.bytes)
        return;

    Transfer transfer = {.packet = &packet, .is_taking = true};
    packet_skip(&packet, PACKET_HEAD_BYTES);
    transfer_string(&transfer, NULL); // the compiler's messages
    int count = transfer_count(&transfer, 0);
    for (int i = 0; count == row->cases.count && i < count; i++) {
        const char *failures = transfer_string(&transfer, NULL);
        if (failures)
            row->cases.items[i].failures = gradebook_keep(book, failures);

        for (int j = 0; j < TEXTS_AFTER_FAILURES; j++)
            transfer_string(&transfer, NULL);
        packet_skip(&packet, sizeof(bool));
    }
    free(packet.bytes);
}

static void add_row(Gradebook *book, const Words *heading, const Words *cells, const char *folder) {
    int note_column = cells->count - 1;
    GradeRow *row = ARRAY_PUSH(&book->rows);
    *row = (GradeRow){
        .who.submission = gradebook_keep(book, cells->items[SUBMISSION_COLUMN]),
        .who.origin = "",
        .who.student = "",
        .who.id = "",
        .files = "",
        .is_graded = *cells->items[POINTS_COLUMN] != '\0',
        .points = strtod(cells->items[POINTS_COLUMN], NULL),
        .out_of = strtod(cells->items[OUT_OF_COLUMN], NULL),
        .note = gradebook_keep(book, cells->items[note_column]),
    };

    for (int i = FIRST_CASE_COLUMN; i < note_column && *cells->items[i]; i++) {
        const char *numbered = heading->items[i];
        const char *title = numbered + strspn(numbered, "0123456789");
        *ARRAY_PUSH(&row->cases) = (GradedCase){
            .title = gradebook_keep(book, title + MIN(strlen(title), strlen(". "))),
            .points = strtod(cells->items[i], NULL),
            .failures = "",
        };
    }
    read_failures(book, row, folder);
}

static bool read_table(Gradebook *book, char *text, const char *folder) {
    if (strncmp(text, FIRST_COLUMNS, strlen(FIRST_COLUMNS)) != 0)
        return false;

    Words heading = take_row(&text);
    bool is_ours = strcmp(heading.items[heading.count - 1], "note") == 0;
    while (is_ours && *text) {
        Words cells = take_row(&text);
        is_ours = cells.count == heading.count;
        if (is_ours)
            add_row(book, &heading, &cells, folder);
        free(cells.items);
    }
    free(heading.items);
    return is_ours;
}

bool first_format_read(Gradebook *book, const char *folder) {
    char *text = input_read(path_format("%s/grades.csv", folder).s, NULL);
    bool is_read = text && read_table(book, text, folder);
    free(text);
    return is_read;
}
