// Each build has a folder of its own, which is never changed once it is done. So several processes
// can share the cache with no lock. A *manifest* is a text file, named by a digest of the entry's
// key. It names the build's folder, and has a digest of each file that the build read:
//
//     manifest = folder "\n" (digest " " path "\n")*
//
// The modification time of a manifest, a folder or an unpacked file tells when it was last used.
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

enum {
    // Whatever has not been used for this long is removed.
    KEPT_SECONDS = 14 * 24 * 3600,
    // A build that is out of date stays for this long, since its program may still be running.
    REPLACED_SECONDS = 3600,
    // An unpacked file is dated this far back, so that it does not seem to be saved during a build.
    UNPACKED_AGE_SECONDS = 60,
    DIGEST_DIGITS = 16,
    MOST_OPEN_FOLDERS = 8,
};

// These stand in for the digest of a file that cannot be read, and of one whose bytes are in doubt.
enum { DIGEST_UNREADABLE = 0, DIGEST_IN_DOUBT = 1 };

typedef struct {
    const Cache *cache;
    const Path *folder;
    const Words *files;
} Manifest;

static bool fail_to_write(const char *path, Error *error) {
    return error_set(error, ERROR_WRITE,
                     "cannot keep compiled programs in '%.300s': %s; set XDG_CACHE_HOME to a "
                     "folder that can be written",
                     path, strerror(errno));
}

static Path root_folder(void) {
    const char *chosen = getenv("XDG_CACHE_HOME");
    if (chosen && *chosen == '/')
        return path_format("%s/warpglass", chosen);

    const char *home = getenv("HOME");
    return path_format("%s/.cache/warpglass", home ? home : "");
}

bool cache_open(Cache *cache, const Words *key, Error *error) {
    cache->root = root_folder();
    output_make_folders(cache->root.s);
    if (mkdir(cache->root.s, S_IRWXU) != 0 && errno != EEXIST)
        return fail_to_write(cache->root.s, error);

    uint64_t digest = 0;
    for (int i = 0; i < key->count; i++)
        digest = XXH3_64bits_withSeed(key->items[i], strlen(key->items[i]), digest);
    cache->manifest = path_format("%s/%016" PRIx64, cache->root.s, digest);

    // Linux takes the modification times of files from this clock.
    clock_gettime(CLOCK_REALTIME_COARSE, &cache->opened);
    return true;
}

static uint64_t digest_of_file(const char *path) {
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return DIGEST_UNREADABLE;

    uint64_t digest = XXH3_64bits(bytes, size);
    free(bytes);
    return digest;
}

// Dates a file or a folder as last used that many seconds ago.
static void set_age(const char *path, time_t seconds) {
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0);
}

// Checks each "digest path" line of a manifest against the file as it is now, and lists the paths.
static bool files_are_unchanged(char *lines, Words *files, Arena *arena) {
    while (lines && *lines && *lines != '\n') {
        char *after_digest;
        uint64_t digest = strtoull(strsep(&lines, "\n"), &after_digest, 16);
        if (!*after_digest)
            return false;

        const char *path = after_digest + strlen(" ");
        if (digest != digest_of_file(path))
            return false;
        words_add_copy(files, arena, path);
    }
    return true;
}

bool cache_find(const Cache *cache, Path *folder, Words *files, Arena *arena) {
    char *manifest = input_read(cache->manifest.s, NULL);
    if (!manifest)
        return false;

    char *lines = manifest;
    *folder = path_format("%s/%s", cache->root.s, strsep(&lines, "\n"));
    bool has_program = access(path_format("%s/program", folder->s).s, X_OK) == 0;
    bool is_good = lines && has_program && files_are_unchanged(lines, files, arena);
    free(manifest);
    if (!is_good)
        files->count = 0;

    set_age(cache->manifest.s, 0);

    // A folder that is out of date is made to look so old that it expires in REPLACED_SECONDS.
    set_age(folder->s, is_good ? 0 : KEPT_SECONDS - REPLACED_SECONDS);
    return is_good;
}

bool cache_new_folder(const Cache *cache, Path *folder, Error *error) {
    *folder = path_format("%s-XXXXXX", cache->manifest.s);
    if (!mkdtemp(folder->s))
        return fail_to_write(cache->root.s, error);
    return true;
}

// nftw calls this for each file, and for each folder once that is empty.
static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void cache_remove(const char *folder) {
    nftw(folder, remove_one, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

// Only what is named by a digest expires. Anything else in the root is left alone.
static bool has_expired(const Cache *cache, DIR *root, const char *name) {
    struct stat about;
    return strspn(name, "0123456789abcdef") == DIGEST_DIGITS &&
           fstatat(dirfd(root), name, &about, AT_SYMLINK_NOFOLLOW) == 0 &&
           about.st_mtime + KEPT_SECONDS < cache->opened.tv_sec;
}

static void remove_expired(const Cache *cache) {
    DIR *root = opendir(cache->root.s);
    if (!root)
        return;

    for (const struct dirent *entry = readdir(root); entry; entry = readdir(root))
        if (has_expired(cache, root, entry->d_name))
            cache_remove(path_format("%s/%s", cache->root.s, entry->d_name).s);
    closedir(root);
}

// Says whether a file was saved between `start` and now, or has gone. A time in the future comes
// from another machine's clock, and does not count.
static bool was_saved_since(const char *path, struct timespec start) {
    struct stat about;
    if (stat(path, &about) != 0)
        return true;
    if (about.st_mtime == start.tv_sec)
        return about.st_mtim.tv_nsec > start.tv_nsec;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return about.st_mtime > start.tv_sec && about.st_mtime <= now.tv_sec;
}

// If a file was saved during the build, the compiler may have read either version. Such a file gets
// a digest that will not match, so that the program is compiled again.
static bool write_manifest(FILE *stream, const void *data) {
    const Manifest *manifest = data;
    fprintf(stream, "%s\n", path_name(manifest->folder->s));
    for (int i = 0; i < manifest->files->count; i++) {
        const char *path = manifest->files->items[i];
        uint64_t digest = digest_of_file(path);
        if (was_saved_since(path, manifest->cache->opened))
            digest = DIGEST_IN_DOUBT;
        fprintf(stream, "%016" PRIx64 " %s\n", digest, path);
    }
    return true;
}

void cache_keep(const Cache *cache, const Path *folder, const Words *files) {
    // A manifest that cannot be written is no error: the program will only be compiled again.
    Manifest manifest = {.cache = cache, .folder = folder, .files = files};
    Error ignored = {0};
    output_write(cache->manifest.s, write_manifest, &manifest, &ignored);

    remove_expired(cache);
}

// Writes an embedded file into the cache, unless it is there already, and gives its path.
bool cache_unpack(const Cache *cache, const Embedded *file, Path *path, Error *error) {
    uint64_t digest = XXH3_64bits(file->bytes, embedded_size(file));
    *path = path_format("%s/%016" PRIx64 "-%s", cache->root.s, digest, path_name(file->name));
    if (access(path->s, R_OK) != 0 && !output_write_file(path->s, file, error))
        return false;

    set_age(path->s, UNPACKED_AGE_SECONDS);
    return true;
}
