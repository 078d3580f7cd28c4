#include "programs/report/suite.h"

#include "base/output.h"
#include "programs/report/markup.h"

#include <string.h>

int suite_failed(const TestSuite *suite) {
    int failed = 0;
    for (int i = 0; i < suite->list.count; i++)
        failed += *suite->list.items[i].failure.s != '\0';
    return failed;
}

void suite_print(FILE *stream, const TestSuite *suite) {
    fprintf(stream, "Device: %s\n", suite->device);
    int count = suite->list.count;
    const TestCase *all = suite->list.items;
    for (const TestCase *first = all; first < all + count; first++) {
        int in_group = 0;
        int right = 0;
        for (const TestCase *test_case = all; test_case < all + count; test_case++) {
            if (strcmp(test_case->group, first->group) != 0)
                continue;
            in_group = test_case < first ? -1 : in_group + 1;
            if (in_group < 0) // it has been told of already
                break;
            right += !*test_case->failure.s;
            if (*test_case->failure.s)
                fprintf(stream, "FAILED %s, %s: %s\n", test_case->group, test_case->name.s,
                        test_case->failure.s);
        }
        if (in_group > 0)
            fprintf(stream, "  %-22s %3d of %d\n", first->group, right, in_group);
    }
    int failed = suite_failed(suite);
    fprintf(stream, "%d passed, %d failed\n", count - failed, failed);
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    markup_print(stream, value);
    fputc('"', stream);
}

// GitLab keeps only one case of each name, so a name that repeats gets a number.
static Text unique_name(const TestSuite *suite, const TestCase *test_case) {
    int earlier = 0;
    for (const TestCase *other = suite->list.items; other < test_case; other++)
        earlier += strcmp(other->name.s, test_case->name.s) == 0 &&
                   strcmp(other->group, test_case->group) == 0;
    return earlier ? text_format("%.480s (%d)", test_case->name.s, earlier + 1) : test_case->name;
}

static bool print_junit(FILE *stream, const void *data) {
    const TestSuite *suite = data;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
    print_attribute(stream, "name", text_format("warpglass on %s", suite->device).s);
    int errors = 0;
    for (int i = 0; i < suite->list.count; i++)
        errors += suite->list.items[i].is_error;
    fprintf(stream, " tests=\"%d\" failures=\"%d\" errors=\"%d\">\n", suite->list.count,
            suite_failed(suite) - errors, errors);
    for (int i = 0; i < suite->list.count; i++) {
        const TestCase *test_case = &suite->list.items[i];
        fputs("    <testcase", stream);
        print_attribute(stream, "classname", test_case->group);
        print_attribute(stream, "name", unique_name(suite, test_case).s);
        fprintf(stream, " time=\"%.6f\">", test_case->seconds);
        if (*test_case->failure.s) {
            const char *tag = test_case->is_error ? "error" : "failure";
            fprintf(stream, "<%s", tag);
            print_attribute(stream, "message", test_case->failure.s);
            fputc('>', stream); // some readers show the attribute, and others the content
            markup_print(stream, test_case->failure.s);
            fprintf(stream, "</%s>", tag);
        }
        fputs("</testcase>\n", stream);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
    return true;
}

bool suite_write_junit(const char *path, const TestSuite *suite, Error *error) {
    return output_write(path, print_junit, suite, error);
}
