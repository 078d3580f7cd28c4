// The *gradebook* has a row for each submission. It is kept as JSON between runs, so that late work
// can be added to a class. A row has all that the tables show, and so outlasts changes to the
// assignment and to warpglass. A *digest* is a hash, by which a change is noticed.
#include "course/grading/gradebook.h"

#include "programs/report/json_fields.h"

#include <stdlib.h>
#include <xxhash.h>

// Returns a lasting copy of a string, with a question mark for each byte that JSON cannot hold.
const char *gradebook_keep(Gradebook *book, const char *text) {
    return text_mend(arena_string(&book->arena, text, strlen(text)));
}

// Makes a row's strings the gradebook's own.
static void keep_strings(Gradebook *book, GradeRow *row) {
    const char **strings[] = {&row->who.submission, &row->who.origin, &row->who.student,
                              &row->who.id,         &row->files,      &row->note};
    for (int i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = gradebook_keep(book, *strings[i]);

    for (int i = 0; i < row->cases.count; i++) {
        GradedCase *graded = &row->cases.items[i];
        graded->title = gradebook_keep(book, graded->title);
        graded->failures = gradebook_keep(book, graded->failures);
    }
}

// Says why a submission did not run, or else gives its first failure. It is empty for full marks.
static Text note_of(const Marks *marks) {
    int failed = marks_first_failure(marks);
    if (*marks->reason.s || failed < 0)
        return marks->reason;

    const char *failures = marks->cases.items[failed].failures;
    return text_format("Case %d: %.*s", failed + 1, (int)strcspn(failures, "\n"), failures);
}

// Returns the row of this name, or else adds an empty one.
static GradeRow *place_of(Gradebook *book, const char *submission) {
    for (int i = 0; i < book->rows.count; i++)
        if (strcmp(book->rows.items[i].who.submission, submission) == 0)
            return &book->rows.items[i];
    return ARRAY_PUSH(&book->rows);
}

// Returns a digest of a student's files together with the path of the download that had them.
static uint64_t digest_of_download(const char *origin, uint64_t files_digest) {
    Path mended = path_format("%s", origin);
    text_mend(mended.s);
    return XXH3_64bits_withSeed(mended.s, strlen(mended.s), files_digest);
}

const GradeRow *gradebook_newer_row(const Gradebook *book, const Student *student) {
    uint64_t files_digest = listing_digest(&student->files);
    uint64_t download = digest_of_download(student->who.origin, files_digest);
    for (int i = 0; i < book->rows.count; i++) {
        const GradeRow *row = &book->rows.items[i];
        if (!identity_has_same_label(&row->who, &student->who) || row->files_digest == files_digest)
            continue;
        for (int j = 0; j < row->replaced.count; j++)
            if (row->replaced.items[j] == download)
                return row;
    }
    return NULL;
}

void gradebook_enter(Gradebook *book, GradeRow row, const Assignment *assignment,
                     const Marks *marks) {
    Text note = note_of(marks);
    row.note = note.s;
    row.is_graded = marks->is_graded;
    row.points = marks_total(assignment, marks);
    row.out_of = assignment_points(assignment);
    for (int i = 0; i < marks->cases.count; i++)
        *ARRAY_PUSH(&row.cases) = (GradedCase){
            .title = assignment->cases.items[i].title,
            .points = marks_of_case(assignment, marks, i),
            .failures = marks->cases.items[i].failures,
        };
    keep_strings(book, &row);

    GradeRow *place = place_of(book, row.who.submission);
    row.replaced = place->replaced;
    if (place->who.system && strcmp(place->who.origin, row.who.origin) != 0)
        *ARRAY_PUSH(&row.replaced) = digest_of_download(place->who.origin, place->files_digest);
    free(place->cases.items);
    *place = row;
}

static json_t *row_to_json(const GradeRow *row) {
    json_t *object = json_object();
    put_string(object, "submission", row->who.submission);
    put_string(object, "origin", row->who.origin);
    put_integer(object, "system", row->who.system);
    put_string(object, "student", row->who.student);
    put_string(object, "id", row->who.id);
    put_bool(object, "late", row->who.is_late);

    put_string(object, "files", row->files);
    put_count(object, "files_digest", row->files_digest);
    put_count(object, "assignment_digest", row->assignment_digest);
    put_bool(object, "graded", row->is_graded);
    put_real(object, "points", row->points);
    put_real(object, "out_of", row->out_of);
    put_string(object, "note", row->note);

    json_t *replaced = put_array(object, "replaced");
    for (int i = 0; i < row->replaced.count; i++)
        json_array_append_new(replaced, json_integer((json_int_t)row->replaced.items[i]));

    json_t *cases = put_array(object, "cases");
    for (int i = 0; i < row->cases.count; i++) {
        const GradedCase *graded = &row->cases.items[i];
        json_array_append_new(cases, json_pack("{ss sf ss}", "title", graded->title, "points",
                                               graded->points, "failures", graded->failures));
    }
    return object;
}

json_t *gradebook_to_json(const Gradebook *book) {
    json_t *rows = json_array();
    for (int i = 0; i < book->rows.count; i++)
        json_array_append_new(rows, row_to_json(&book->rows.items[i]));
    return rows;
}

// Returns a field that should be a string, or else "".
static const char *string_in(const json_t *object, const char *name) {
    const char *value = json_string_value(json_object_get(object, name));
    return value ? value : "";
}

static GradeRow row_from_json(const json_t *object) {
    GradeRow row = {
        .who.submission = string_in(object, "submission"),
        .who.origin = string_in(object, "origin"),
        .who.system = (CourseSystem)json_integer_value(json_object_get(object, "system")),
        .who.student = string_in(object, "student"),
        .who.id = string_in(object, "id"),
        .who.is_late = json_is_true(json_object_get(object, "late")),
        .files = string_in(object, "files"),
        .files_digest = (uint64_t)json_integer_value(json_object_get(object, "files_digest")),
        .assignment_digest =
            (uint64_t)json_integer_value(json_object_get(object, "assignment_digest")),
        .is_graded = json_is_true(json_object_get(object, "graded")),
        .points = json_number_value(json_object_get(object, "points")),
        .out_of = json_number_value(json_object_get(object, "out_of")),
        .note = string_in(object, "note"),
    };

    const json_t *replaced = json_object_get(object, "replaced");
    for (size_t i = 0; i < json_array_size(replaced); i++)
        *ARRAY_PUSH(&row.replaced) = (uint64_t)json_integer_value(json_array_get(replaced, i));

    const json_t *cases = json_object_get(object, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *graded = json_array_get(cases, i);
        *ARRAY_PUSH(&row.cases) = (GradedCase){
            .title = string_in(graded, "title"),
            .points = json_number_value(json_object_get(graded, "points")),
            .failures = string_in(graded, "failures"),
        };
    }
    return row;
}

bool gradebook_from_json(Gradebook *book, const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        GradeRow *row = ARRAY_PUSH(&book->rows);
        *row = row_from_json(json_array_get(rows, i));
        keep_strings(book, row);
    }
    return json_is_array(rows);
}

void gradebook_free(Gradebook *book) {
    for (int i = 0; i < book->rows.count; i++) {
        free(book->rows.items[i].cases.items);
        free(book->rows.items[i].replaced.items);
    }
    free(book->rows.items);
    arena_free(&book->arena);
}
