// The cases of a group need not be next to each other in a suite. The text gathers them under the
// first, and the XML keeps their order. JUnit XML has no single standard, so this writes only the
// parts that CI services agree on.
#include "programs/report/suite.h"

#include "base/output.h"
#include "programs/report/markup.h"

#include <string.h>

int suite_failed(const TestSuite *suite) {
    int failed = 0;
    for (int i = 0; i < suite->list.count; i++)
        if (!test_case_passed(&suite->list.items[i]))
            failed++;
    return failed;
}

static bool is_in_group(const TestCase *test_case, const char *group) {
    return strcmp(test_case->group, group) == 0;
}

static bool is_first_of_group(const TestSuite *suite, int index) {
    for (int i = 0; i < index; i++)
        if (is_in_group(&suite->list.items[i], suite->list.items[index].group))
            return false;
    return true;
}

// Prints a group's failures, and then how many of its cases passed.
static void print_group(FILE *stream, const TestSuite *suite, const char *group) {
    int count = 0;
    int passed = 0;
    for (int i = 0; i < suite->list.count; i++) {
        const TestCase *test_case = &suite->list.items[i];
        if (!is_in_group(test_case, group))
            continue;

        count++;
        if (test_case_passed(test_case))
            passed++;
        else
            fprintf(stream, "FAILED %s, %s: %s\n", group, test_case->name.s, test_case->failure.s);
    }
    fprintf(stream, "  %-22s %3d of %d\n", group, passed, count);
}

void suite_print(FILE *stream, const TestSuite *suite) {
    fprintf(stream, "Device: %s\n", suite->device);
    for (int i = 0; i < suite->list.count; i++)
        if (is_first_of_group(suite, i))
            print_group(stream, suite, suite->list.items[i].group);

    int failed = suite_failed(suite);
    fprintf(stream, "%d passed, %d failed\n", suite->list.count - failed, failed);
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    markup_print(stream, value);
    fputc('"', stream);
}

// GitLab keeps only one case of each name, so a name that repeats in its group gets a number.
static Text unique_name(const TestSuite *suite, int index) {
    const TestCase *test_case = &suite->list.items[index];
    int earlier = 0;
    for (int i = 0; i < index; i++) {
        const TestCase *other = &suite->list.items[i];
        if (strcmp(other->name.s, test_case->name.s) == 0 && is_in_group(other, test_case->group))
            earlier++;
    }
    return earlier ? text_format("%.480s (%d)", test_case->name.s, earlier + 1) : test_case->name;
}

// The message is given twice, since some readers show the attribute and others the content.
static void print_junit_failure(FILE *stream, const TestCase *test_case) {
    const char *tag = test_case->is_error ? "error" : "failure";
    fprintf(stream, "<%s", tag);
    print_attribute(stream, "message", test_case->failure.s);
    fputc('>', stream);
    markup_print(stream, test_case->failure.s);
    fprintf(stream, "</%s>", tag);
}

static void print_junit_case(FILE *stream, const TestSuite *suite, int index) {
    const TestCase *test_case = &suite->list.items[index];
    fputs("    <testcase", stream);
    print_attribute(stream, "classname", test_case->group);
    print_attribute(stream, "name", unique_name(suite, index).s);
    fprintf(stream, " time=\"%.6f\">", test_case->seconds);
    if (!test_case_passed(test_case))
        print_junit_failure(stream, test_case);
    fputs("</testcase>\n", stream);
}

static int count_errors(const TestSuite *suite) {
    int errors = 0;
    for (int i = 0; i < suite->list.count; i++)
        if (suite->list.items[i].is_error)
            errors++;
    return errors;
}

static bool print_junit(FILE *stream, const void *data) {
    const TestSuite *suite = data;
    int errors = count_errors(suite);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
    print_attribute(stream, "name", text_format("warpglass on %s", suite->device).s);
    fprintf(stream, " tests=\"%d\" failures=\"%d\" errors=\"%d\">\n", suite->list.count,
            suite_failed(suite) - errors, errors);

    for (int i = 0; i < suite->list.count; i++)
        print_junit_case(stream, suite, i);
    fputs("  </testsuite>\n</testsuites>\n", stream);
    return true;
}

bool suite_write_junit(const char *path, const TestSuite *suite, Error *error) {
    return output_write(path, print_junit, suite, error);
}
