// Writes what a student is told as a page, with the launches of a case that failed.
#pragma once

#include "course/grading/feedback.h"

FeedbackPageWriter feedback_write_page;
