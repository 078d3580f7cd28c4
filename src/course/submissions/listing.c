// Students hand in single files, folders, archives, and archives within archives. All become one
// flat list, in which only *code*, a source or a header, has its bytes. Nothing is unpacked to the
// disk, so a path in an archive can do no harm. A link is never followed, since it could lead to
// the reference.
//
// A small archive can unpack to a vast size. So what is read is charged to a *budget*. The named
// path has one, and so has each archive in it, so that one student's cannot use up the class's.
// What cannot be read is listed with a *problem*, and the rest of the listing goes on.
#include "course/submissions/listing.h"

#include "base/input.h"
#include "course/submissions/archive_reader.h"
#include "course/submissions/file_names.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    MOST_NESTED_ARCHIVES = 4,
    MOST_INNER_ARCHIVE_BYTES = 256 << 20, // an archive within another is read into memory
    LONGEST_LISTED_PATH = 1000,
};

typedef struct {
    uint64_t files;
    uint64_t unpacked_bytes; // of all that is in archives; even skipping it may take unpacking
    uint64_t code_bytes;
} ListingCost;

static const ListingCost limit_of_named_path = {
    .files = 200000,
    .unpacked_bytes = (uint64_t)16 << 30,
    .code_bytes = 512 << 20,
};
static const ListingCost limit_of_inner_archive = {
    .files = 10000,
    .unpacked_bytes = 1 << 30,
    .code_bytes = LISTING_MOST_CODE_BYTES,
};

// The reading of the named path, or of one archive in it.
typedef struct Lister {
    Listing *listing;
    Arena *arena;
    const ListingCost *limit;
    ListingCost spent;
    struct Lister *outer; // that of the folder or archive that holds this one, or NULL
    int archive_depth;    // how many archives are open, with this one
} Lister;

// Charges a cost to a lister's budget, and to those around it. If it fails, those around it are not
// charged.
static bool spend(Lister *lister, ListingCost cost, Error *error) {
    for (; lister; lister = lister->outer) {
        const ListingCost *limit = lister->limit;
        ListingCost *spent = &lister->spent;
        spent->files += cost.files;
        spent->unpacked_bytes += MIN(cost.unpacked_bytes, limit->unpacked_bytes + 1);
        spent->code_bytes += cost.code_bytes;

        if (spent->files > limit->files)
            return error_set(error, ERROR_OVER_LIMIT, "it has over %s files",
                             text_count(limit->files).s);
        if (spent->unpacked_bytes > limit->unpacked_bytes)
            return error_set(error, ERROR_OVER_LIMIT, "it unpacks to over %s",
                             text_bytes(limit->unpacked_bytes).s);
        if (spent->code_bytes > limit->code_bytes)
            return error_set(error, ERROR_OVER_LIMIT, "it has over %s of sources and headers",
                             text_bytes(limit->code_bytes).s);
    }
    return true;
}

static ListedFile *add_file(Lister *lister, const char *path) {
    ListedFile *file = ARRAY_PUSH(lister->listing);
    file->path = arena_string(lister->arena, path, strlen(path));
    return file;
}

static void add_problem(Lister *lister, const char *path, const char *problem) {
    add_file(lister, path)->problem = arena_string(lister->arena, problem, strlen(problem));
}

static bool add_code(Lister *lister, const char *path, const void *bytes, size_t size,
                     Error *error) {
    if (!spend(lister, (ListingCost){.code_bytes = size}, error))
        return false;

    const char *copy = arena_string(lister->arena, size ? bytes : "", size);
    add_file(lister, path)->code = (Embedded){.bytes = copy, .end = copy + size};
    return true;
}

// Returns the lister for an archive that lies in the folder or archive of `outer`.
static Lister inner_lister(Lister *outer) {
    return (Lister){
        .listing = outer->listing,
        .arena = outer->arena,
        .limit = &limit_of_inner_archive,
        .outer = outer,
        .archive_depth = outer->archive_depth + 1,
    };
}

// Archives.

// Adds an entry's own path to that of its archive. Either kind of slash divides it, and parts such
// as ".." are dropped. It returns false if the entry is clutter, such as a hidden file.
static bool join_entry_path(Path *path, const char *own_path) {
    Path parts = path_format("%s", own_path);
    char *rest = parts.s;
    for (const char *part = strsep(&rest, "/\\"); part; part = strsep(&rest, "/\\")) {
        bool is_only_dots = part[strspn(part, ".")] == '\0';
        if (is_only_dots)
            continue;
        if (file_name_is_clutter(part))
            return false;
        *path = path_format("%s/%s", path->s, part);
    }
    return true;
}

static void list_archive(Lister *lister, ArchiveReader *reader, const char *path, Error *failure);

// Lists the archive that is the current entry of another.
static void list_inner_archive(Lister *lister, ArchiveReader *outer_reader, const char *path) {
    if (lister->archive_depth == MOST_NESTED_ARCHIVES) {
        add_problem(lister, path, "it is inside too many other archives");
        return;
    }

    Packet bytes = {0};
    Error failure = {0};
    ArchiveReader *reader = NULL;
    if (archive_reader_read(outer_reader, MOST_INNER_ARCHIVE_BYTES, &bytes, &failure))
        reader = archive_reader_open_bytes(&bytes, &failure);

    Lister inner = inner_lister(lister);
    list_archive(&inner, reader, path, &failure);
    free(bytes.bytes);
}

