// A *site* is a place in the host's code. In a native process it is the return addresses on the
// stack that lie in the user's own code, as offsets in its files. warpglass looks their lines up
// with addr2line. It needs several, because the innermost ones may be in inline functions of CUDA's
// headers.
#include "runtime/native/call_stack.h"

#include "runtime/native/images.h"

#include <execinfo.h>

// The innermost of these frames are the runtime's own.
enum { MOST_FRAMES = 40 };

// Returns the present site. In a signal handler, `interrupted` is the address of the instruction
// that raised the signal. Elsewhere it is 0.
Site call_stack_site(uintptr_t interrupted) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);

    Site site = {0};
    int kept = 0;
    for (int i = 0; i < count && kept < COUNT_OF(site.frames); i++) {
        uintptr_t address = (uintptr_t)frames[i];
        ImageAddress place = images_locate(address);
        if (place.image < 0)
            continue;

        // A return address lies just after its call, so warpglass looks up the byte before it. The
        // interrupted instruction is no return address, so it is moved on by one to make up for
        // that.
        if (address == interrupted)
            place.offset++;
        site.frames[kept++] = (uint64_t)place.image << SITE_IMAGE_SHIFT | place.offset;
    }
    return site;
}
