// A path that the lecturer names is one of three things:
//
// - a *download*: a class's work from Canvas or Moodle, zipped or unpacked. Each file in it has a
//   *label* in its path, which says whose it is.
// - one labelled file or folder of a download, as the shell makes of `submissions/*`.
// - a *plain* submission: a file, a folder or an archive with one student's work.
//
// A student's own file may look labelled by chance, as matmul_128_256_tiled.cu does. So Canvas's
// labels are believed only on the *evidence* of all the files together.
#include "course/submissions/roster.h"

#include "course/submissions/file_names.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// One of the paths that the lecturer named.
typedef struct {
    const char *given;
    Path whole;
    Listing files;
} NamedPath;

typedef struct {
    Label first; // the first label that was seen
    bool has_other_student, has_other_id;
    int labelled_code, stray_code; // the sources and headers that have a label, and those with none
} Evidence;

static const char *keep(Roster *roster, const char *text) {
    return arena_string(&roster->arena, text, strlen(text));
}

static void note_label(Evidence *evidence, const Label *label) {
    if (!evidence->first.system)
        evidence->first = *label;
    evidence->has_other_student |= strcmp(label->student.s, evidence->first.student.s) != 0;
    evidence->has_other_id |= strcmp(label->id.s, evidence->first.id.s) != 0;
}

static Evidence evidence_from_depth(const Listing *files, int least_depth) {
    Evidence evidence = {0};
    for (int i = 0; i < files->count; i++) {
        Label label = label_read(files->items[i].path, least_depth);
        int code = files->items[i].code.bytes ? 1 : 0;
        if (label.system) {
            note_label(&evidence, &label);
            evidence.labelled_code += code;
        } else {
            evidence.stray_code += code;
        }
    }
    return evidence;
}

// Returns the last part of a path, even if the path is "." or ends with a slash.
static Path own_name_of(const char *path) {
    struct stat about;
    Path whole;
    bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode) && realpath(path, whole.s);
    return path_format("%s", path_name(is_folder ? whole.s : path));
}

static Evidence evidence_of_names(const Words *paths) {
    Evidence evidence = {0};
    for (int i = 0; i < paths->count; i++) {
        Label label = label_read(own_name_of(paths->items[i]).s, 0);
        if (label.system)
            note_label(&evidence, &label);
    }
    return evidence;
}

// Moodle's label cannot be mistaken. Canvas's is believed if several students have most of the
// code. If `may_be_one_student`, it is also believed if one has it all, and has an id that is too
// long to be the number of a homework.
static bool is_convincing(const Evidence *evidence, bool may_be_one_student) {
    if (evidence->first.system != SYSTEM_CANVAS)
        return evidence->first.system == SYSTEM_MOODLE;
    if (evidence->has_other_student)
        return evidence->labelled_code >= evidence->stray_code;

    bool has_short_id = strlen(evidence->first.id.s) == 1;
    return may_be_one_student && !evidence->stray_code && !evidence->has_other_id && !has_short_id;
}

// A download is named after its course, and a name such as COMP_3200_2026_hw1.zip looks labelled.
// So labels further down the paths come first, if they are those of a whole class.
static Evidence evidence_of_files(const Listing *files) {
    enum { MOST_WRAPPERS = 2 }; // the archive, and one folder in it
    for (int depth = 0; depth <= MOST_WRAPPERS; depth++) {
        Evidence evidence = evidence_from_depth(files, depth);
        if (is_convincing(&evidence, /*may_be_one_student=*/false))
            return evidence;
    }
    return evidence_from_depth(files, 0);
}

bool identity_has_same_label(const Identity *a, const Identity *b) {
    return a->system && a->system == b->system && strcmp(a->id, b->id) == 0 &&
           strcmp(a->student, b->student) == 0;
}

// Returns the student who has this label, or with no label this origin. A new one is added.
static Student *find_or_add(Roster *roster, Identity who) {
    for (int i = roster->students.count - 1; i >= 0; i--) {
        const Identity *known = &roster->students.items[i].who;
        bool is_same_path = !who.system && !known->system && strcmp(who.origin, known->origin) == 0;
        if (is_same_path || identity_has_same_label(&who, known))
            return &roster->students.items[i];
    }

    Student *added = ARRAY_PUSH(&roster->students);
    added->who = who;
    added->who.origin = keep(roster, who.origin);
    added->who.student = keep(roster, who.student);
    added->who.id = keep(roster, who.id);
    return added;
}

static Student *plain_student(Roster *roster, const char *origin) {
    Identity who = {.submission = "", .origin = origin, .student = "", .id = ""};
    return find_or_add(roster, who);
}

// Gives a file to the student of its label. It fails if they are in another download too.
static bool add_labelled_file(Roster *roster, const char *download, const Label *label,
                              ListedFile file, Error *error) {
    Identity who = {
        .submission = "",
        .origin = download,
        .system = label->system,
        .student = label->student.s,
        .id = label->id.s,
    };
    Student *student = find_or_add(roster, who);
    if (strcmp(student->who.origin, download) != 0)
        return error_set(error, ERROR_BAD_VALUE,
                         "%.60s is in both '%.150s' and '%.150s'. Grade the older first, and then "
                         "the newer into the same folder",
                         who.student, student->who.origin, download);

    student->who.is_late |= label->is_late;
    file.path = keep(roster, label->own_path.s);
    *ARRAY_PUSH(&student->files) = file;
    return true;
}

