#include "programs/toolchain/cache.h"

#include "base/input.h"
#include "base/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// What has not been used for so long goes. A build that has been replaced may still be running.
enum { KEPT_SECONDS = 14 * 24 * 3600, REPLACED_SECONDS = 3600 };

static bool cannot_use(const char *path, Error *error) {
    return error_set(error, ERROR_WRITE,
                     "cannot keep compiled programs in '%.300s': %s; set XDG_CACHE_HOME to a "
                     "folder that can be written",
                     path, strerror(errno));
}

bool cache_open(Cache *cache, const Words *key, Error *error) {
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    cache->root = chosen && *chosen == '/' ? path_format("%s/warpglass", chosen)
                                           : path_format("%s/.cache/warpglass", home ? home : "");
    output_make_folders(cache->root.s);
    if (mkdir(cache->root.s, 0700) != 0 && errno != EEXIST)
        return cannot_use(cache->root.s, error);
    uint64_t digest = 0;
    for (int i = 0; i < key->count; i++)
        digest = XXH3_64bits_withSeed(key->items[i], strlen(key->items[i]), digest);
    cache->manifest = path_format("%s/%016" PRIx64, cache->root.s, digest);
    clock_gettime(CLOCK_REALTIME_COARSE, &cache->opened);
    return true;
}

// 0 if it can't be read.
static uint64_t digest_of(const char *path) {
    size_t size;
    char *bytes = input_read(path, &size);
    uint64_t digest = bytes ? XXH3_64bits(bytes, size) : 0;
    free(bytes);
    return digest;
}

static void touch(const char *path, time_t age) {
    struct timespec then = {.tv_sec = time(NULL) - age};
    utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0);
}

// manifest = folder "\n" (digest " " path "\n")*
bool cache_find(const Cache *cache, Path *folder, Words *files, Arena *arena) {
    char *text = input_read(cache->manifest.s, NULL);
    char *rest = text;
    if (!text)
        return false;
    *folder = path_format("%s/%s", cache->root.s, strsep(&rest, "\n"));
    bool is_good = rest && access(path_format("%s/program", folder->s).s, X_OK) == 0;
    for (char *line; is_good && (line = strsep(&rest, "\n")) && *line;) {
        uint64_t digest = strtoull(line, &line, 16);
        is_good = *line++ && digest == digest_of(line);
        if (is_good)
            *ARRAY_PUSH(files) = arena_string(arena, line, strlen(line));
    }
    free(text);
    touch(cache->manifest.s, 0);
    touch(folder->s, is_good ? 0 : KEPT_SECONDS - REPLACED_SECONDS);
    files->count = is_good ? files->count : 0;
    return is_good;
}

bool cache_new_folder(const Cache *cache, Path *folder, Error *error) {
    *folder = path_format("%s-XXXXXX", cache->manifest.s);
    return mkdtemp(folder->s) || cannot_use(cache->root.s, error);
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void cache_remove(const char *folder) {
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void clear_out(const Cache *cache) {
    DIR *root = opendir(cache->root.s);
    struct stat about;
    for (const struct dirent *entry; root && (entry = readdir(root));)
        if (strspn(entry->d_name, "0123456789abcdef") == 16 &&
            fstatat(dirfd(root), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0 &&
            about.st_mtime + KEPT_SECONDS < cache->opened.tv_sec)
            cache_remove(path_format("%s/%s", cache->root.s, entry->d_name).s);
    if (root)
        closedir(root);
}

typedef struct {
    const Cache *cache;
    const Path *folder;
    const Words *files;
} Manifest;

// A file that was saved during the build may have been read before or after, so it gets no digest.
static bool write_manifest(FILE *stream, const void *data) {
    const Manifest *manifest = data;
    struct timespec opened = manifest->cache->opened;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    fprintf(stream, "%s\n", path_name(manifest->folder->s));
    for (int i = 0; i < manifest->files->count; i++) {
        const char *path = manifest->files->items[i];
        uint64_t digest = digest_of(path);
        struct stat about;
        bool is_settled = stat(path, &about) == 0 &&
                          (about.st_mtime != opened.tv_sec
                               ? about.st_mtime < opened.tv_sec || about.st_mtime > now.tv_sec
                               : about.st_mtim.tv_nsec <= opened.tv_nsec);
        fprintf(stream, "%016" PRIx64 " %s\n", is_settled ? digest : 1, path);
    }
    return true;
}

// If it can't be written, the program is only compiled again.
void cache_keep(const Cache *cache, const Path *folder, const Words *files) {
    output_write(cache->manifest.s, write_manifest,
                 &(Manifest){.cache = cache, .folder = folder, .files = files}, &(Error){0});
    clear_out(cache);
}

bool cache_unpack(const Cache *cache, const Embedded *file, Path *path, Error *error) {
    *path = path_format("%s/%016" PRIx64 "-%s", cache->root.s,
                        XXH3_64bits(file->bytes, embedded_size(file)), path_name(file->name));
    bool is_there = access(path->s, R_OK) == 0 || output_write_file(path->s, file, error);
    touch(path->s, 60); // in use, but not new to a build that reads it
    return is_there;
}
