// A large array of pages, of which only those in use take any memory or time. The Sparse owns its
// pages. Any number of threads may find and add pages at once.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { SPARSE_TABLE_PAGES = 512 };

typedef struct {
    _Atomic(void *) pages[SPARSE_TABLE_PAGES];
} SparseTable;

// Zero is a closed one.
typedef struct {
    _Atomic(SparseTable *) *tables;
    size_t table_count;
} Sparse;

// Its pages are numbered from 0 to `last`.
Sparse sparse_open(size_t last);
void sparse_close(Sparse *sparse);
void sparse_close_table(Sparse *sparse); // for pages that have another owner

// NULL if the page has not been added.
static inline void *sparse_find(const Sparse *sparse, size_t index) {
    SparseTable *table =
        atomic_load_explicit(&sparse->tables[index / SPARSE_TABLE_PAGES], memory_order_acquire);
    return table ? atomic_load_explicit(&table->pages[index % SPARSE_TABLE_PAGES],
                                        memory_order_acquire)
                 : NULL;
}

// Takes a page from malloc, or NULL. Returns the page that is now there, which is another if
// another thread came first.
void *sparse_add(const Sparse *sparse, size_t index, void *page);

// Finds a page, or adds a zeroed one. NULL if there is no memory for that.
void *sparse_get(const Sparse *sparse, size_t index, size_t page_bytes);

// Returns the first page from `*index` on, and sets `*index` to its number. NULL after the last.
void *sparse_next(const Sparse *sparse, size_t *index);