// Code with no label, which the lecturer has put among a download's files, is a plain submission.
// That is the file or folder at the same depth as the labels.
static void add_stray_file(Roster *roster, const NamedPath *named, int depth, ListedFile file) {
    const char *below = strchrnul(file.path, '/');
    const char *end = below;
    for (int i = 0; i < depth && *end; i++) {
        file.path = end + 1;
        end = strchrnul(file.path, '/');
    }

    Path origin = path_format("%s%.*s", named->whole.s, (int)(end - below), below);
    *ARRAY_PUSH(&plain_student(roster, origin.s)->files) = file;
}

// Shares out the files of a download, or of one labelled file or folder if `depth` is 0.
static bool add_download(Roster *roster, const NamedPath *named, int depth, Error *error) {
    Path download = depth == 0 ? path_folder(named->whole.s) : named->whole;
    for (int i = 0; i < named->files.count; i++) {
        ListedFile file = named->files.items[i];
        Label label = label_read(file.path, depth);
        if (label.system && !add_labelled_file(roster, download.s, &label, file, error))
            return false;
        if (label.system || !listed_file_matters(&file))
            continue;

        // If a download is read only in part, students may be missing from it.
        if (file.problem && path_depth(file.path) < depth)
            return error_set(error, ERROR_BAD_VALUE, "cannot read all of '%.200s': %s", file.path,
                             file.problem);
        add_stray_file(roster, named, depth, file);
    }
    return true;
}

static bool has_code(const Listing *files) {
    for (int i = 0; i < files->count; i++)
        if (listed_file_matters(&files->items[i]))
            return true;
    return false;
}

// Says whether a path is a file such as ann.pdf, and ann.cu or ann/ is named too.
static bool goes_with_another(const char *path, const Words *paths) {
    Path stem = path_without_ending(path);
    for (int i = 0; i < paths->count; i++) {
        const char *other = paths->items[i];
        bool is_other_kind = strcmp(other, path) != 0 && strcmp(stem.s, path) != 0;
        bool may_have_code = file_name_is_code(other) || strcmp(other, stem.s) == 0;
        if (is_other_kind && may_have_code && strcmp(path_without_ending(other).s, stem.s) == 0)
            return true;
    }
    return false;
}

// Says whether a whole path is the folder `results`, any other folder of grades, or something in
// one. A folder of grades is known by its .progress.
static bool is_from_grading(const char *path, const char *results) {
    Path whole;
    return (realpath(results, whole.s) && strcmp(whole.s, path) == 0) ||
           access(path_format("%s/.progress", path).s, F_OK) == 0 ||
           access(path_format("%s/.progress", path_folder(path).s).s, F_OK) == 0;
}

// What roster_read knows of all the paths together.
typedef struct {
    const Words *paths;
    const char *results;
    bool have_labels; // the paths' own names are those of a download's files
} AllPaths;

// Says whether a path that the shell has picked up is nobody's work.
static bool is_no_submission(const AllPaths *all, const NamedPath *named) {
    if (strcmp(path_name(named->whole.s), "__MACOSX") == 0)
        return true;
    if (has_code(&named->files))
        return false;
    return all->have_labels || is_from_grading(named->whole.s, all->results) ||
           goes_with_another(named->given, all->paths);
}

static bool add_named_path(Roster *roster, const AllPaths *all, const NamedPath *named,
                           Error *error) {
    bool is_one_of_many = all->have_labels && all->paths->count > 1;
    Evidence evidence =
        is_one_of_many ? evidence_from_depth(&named->files, 0) : evidence_of_files(&named->files);
    bool has_own_label = evidence.first.system && evidence.first.depth == 0;
    if (has_own_label && all->have_labels)
        return add_download(roster, named, 0, error);

    // Among several folders, one with a single student's files is simply that student's.
    bool may_be_one_student = all->paths->count == 1 || path_has_ending(named->given, ".zip");
    if (!has_own_label && is_convincing(&evidence, may_be_one_student)) {
        roster->is_class = true;
        return add_download(roster, named, evidence.first.depth, error);
    }
    if (is_no_submission(all, named))
        return true;

    Student *student = plain_student(roster, named->whole.s);
    bool is_named_twice = student->files.count > 0;
    for (int i = 0; !is_named_twice && i < named->files.count; i++)
        *ARRAY_PUSH(&student->files) = named->files.items[i];
    return true;
}

static bool read_path(Roster *roster, const AllPaths *all, const char *path, Error *error) {
    // Only the folder is resolved, so that a link goes by its own name.
    Path name = own_name_of(path);
    Path folder;
    bool is_by_name = strcmp(name.s, path_name(path)) == 0;
    Path above = is_by_name ? path_folder(path) : path_format("%s/..", path);
    if (access(path, F_OK) != 0 || !realpath(above.s, folder.s))
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(errno));

    NamedPath named = {
        .given = path,
        .whole = path_format("%s/%s", folder.s, name.s),
        .files = listing_read(path, name.s, &roster->arena),
    };
    bool is_added = add_named_path(roster, all, &named, error);
    free(named.files.items);
    return is_added;
}

bool roster_read(Roster *roster, const Words *paths, const char *results, Error *error) {
    *roster = (Roster){0};
    Evidence evidence = evidence_of_names(paths);
    AllPaths all = {
        .paths = paths,
        .results = results,
        .have_labels = is_convincing(&evidence, /*may_be_one_student=*/true),
    };
    for (int i = 0; i < paths->count; i++)
        if (!read_path(roster, &all, paths->items[i], error))
            return false;

    roster->is_class |= paths->count > 1;
    if (roster->students.count == 0)
        return error_set(error, ERROR_BAD_PATH,
                         "there is nothing to grade: '%.300s' holds grades, or no one's work",
                         paths->items[0]);
    return true;
}

void roster_free(Roster *roster) {
    for (int i = 0; i < roster->students.count; i++)
        free(roster->students.items[i].files.items);
    free(roster->students.items);
    arena_free(&roster->arena);
}
