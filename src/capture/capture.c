#include "capture/capture.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

uint64_t capture_stamp(const Capture *capture) {
    uint64_t stamp = 0;
    for (int i = 0; i < capture->files.count; i++) {
        struct stat about = {0};
        stat(capture->files.items[i], &about);
        const int64_t facts[] = {about.st_mtim.tv_sec, about.st_mtim.tv_nsec, about.st_size};
        stamp = XXH3_64bits_withSeed(facts, sizeof facts, stamp);
    }
    return stamp;
}

const SourceFile *capture_source(const Capture *capture, const char *compiled) {
    for (int i = 0; i < capture->sources.count; i++)
        if (strcmp(capture->sources.items[i].compiled, compiled) == 0)
            return &capture->sources.items[i];
    return NULL;
}

void capture_free(Capture *capture) {
    if (!capture)
        return;
    for (int form = 0; form < FORM_COUNT; form++) {
        sim_kernel_free(capture->forms[form]);
        ptx_free(capture->ptx[form]);
    }
    free(capture->files.items);
    free(capture->kernels.items);
    free(capture->sources.items);
    free(capture->record.regions.items);
    free(capture->packet.bytes);
    program_args_free(&capture->args);
    arena_free(&capture->arena);
    free(capture);
}

int capture_default_compared(const Capture *capture) {
    int own = (int)capture->record.number, count = capture->kernels.count;
    for (int distance = 1; distance < MAX(count, own) && own <= count; distance++)
        for (int other = own - distance; other <= own + distance; other += 2 * distance)
            if (other >= 1 && other <= count &&
                strcmp(capture->kernels.items[other - 1], capture->kernel) != 0)
                return other;
    return own < capture->launch_count ? own + 1 : own - 1;
}
