// The loader lists each file that it has mapped, with the program first. A shared library is an
// image if the build's folder has a link to the same file.
#include "runtime/native/images.h"

#include <link.h>
#include <sys/stat.h>

// Where an image is in memory. It is empty when zeroed.
typedef struct {
    uintptr_t shift; // from an address in the file to the same in memory
    uintptr_t start, end;
} MappedImage;

// A process has one set of these, and a signal handler has no argument for it.
static MappedImage images[MOST_IMAGES];

static MappedImage mapping_of(const struct dl_phdr_info *file) {
    MappedImage image = {.shift = file->dlpi_addr, .start = UINTPTR_MAX};
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;

        uintptr_t start = image.shift + segment->p_vaddr;
        image.start = MIN(image.start, start);
        image.end = MAX(image.end, start + segment->p_memsz);
    }
    return image;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int note_file(struct dl_phdr_info *file, size_t size, void *data) {
    (void)size;
    const RuntimeConfig *config = data;
    if (images[0].end == 0)
        images[0] = mapping_of(file);

    for (int image = 1; image < MOST_IMAGES && config->module_counts[image]; image++)
        if (is_same_file(file->dlpi_name, records_image_path(config->folder, image).s))
            images[image] = mapping_of(file);
    return 0;
}

void images_find(const RuntimeConfig *config) {
    RuntimeConfig copy = *config; // the callback's data cannot be const
    dl_iterate_phdr(note_file, &copy);
}

ImageAddress images_locate(uintptr_t address) {
    for (int image = 0; image < MOST_IMAGES && images[image].end; image++)
        if (address >= images[image].start && address < images[image].end)
            return (ImageAddress){.image = image, .offset = address - images[image].shift};
    return (ImageAddress){.image = -1};
}
