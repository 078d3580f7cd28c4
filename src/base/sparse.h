// A large array of pages, of which only those in use take any memory or time. A Sparse owns its
// pages. Any number of threads may find and add pages at once.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { SPARSE_TABLE_PAGES = 512 };

typedef struct {
    _Atomic(void *) pages[SPARSE_TABLE_PAGES];
} SparseTable;

// A zeroed Sparse is closed, and may be closed again.
typedef struct {
    _Atomic(SparseTable *) *tables;
    size_t table_count;
} Sparse;

// Opens an array with no pages yet, whose pages will be numbered from 0 to `last`.
Sparse sparse_open(size_t last);
void sparse_close(Sparse *sparse);

// Closes an array without freeing its pages, for a caller that frees them in some other way.
void sparse_close_keeping_pages(Sparse *sparse);

static inline bool sparse_is_open(const Sparse *sparse) {
    return sparse->tables;
}

// Returns a page, or NULL if it has not been added.
static inline void *sparse_find(const Sparse *sparse, size_t index) {
    SparseTable *table =
        atomic_load_explicit(&sparse->tables[index / SPARSE_TABLE_PAGES], memory_order_acquire);
    if (!table)
        return NULL;
    return atomic_load_explicit(&table->pages[index % SPARSE_TABLE_PAGES], memory_order_acquire);
}

// Adds a page, and returns the page that is now at `index`. If another thread has added one first,
// that one is returned, and `page` is freed.
void *sparse_add(const Sparse *sparse, size_t index, void *page);

// Finds a page, or adds a zeroed one. Returns NULL if there is no memory for that.
void *sparse_get(const Sparse *sparse, size_t index, size_t page_bytes);

// Returns the first page from `*index` on, and sets `*index` to its number. Returns NULL after the
// last page.
void *sparse_next(const Sparse *sparse, size_t *index);
