#include "base/sparse.h"

#include "base/memory.h"

#include <stdlib.h>

Sparse sparse_open(size_t last) {
    size_t count = last / SPARSE_TABLE_PAGES + 1;
    return (Sparse){.tables = memory_alloc(count, sizeof(_Atomic(SparseTable *))),
                    .table_count = count};
}

void sparse_close(Sparse *sparse) {
    for (size_t i = 0; i < sparse->table_count; i++) {
        SparseTable *table = sparse->tables[i];
        for (int j = 0; table && j < SPARSE_TABLE_PAGES; j++)
            if (atomic_load_explicit(&table->pages[j], memory_order_relaxed))
                free(table->pages[j]);
    }
    sparse_close_table(sparse);
}

void sparse_close_table(Sparse *sparse) {
    for (size_t i = 0; i < sparse->table_count; i++)
        free(sparse->tables[i]);
    free(sparse->tables);
    *sparse = (Sparse){0};
}

void *sparse_add(const Sparse *sparse, size_t index, void *page) {
    SparseTable *table = sparse->tables[index / SPARSE_TABLE_PAGES];
    if (!table) {
        SparseTable *made = memory_alloc(1, sizeof *made);
        if (atomic_compare_exchange_strong(&sparse->tables[index / SPARSE_TABLE_PAGES], &table,
                                           made))
            table = made;
        else
            free(made);
    }
    void *first = NULL;
    if (atomic_compare_exchange_strong(&table->pages[index % SPARSE_TABLE_PAGES], &first, page))
        return page;
    free(page);
    return first;
}

void *sparse_get(const Sparse *sparse, size_t index, size_t page_bytes) {
    void *page = sparse_find(sparse, index);
    return page ? page : sparse_add(sparse, index, calloc(1, page_bytes));
}

void *sparse_next(const Sparse *sparse, size_t *index) {
    while (*index / SPARSE_TABLE_PAGES < sparse->table_count) {
        void *page = sparse_find(sparse, *index);
        if (page)
            return page;
        *index = sparse->tables[*index / SPARSE_TABLE_PAGES]
                     ? *index + 1
                     : ROUND_UP(*index + 1, (size_t)SPARSE_TABLE_PAGES);
    }
    return NULL;
}
