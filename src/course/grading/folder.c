// A folder of grades has these files:
//
//     grades.csv, junit.xml, canvas.csv, moodle.csv   the *tables*, for the lecturer
//     NAME/feedback.html, NAME/results.json           what one student is sent
//     results.json                                    for Gradescope, if one submission was graded
//     .progress/.gradebook.json                       the *gradebook*: everyone's marks
//     .progress/NAME                                  one student's marks, while nothing changes
//
// Each run writes the tables afresh from the gradebook. That would destroy a lecturer's own file of
// the same name, or their edits to ours. So the gradebook has a *digest*, a hash, of each table as
// it was written, and a table that does not match is never replaced.
#include "course/grading/folder.h"

#include "base/input.h"
#include "base/output.h"
#include "course/grading/first_format.h"
#include "course/grading/tables.h"
#include "programs/report/json.h"
#include "programs/report/json_fields.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

enum { FOLDER_FORMAT = 2 };

static const struct {
    const char *name;
    bool (*write)(const char *path, const ClassTable *table, Error *error);
    CourseSystem system; // if it is not SYSTEM_NONE, the table is for that system to import
} tables[] = {
    {.name = "grades.csv", .write = tables_write_grades},
    {.name = "junit.xml", .write = tables_write_junit},
    {.name = "canvas.csv", .write = tables_write_canvas, .system = SYSTEM_CANVAS},
    {.name = "moodle.csv", .write = tables_write_moodle, .system = SYSTEM_MOODLE},
};

static Path path_in(const GradesFolder *folder, const char *name) {
    return path_format("%s/%s", folder->path, name);
}

static Path gradebook_path(const GradesFolder *folder) {
    return path_in(folder, ".progress/.gradebook.json");
}

static bool exists(Path path) {
    return access(path.s, F_OK) == 0;
}

// Returns 0 for a file that cannot be read.
static json_int_t digest_of_file(Path path) {
    size_t size;
    char *bytes = input_read(path.s, &size);
    json_int_t digest = bytes ? (json_int_t)XXH3_64bits(bytes, size) : 0;
    free(bytes);
    return digest;
}

static bool refuse_to_replace(const GradesFolder *folder, const char *name, Error *error) {
    return error_set(error, ERROR_BAD_PATH,
                     "'%.300s' is not as warpglass wrote it, and would be lost. Move it away, or "
                     "give -o another folder",
                     path_in(folder, name).s);
}

// Fails unless each table that is there has the digest that the object `written` has for it.
static bool check_tables(const GradesFolder *folder, const json_t *written, Error *error) {
    for (int i = 0; i < COUNT_OF(tables); i++) {
        Path path = path_in(folder, tables[i].name);
        const json_t *digest = json_object_get(written, tables[i].name);
        bool is_ours = digest && json_integer_value(digest) == digest_of_file(path);
        if (exists(path) && !is_ours)
            return refuse_to_replace(folder, tables[i].name, error);
    }
    return true;
}

// Says whether the gradebook's first marked row has a case that the assignment has too. With no
// marked row, there is nothing to lose.
static bool shares_a_case(const GradesFolder *folder) {
    for (int i = 0; i < folder->book.rows.count; i++) {
        const GradeRow *row = &folder->book.rows.items[i];
        for (int j = 0; j < row->cases.count; j++)
            for (int k = 0; k < folder->assignment->cases.count; k++)
                if (strcmp(row->cases.items[j].title, folder->assignment->cases.items[k].title) ==
                    0)
                    return true;
        if (row->cases.count > 0)
            return false;
    }
    return true;
}

static bool refuse_other_assignment(const GradesFolder *folder, Error *error) {
    return error_set(error, ERROR_BAD_PATH,
                     "'%.300s' has the grades of another assignment. Give -o another folder",
                     folder->path);
}

// Returns a name as the gradebook's file has it.
static Text stored_name(const Assignment *assignment) {
    Text name = text_format("%s", assignment->name);
    text_mend(name.s);
    return name;
}

