// Gives each submission the name that it goes by in a folder of grades.
#pragma once

#include "course/grading/gradebook.h"

// Sets each student's `who.submission`. One who already has a row in `earlier` gets that row's
// name, and anyone else gets a name that no row has.
void naming_give(Roster *roster, const Gradebook *earlier);
