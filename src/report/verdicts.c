#include "report/verdicts.h"

#include "base/output.h"
#include "report/launches.h"

#include <string.h>

int verdicts_failed(const Verdicts *verdicts) {
    int failed = 0;
    for (int i = 0; i < verdicts->list.count; i++)
        failed += *verdicts->list.items[i].failure.s != '\0';
    return failed;
}

void verdicts_print(FILE *stream, const Verdicts *verdicts) {
    fprintf(stream, "Device: %s\n", verdicts->device);
    int count = verdicts->list.count;
    const Verdict *all = verdicts->list.items;
    for (const Verdict *first = all; first < all + count; first++) {
        int in_group = 0, right = 0;
        for (const Verdict *verdict = all; verdict < all + count; verdict++) {
            if (strcmp(verdict->group, first->group) != 0)
                continue;
            in_group = verdict < first ? -1 : in_group + 1;
            if (in_group < 0) // it has been told of already
                break;
            right += !*verdict->failure.s;
            if (*verdict->failure.s)
                fprintf(stream, "FAILED %s, %s: %s\n", verdict->group, verdict->name.s,
                        verdict->failure.s);
        }
        if (in_group > 0)
            fprintf(stream, "  %-22s %3d of %d\n", first->group, right, in_group);
    }
    int failed = verdicts_failed(verdicts);
    fprintf(stream, "%d passed, %d failed\n", count - failed, failed);
}

json_t *verdicts_json(const Verdicts *verdicts) {
    json_t *cases = json_array();
    for (int i = 0; i < verdicts->list.count; i++) {
        const Verdict *verdict = &verdicts->list.items[i];
        bool passed = !*verdict->failure.s;
        json_array_append_new(cases, json_pack("{ss ss sb ss*}", "kernel", verdict->group, "name",
                                               verdict->name.s, "passed", passed, "message",
                                               passed ? NULL : verdict->failure.s));
    }
    int failed = verdicts_failed(verdicts);
    return json_pack("{si ss si si so}", "format", REPORT_FORMAT, "device", verdicts->device,
                     "passed", verdicts->list.count - failed, "failed", failed, "cases", cases);
}

static void print_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    Text mended = text_format("%s", value);
    for (const unsigned char *c = (const unsigned char *)text_mend(mended.s); *c; c++) {
        if (strchr("<>&\"\n\t", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
    }
    fputc('"', stream);
}

static bool print_junit(FILE *stream, const void *data) {
    const Verdicts *verdicts = data;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
    print_attribute(stream, "name", text_format("warpglass on %s", verdicts->device).s);
    fprintf(stream, " tests=\"%d\" failures=\"%d\" errors=\"0\">\n", verdicts->list.count,
            verdicts_failed(verdicts));
    for (int i = 0; i < verdicts->list.count; i++) {
        const Verdict *verdict = &verdicts->list.items[i];
        fputs("    <testcase", stream);
        print_attribute(stream, "classname", verdict->group);
        print_attribute(stream, "name", verdict->name.s);
        fprintf(stream, " time=\"%.6f\">", verdict->seconds);
        if (*verdict->failure.s) {
            fputs("<failure", stream);
            print_attribute(stream, "message", verdict->failure.s);
            fputs("/>", stream);
        }
        fputs("</testcase>\n", stream);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
    return true;
}

bool verdicts_write_junit(const char *path, const Verdicts *verdicts, Error *error) {
    return output_write(path, print_junit, verdicts, error);
}