// Takes in the contents of the gradebook's file, which are NULL if that is not JSON.
static bool take_gradebook(GradesFolder *folder, const json_t *contents, Error *error) {
    if (json_integer_value(json_object_get(contents, "format")) > FOLDER_FORMAT)
        return error_set(error, ERROR_BAD_VALUE, "'%.300s' was written by a newer warpglass",
                         folder->path);

    const char *name = json_string_value(json_object_get(contents, "assignment"));
    if (!name || !gradebook_from_json(&folder->book, json_object_get(contents, "rows")))
        return error_set(error, ERROR_BAD_VALUE, "'%.300s' is damaged. Give -o another folder",
                         gradebook_path(folder).s);
    if (strcmp(name, stored_name(folder->assignment).s) != 0)
        return refuse_other_assignment(folder, error);
    return check_tables(folder, json_object_get(contents, "tables"), error);
}

static bool read_gradebook(GradesFolder *folder, Error *error) {
    json_t *contents = json_load_file(gradebook_path(folder).s, 0, NULL);
    bool is_read = take_gradebook(folder, contents, error);
    json_decref(contents);
    return is_read;
}

// A folder of format 1 has grades.csv and junit.xml, but no gradebook and no digests.
static bool read_first_format(GradesFolder *folder, Error *error) {
    if (!first_format_read(&folder->book, folder->path))
        return refuse_to_replace(folder, "grades.csv", error);
    if (!shares_a_case(folder))
        return refuse_other_assignment(folder, error);

    for (int i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].system && exists(path_in(folder, tables[i].name)))
            return refuse_to_replace(folder, tables[i].name, error);
    return true;
}

// Two runs at once would each write the tables without the other's rows.
static bool lock(GradesFolder *folder, Error *error) {
    folder->lock = MAX(open(folder->path, O_RDONLY | O_CLOEXEC), 0);
    bool is_held =
        folder->lock && flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_held)
        return error_set(error, ERROR_WRITE, "another warpglass is grading into '%.300s'",
                         folder->path);
    return true;
}

bool folder_open(GradesFolder *folder, const char *path, const Assignment *assignment,
                 Error *error) {
    *folder = (GradesFolder){
        .path = path,
        .assignment = assignment,
        .assignment_digest = bundle_digest(&assignment->files, 0),
    };
    Path grades = path_in(folder, "grades.csv");
    output_make_folders(grades.s);
    if (!output_check(grades.s, error) || !lock(folder, error))
        return false;

    if (exists(gradebook_path(folder)))
        return read_gradebook(folder, error);
    if (exists(grades))
        return read_first_format(folder, error) && folder_save(folder, error);
    return check_tables(folder, NULL, error);
}

static bool has_students_of(const Gradebook *book, CourseSystem system) {
    for (int i = 0; i < book->rows.count; i++)
        if (book->rows.items[i].who.system == system)
            return true;
    return false;
}

// Writes the tables, up to the first that fails. It puts the digest of each in the object
// `written`, whether it is new or not.
static bool write_tables(const GradesFolder *folder, json_t *written, Error *error) {
    ClassTable table = {
        .assignment = folder->assignment,
        .assignment_digest = folder->assignment_digest,
        .book = &folder->book,
    };
    bool are_written = true;
    for (int i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i].system && !has_students_of(&folder->book, tables[i].system))
            continue;

        Path path = path_in(folder, tables[i].name);
        are_written = are_written && tables[i].write(path.s, &table, error);
        put_integer(written, tables[i].name, digest_of_file(path));
    }
    return are_written;
}

bool folder_save(const GradesFolder *folder, Error *error) {
    json_t *contents = json_object();
    put_integer(contents, "format", FOLDER_FORMAT);
    put_string(contents, "assignment", stored_name(folder->assignment).s);
    put_json(contents, "rows", gradebook_to_json(&folder->book));
    bool has_tables = write_tables(folder, put_object(contents, "tables"), error);

    Path path = gradebook_path(folder);
    output_make_folders(path.s);
    return report_write_json(path.s, contents, error) && has_tables;
}

void folder_close(GradesFolder *folder) {
    if (folder->lock)
        close(folder->lock);
    gradebook_free(&folder->book);
}

// Case is ignored, as some file systems do.
bool folder_reserves(const char *name) {
    for (int i = 0; i < COUNT_OF(tables); i++)
        if (strcasecmp(name, tables[i].name) == 0)
            return true;
    return strcasecmp(name, "results.json") == 0;
}
