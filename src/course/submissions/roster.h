// Works out who has handed in what, from the paths that the lecturer named.
#pragma once

#include "base/words.h"
#include "course/submissions/labels.h"
#include "course/submissions/listing.h"

// Whose a submission is, and where it came from. No string is NULL.
typedef struct {
    const char *submission; // its name in the folder of grades, which naming_give sets
    const char *origin;     // the whole path of its file or folder, or of the download that had it
    CourseSystem system;
    const char *student, *id; // as the system gives them; empty without one
    bool is_late;
} Identity;

// Returns the name by which people know a submission.
static inline const char *identity_name(const Identity *who) {
    return *who->student ? who->student : who->submission;
}

typedef struct {
    Identity who;
    Listing files; // by the paths that the student gave them
} Student;

// The owner frees it, after a failure too.
typedef struct {
    ARRAY(Student) students;
    bool is_class; // several paths were named, or a download was
    Arena arena;
} Roster;

// Reads all the submissions. `results` is the folder that the grades may go to, which is never
// taken for a submission.
bool roster_read(Roster *roster, const Words *paths, const char *results, Error *error);
void roster_free(Roster *roster);

// Says whether two submissions have the label of one student of one system.
bool identity_has_same_label(const Identity *a, const Identity *b);
