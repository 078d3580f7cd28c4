// A submission's name is that of its row in the tables, and of its folder of feedback. Two people
// must never get one name, since one's mark would replace the other's.
//
// A student from Canvas or Moodle goes by the name that the system gives. A *plain* submission has
// only its *origin*, the whole path of its file or folder. It goes by its *own name*, the last part
// of that path. Where several have one own name, as ann/hw1.cu and bob/hw1.cu do, they go by the
// part in which their paths differ.
#include "course/grading/naming.h"

#include "course/grading/folder.h"
#include "course/submissions/archive_reader.h"
#include "course/submissions/file_names.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { LONGEST_NAME = 200 };

// Makes one short line of UTF-8, with no leading dot, which can be the name of a folder.
static Text safe_name(const char *wanted) {
    Text name = text_format("%s", wanted + strspn(wanted, ". "));
    if (strlen(name.s) > LONGEST_NAME)
        text_mark_cut(name.s, LONGEST_NAME);
    for (char *c = text_mend(name.s); *c; c++)
        if (*c == '\n' || *c == '\t')
            *c = ' ';
    return *name.s ? name : text_format("submission");
}

// Returns the part of a whole path that follows its slash of this number, from 1. A source or an
// archive loses its ending.
static Text name_at(const char *origin, int depth) {
    const char *part = origin;
    for (int i = 0; i < depth && strchr(part, '/'); i++)
        part = strchr(part, '/') + 1;

    Path name = file_name_without_txt(path_format("%.*s", (int)strcspn(part, "/"), part).s);
    if (program_is_cuda(name.s) || archive_reader_takes(name.s))
        name = path_without_ending(name.s);
    if (path_has_ending(name.s, ".tar"))
        name = path_without_ending(name.s);
    return safe_name(name.s);
}

static Text own_name(const char *origin) {
    return name_at(origin, path_depth(origin));
}

// One of the plain submissions that a name has to be told apart from.
typedef struct {
    const char *origin;
    bool is_earlier; // it is from an earlier run
    bool shares_own_name;
    int first_own_depth; // that of the first part of its path which no path in another folder has
} Neighbour;

typedef ARRAY(Neighbour) Neighbours;

// Returns the depth of the first part in which two whole paths differ.
static int depth_of_difference(const char *a, const char *b) {
    int depth = 0;
    for (int i = 0; a[i] && a[i] == b[i]; i++)
        depth += a[i] == '/';
    return depth;
}

// Lists the plain submissions of this run, and the earlier ones that went by their folders. Late
// work is then named as the rest of its class was.
static Neighbours list_neighbours(const Roster *roster, const Gradebook *earlier) {
    Neighbours all = {0};
    for (int i = 0; i < roster->students.count; i++)
        if (!roster->students.items[i].who.system)
            ARRAY_PUSH(&all)->origin = roster->students.items[i].who.origin;
    for (int i = 0; i < earlier->rows.count; i++) {
        const Identity *who = &earlier->rows.items[i].who;
        if (!who->system && *who->origin && strcmp(who->submission, own_name(who->origin).s) != 0)
            *ARRAY_PUSH(&all) = (Neighbour){.origin = who->origin, .is_earlier = true};
    }

    for (int i = 0; i < all.count; i++) {
        Neighbour *one = &all.items[i];
        Text name = own_name(one->origin);
        for (int j = 0; j < all.count; j++) {
            const char *other = all.items[j].origin;
            if (strcmp(path_folder(one->origin).s, path_folder(other).s) == 0)
                continue;
            one->shares_own_name |= strcasecmp(name.s, own_name(other).s) == 0;
            one->first_own_depth =
                MAX(one->first_own_depth, depth_of_difference(one->origin, other));
        }
    }
    return all;
}

// Joins the folders of a whole path from this depth on, as in "late-cy".
static Text folders_from(const char *origin, int depth) {
    Text joined = name_at(origin, depth);
    for (depth++; depth < path_depth(origin); depth++)
        text_append(&joined, "-%s", name_at(origin, depth).s);
    return safe_name(joined.s);
}

