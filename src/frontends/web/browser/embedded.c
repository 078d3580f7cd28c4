#include "frontends/web/browser/browser.h"

Archive browser_archive;

const Embedded *embedded_find(const char *name) {
    return archive_find(&browser_archive, name);
}
