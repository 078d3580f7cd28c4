// This is a page table with two levels: an array of tables, each of which points to pages. Tables
// and pages are put in place by compare-and-swap and never move, so no lock is needed. When two
// threads make the same one, the loser frees its own.
#include "base/sparse.h"

#include "base/memory.h"

#include <stdlib.h>

Sparse sparse_open(size_t last) {
    size_t count = last / SPARSE_TABLE_PAGES + 1;
    return (Sparse){
        .tables = memory_alloc(count, sizeof(_Atomic(SparseTable *))),
        .table_count = count,
    };
}

static void free_pages(SparseTable *table) {
    for (int i = 0; i < SPARSE_TABLE_PAGES; i++) {
        void *page = atomic_load_explicit(&table->pages[i], memory_order_relaxed);
        if (page) // Most are absent, and this test is much quicker than the call.
            free(page);
    }
}

void sparse_close(Sparse *sparse) {
    for (size_t i = 0; i < sparse->table_count; i++)
        if (sparse->tables[i])
            free_pages(sparse->tables[i]);
    sparse_close_keeping_pages(sparse);
}

void sparse_close_keeping_pages(Sparse *sparse) {
    for (size_t i = 0; i < sparse->table_count; i++)
        free(sparse->tables[i]);
    free(sparse->tables);
    *sparse = (Sparse){0};
}

// Returns the table for a page, and makes it if there is none.
static SparseTable *table_for(const Sparse *sparse, size_t index) {
    _Atomic(SparseTable *) *place = &sparse->tables[index / SPARSE_TABLE_PAGES];
    SparseTable *existing = atomic_load(place);
    if (existing)
        return existing;

    SparseTable *made = memory_alloc(1, sizeof *made);
    if (atomic_compare_exchange_strong(place, &existing, made))
        return made;
    free(made);
    return existing;
}

// Puts a page at an index and returns it. If one is there already, it frees `page` and returns that
// one.
void *sparse_add(const Sparse *sparse, size_t index, void *page) {
    SparseTable *table = table_for(sparse, index);
    void *existing = NULL;
    if (atomic_compare_exchange_strong(&table->pages[index % SPARSE_TABLE_PAGES], &existing, page))
        return page;
    free(page);
    return existing;
}

void *sparse_get(const Sparse *sparse, size_t index, size_t page_bytes) {
    void *page = sparse_find(sparse, index);
    return page ? page : sparse_add(sparse, index, calloc(1, page_bytes));
}

// Returns the first page at or after `*index`, and moves the index to it. Returns NULL if there is
// none.
void *sparse_next(const Sparse *sparse, size_t *index) {
    while (*index / SPARSE_TABLE_PAGES < sparse->table_count) {
        void *page = sparse_find(sparse, *index);
        if (page)
            return page;

        size_t table = *index / SPARSE_TABLE_PAGES;
        *index = sparse->tables[table] ? *index + 1 : (table + 1) * SPARSE_TABLE_PAGES;
    }
    return NULL;
}
