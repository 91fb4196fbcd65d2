/* A hash table of records named by 128-bit tags. Records embed their entry. Not thread-safe. */
#ifndef CV_MPC_TAG_TABLE_H
#define CV_MPC_TAG_TABLE_H

#include "crypto/prg.h"

typedef struct cv_tag_entry {
    cv_block128 tag;
    struct cv_tag_entry *next;
} cv_tag_entry;

typedef struct cv_tag_table {
    cv_tag_entry **buckets;
    unsigned bucket_bits;
    size_t count;
    uint64_t salt[4]; /* peers choose tags, and must not be able to fill one bucket */
} cv_tag_table;

cv_status cv_tag_table_init(cv_tag_table *table);

/* Frees the table, not its records. Accepts a zeroed one. */
void cv_tag_table_free(cv_tag_table *table);

cv_tag_entry *cv_tag_find(const cv_tag_table *table, cv_block128 tag);

/* The tag must not be in the table yet. */
void cv_tag_insert(cv_tag_table *table, cv_tag_entry *entry);
void cv_tag_remove(cv_tag_table *table, cv_tag_entry *entry);

/* Calls `visit`, which may free the record it is given, but must not otherwise touch the table. */
void cv_tag_each(const cv_tag_table *table, void (*visit)(cv_tag_entry *entry));

#endif
