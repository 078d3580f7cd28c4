// The native program has its fonts, shaders, kernels and lessons linked into it. The WebAssembly
// has none of them: they come in the page's *bundle*, a set of named files in memory, and this
// file finds them there.
#include "frontends/web/browser/browser.h"

Bundle browser_bundle;

const Embedded *embedded_find(const char *name) {
    return bundle_find(&browser_bundle, name);
}
