// A *site* is a place in the host's code. In a native process it is the return addresses on the
// stack that lie in the program's own file, as offsets in that file. warpglass looks their lines up
// with addr2line. It needs several, because the innermost ones may be in inline functions of CUDA's
// headers.
#include "runtime/native/call_stack.h"

#include <execinfo.h>
#include <link.h>

// The innermost of these frames are the runtime's own.
enum { MOST_FRAMES = 40 };

// Where the program's own file is in memory.
typedef struct {
    uintptr_t shift; // from an address in the file to the same in memory
    uintptr_t start, end;
} ProgramImage;

// The loader lists the program first, so this callback takes the first file and then stops it.
static int take_first_image(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    ProgramImage *image = data;
    *image = (ProgramImage){.shift = info->dlpi_addr, .start = UINTPTR_MAX};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;

        uintptr_t start = image->shift + segment->p_vaddr;
        image->start = MIN(image->start, start);
        image->end = MAX(image->end, start + segment->p_memsz);
    }
    return 1;
}

// Returns the present site. In a signal handler, `interrupted` is the address of the instruction
// that raised the signal. Elsewhere it is 0.
Site call_stack_site(uintptr_t interrupted) {
    ProgramImage image = {0};
    dl_iterate_phdr(take_first_image, &image);
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);

    Site site = {0};
    int kept = 0;
    for (int i = 0; i < count && kept < COUNT_OF(site.frames); i++) {
        uintptr_t address = (uintptr_t)frames[i];
        if (address < image.start || address >= image.end)
            continue;

        // A return address lies just after its call, so warpglass looks up the byte before it. The
        // interrupted instruction is no return address, so it is moved on by one to make up for
        // that.
        if (address == interrupted)
            address++;
        site.frames[kept++] = address - image.shift;
    }
    return site;
}