// Lists an archive's current entry, a regular file. It fails only if the budget is spent.
static bool list_entry(Lister *lister, ArchiveReader *reader, const char *path, Error *error) {
    if (archive_reader_takes(path)) {
        list_inner_archive(lister, reader, path);
        return true;
    }
    if (!file_name_is_code(path)) {
        add_file(lister, path);
        return true;
    }

    Packet bytes = {0};
    Error failure = {0};
    bool is_within_budget = true;
    if (archive_reader_read(reader, LISTING_MOST_CODE_BYTES, &bytes, &failure))
        is_within_budget = add_code(lister, path, bytes.bytes, bytes.size, error);
    else
        add_problem(lister, path, failure.message);
    free(bytes.bytes);
    return is_within_budget;
}

static void list_entries(Lister *lister, ArchiveReader *reader, const char *path, Error *failure) {
    ArchiveEntry entry;
    while (archive_reader_next(reader, &entry, failure)) {
        if (!spend(lister, (ListingCost){.files = 1, .unpacked_bytes = entry.size}, failure))
            return;

        Path entry_path = path_format("%s", path);
        if (!entry.is_file || !join_entry_path(&entry_path, entry.path))
            continue;
        if (strlen(entry_path.s) > LONGEST_LISTED_PATH)
            add_problem(lister, path, "a path in it is too long");
        else if (!list_entry(lister, reader, entry_path.s, failure))
            return;
    }
}

// Lists an archive and closes its reader. If that is NULL, `failure` says why it did not open.
static void list_archive(Lister *lister, ArchiveReader *reader, const char *path, Error *failure) {
    int listed_before = lister->listing->count;
    if (reader) {
        list_entries(lister, reader, path, failure);
        archive_reader_close(reader);
    }
    if (failure->code)
        add_problem(lister, path, failure->message);
    else if (lister->listing->count == listed_before)
        add_file(lister, path); // so that whoever handed in an empty archive is not overlooked
}

// The disk.

// Lists a regular file, under `path`. It fails only if the budget is spent.
static bool list_disk_file(Lister *lister, const FTSENT *file, const char *path, Error *error) {
    if (archive_reader_takes(path)) {
        Lister inner = inner_lister(lister);
        if (file->fts_level == FTS_ROOTLEVEL)
            inner.limit = &limit_of_named_path;

        Error failure = {0};
        list_archive(&inner, archive_reader_open_file(file->fts_path, &failure), path, &failure);
        return true;
    }
    if (!file_name_is_code(path)) {
        add_file(lister, path);
        return true;
    }
    if (file->fts_statp->st_size > LISTING_MOST_CODE_BYTES) {
        add_problem(lister, path,
                    text_format("it is over %s", text_bytes(LISTING_MOST_CODE_BYTES).s).s);
        return true;
    }

    size_t size;
    char *bytes = input_read(file->fts_path, &size);
    if (!bytes)
        add_problem(lister, path, strerror(errno));
    bool is_within_budget = !bytes || add_code(lister, path, bytes, size, error);
    free(bytes);
    return is_within_budget;
}

// Lists what a walk of `root` comes to, with `name` in place of `root` in each path.
static bool list_walk(Lister *lister, FTS *walk, const char *root, const char *name, Error *error) {
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        if (!is_root && file_name_is_clutter(entry->fts_name)) {
            fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        if (!spend(lister, (ListingCost){.files = 1}, error))
            return false;

        const char *below = entry->fts_path + strlen(root);
        Path path = is_root ? path_format("%s", name)
                            : path_format("%s/%s", name, below + strspn(below, "/"));
        if (entry->fts_errno)
            add_problem(lister, path.s, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_SL && file_name_is_code(path.s))
            add_problem(lister, path.s, "it is a symbolic link");
        else if (entry->fts_info == FTS_F && !list_disk_file(lister, entry, path.s, error))
            return false;
    }
    return true;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

Listing listing_read(const char *path, const char *name, Arena *arena) {
    Listing listing = {0};
    Lister lister = {.listing = &listing, .arena = arena, .limit = &limit_of_named_path};

    // The path itself comes from the lecturer, so that alone may be a link.
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk) {
        add_problem(&lister, name, strerror(errno));
        return listing;
    }

    Error failure = {0};
    if (!list_walk(&lister, walk, path, name, &failure))
        add_problem(&lister, name, failure.message);
    fts_close(walk);
    return listing;
}

uint64_t listing_digest(const Listing *listing) {
    uint64_t digest = 0;
    for (int i = 0; i < listing->count; i++) {
        const Embedded *code = &listing->items[i].code;
        if (code->bytes)
            digest = XXH3_64bits_withSeed(code->bytes, embedded_size(code), digest);
    }
    return digest;
}
