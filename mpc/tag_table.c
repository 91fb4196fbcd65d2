#include "mpc/tag_table.h"

#include <stdlib.h>

#include "crypto/random.h"

enum { FIRST_BUCKET_BITS = 6 };

/* Multiply-shift hashing of the four 32-bit quarters. */
static cv_tag_entry **bucket_of(const cv_tag_table *table, cv_block128 tag) {
    uint64_t sum = table->salt[0] * (uint32_t)tag.low + table->salt[1] * (tag.low >> 32) +
                   table->salt[2] * (uint32_t)tag.high + table->salt[3] * (tag.high >> 32);
    return &table->buckets[sum >> (64 - table->bucket_bits)];
}

cv_status cv_tag_table_init(cv_tag_table *table) {
    *table = (cv_tag_table){.bucket_bits = FIRST_BUCKET_BITS};
    cv_random(table->salt, sizeof table->salt);
    table->buckets = calloc((size_t)1 << table->bucket_bits, sizeof(cv_tag_entry *));
    CV_REQUIRE_MEMORY(table->buckets);
    return CV_OK;
}

void cv_tag_table_free(cv_tag_table *table) {
    free(table->buckets);
    *table = (cv_tag_table){0};
}

cv_tag_entry *cv_tag_find(const cv_tag_table *table, cv_block128 tag) {
    cv_tag_entry *entry = *bucket_of(table, tag);
    while (entry != NULL && (entry->tag.low != tag.low || entry->tag.high != tag.high))
        entry = entry->next;
    return entry;
}

static void link_entry(cv_tag_table *table, cv_tag_entry *entry) {
    cv_tag_entry **bucket = bucket_of(table, entry->tag);
    entry->next = *bucket;
    *bucket = entry;
}

/* Without memory for more buckets the table only gets slower. */
static void grow(cv_tag_table *table) {
    size_t old_count = (size_t)1 << table->bucket_bits;
    cv_tag_entry **old = table->buckets, **buckets = calloc(4 * old_count, sizeof(cv_tag_entry *));
    if (buckets == NULL)
        return;
    table->buckets = buckets;
    table->bucket_bits += 2;
    for (size_t i = 0; i < old_count; i++) {
        for (cv_tag_entry *entry = old[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    }
    free(old);
}

void cv_tag_insert(cv_tag_table *table, cv_tag_entry *entry) {
    if (++table->count >> table->bucket_bits != 0)
        grow(table);
    link_entry(table, entry);
}

void cv_tag_remove(cv_tag_table *table, cv_tag_entry *entry) {
    cv_tag_entry **link = bucket_of(table, entry->tag);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    table->count--;
}

void cv_tag_each(const cv_tag_table *table, void (*visit)(cv_tag_entry *entry)) {
    for (size_t i = 0; table->count > 0 && i < (size_t)1 << table->bucket_bits; i++) {
        for (cv_tag_entry *entry = table->buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            visit(entry);
        }
    }
}