// Paths of one length are taken to have one layout, so they are all named at the same depth. Then
// cy/final.cu goes by its folder too, beside ann/hw1.cu and bob/hw1.cu. In late work with a new
// layout, any folder may be the student's, so the name has them all.
static Text plain_name(const char *origin, const Neighbours *neighbours) {
    bool is_any_shared = false;
    bool is_late = false;
    int same_length = 0;
    int depth = 0;
    for (int i = 0; i < neighbours->count; i++) {
        const Neighbour *neighbour = &neighbours->items[i];
        is_late |= neighbour->is_earlier;
        if (path_depth(neighbour->origin) != path_depth(origin))
            continue;
        same_length++;
        is_any_shared |= neighbour->shares_own_name;
        depth = MAX(depth, neighbour->first_own_depth);
    }

    if (!is_any_shared)
        return own_name(origin);
    return is_late && same_length == 1 ? folders_from(origin, depth) : name_at(origin, depth);
}

// Case is ignored in names, as some file systems do.
static bool is_given(const Roster *roster, const char *name) {
    for (int i = 0; i < roster->students.count; i++)
        if (strcasecmp(roster->students.items[i].who.submission, name) == 0)
            return true;
    return false;
}

static const GradeRow *row_named(const Gradebook *earlier, const char *name) {
    for (int i = 0; i < earlier->rows.count; i++)
        if (strcasecmp(earlier->rows.items[i].who.submission, name) == 0)
            return &earlier->rows.items[i];
    return NULL;
}

// Gives a student the name of their earlier row, if they have one with the same label or origin.
static void recall_name(Roster *roster, Identity *who, const Gradebook *earlier) {
    Path origin = path_format("%s", who->origin);
    text_mend(origin.s); // as the gradebook has done
    for (int i = 0; i < earlier->rows.count && !*who->submission; i++) {
        const Identity *known = &earlier->rows.items[i].who;
        bool is_same_path = !who->system && !known->system && strcmp(origin.s, known->origin) == 0;
        if ((is_same_path || identity_has_same_label(who, known)) &&
            !is_given(roster, known->submission))
            who->submission = known->submission;
    }
}

// Says whether an earlier row of the same name is this student's too. It is if the same files have
// only been moved, or if the row is so old that its origin was not recorded.
static bool is_same_work(const GradeRow *row, const Student *student) {
    if (!*row->who.origin)
        return true;
    return !row->who.system && access(row->who.origin, F_OK) != 0 &&
           row->files_digest == listing_digest(&student->files);
}

static bool is_free(const Roster *roster, const Gradebook *earlier, const char *name) {
    return !folder_reserves(name) && !is_given(roster, name) && !row_named(earlier, name);
}

// Returns what tells a student from another of their name: their id, or else a folder above them.
static Text distinction(const Identity *who, const char *name) {
    if (who->system)
        return text_format("%s", who->id);

    for (int depth = path_depth(who->origin); depth > 1; depth--)
        if (strcmp(name_at(who->origin, depth).s, name) == 0)
            return text_format("%.40s", name_at(who->origin, depth - 1).s);
    return (Text){0};
}

// Returns the name that a student wants, or if that is taken one like "ann (102)" or "ann (2)".
static Text free_name(const Roster *roster, const Gradebook *earlier, const Student *student,
                      Text wanted) {
    const GradeRow *row = row_named(earlier, wanted.s);
    if (row && !is_given(roster, wanted.s) && is_same_work(row, student))
        return text_format("%s", row->who.submission);

    Text name = wanted;
    Text added = distinction(&student->who, wanted.s);
    if (!is_free(roster, earlier, name.s) && *added.s)
        name = text_format("%s (%s)", wanted.s, text_mend(added.s));
    for (int number = 2; !is_free(roster, earlier, name.s); number++)
        name = text_format("%s (%d)", wanted.s, number);
    return name;
}

void naming_give(Roster *roster, const Gradebook *earlier) {
    for (int i = 0; i < roster->students.count; i++)
        recall_name(roster, &roster->students.items[i].who, earlier);

    Neighbours neighbours = list_neighbours(roster, earlier);
    for (int i = 0; i < roster->students.count; i++) {
        Student *student = &roster->students.items[i];
        Identity *who = &student->who;
        if (*who->submission)
            continue;

        Text wanted = who->system ? safe_name(who->student) : plain_name(who->origin, &neighbours);
        Text name = free_name(roster, earlier, student, wanted);
        who->submission = arena_string(&roster->arena, name.s, strlen(name.s));
    }
    free(neighbours.items);
}
