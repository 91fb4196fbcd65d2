/* Sealed files: whatever a daemon keeps of shares, inputs and results. Each has a random name that
 * is sealed into it, and is written once.
 *
 * Any thread may call, and one at a time may use a sealer or an unsealer. Writing, finishing and
 * reading block, so a daemon does them on a worker. A full disk or limit is CV_ERR_LIMIT. A file
 * that is missing, cut, altered or another's is CV_ERR_DAMAGED, and the message has its path. */
#ifndef CV_DAEMON_STORE_VAULT_H
#define CV_DAEMON_STORE_VAULT_H

#include "base/bytes.h"
#include <protobuf-c/protobuf-c.h>

#include "base/id.h"
#include "crypto/hash.h"

typedef struct cv_vault cv_vault;
typedef struct cv_sealer cv_sealer;
typedef struct cv_unsealer cv_unsealer;

/* `folder` is the database's, which must be open. Refuses a key other than the one that the folder
 * was made with. With a NULL folder the files are in memory. They may take `limit` bytes in all. */
cv_status cv_vault_open(const char *folder, const cv_digest *key, size_t limit, cv_vault **out);

/* After every sealer and unsealer has been freed. Accepts NULL. */
void cv_vault_close(cv_vault *vault);

/* The bytes that files take or have reserved. */
size_t cv_vault_usage(const cv_vault *vault);

/* Fails, with the numbers, unless `size` more bytes fit in the limit and on the disk. */
cv_status cv_vault_check_room(const cv_vault *vault, size_t size);

/* Starts a file of exactly `size` bytes, and reserves room for it. It leaves the last megabytes of
 * the disk to the catalogue. */
cv_status cv_sealer_new(cv_vault *vault, size_t size, cv_sealer **out);
cv_status cv_sealer_write(cv_sealer *sealer, const void *data, size_t size);

/* After the last byte. On success the file is on the disk for good, under the name `out_file`. */
cv_status cv_sealer_finish(cv_sealer *sealer, cv_id *out_file);

/* A slip is a short file that its owner keeps in the catalogue, sealed all the same. It costs no
 * sync of its own, and neither writing nor reading it blocks. */
enum { CV_SLIP_SIZE = 8 << 10 };

/* As cv_sealer_new, but makes a slip if the size allows. */
cv_status cv_sealer_new_or_slip(cv_vault *vault, size_t size, cv_sealer **out);

/* Once finished: the slip, until the sealer is freed. No bytes if it made a file. */
ProtobufCBinaryData cv_sealer_slip(const cv_sealer *sealer);

cv_status cv_unsealer_of_slip(cv_vault *vault, const cv_id *file, ProtobufCBinaryData slip,
                              cv_unsealer **out);

/* Erases the file unless it was finished. Accepts NULL. */
void cv_sealer_free(cv_sealer *sealer);

/* Reads from the start. No byte is given out before it has been authenticated. `is_last_use` lets a
 * file in memory shrink as it is read, after which it reads as missing. A file that is erased
 * meanwhile stays readable. */
cv_status cv_unsealer_new(cv_vault *vault, const cv_id *file, bool is_last_use, cv_unsealer **out);
size_t cv_unsealer_left(const cv_unsealer *unsealer);

/* Reading past the end is CV_ERR_DAMAGED. A NULL `out` skips the bytes. */
cv_status cv_unsealer_read(cv_unsealer *unsealer, void *out, size_t size);

/* Accepts NULL. */
void cv_unsealer_free(cv_unsealer *unsealer);

/* Does not wait for the disk, and accepts a file that is not there. */
void cv_vault_erase(cv_vault *vault, const cv_id *file);

/* Appends the cv_id of each file to `out`, which the caller frees even on failure. Blocks. */
cv_status cv_vault_list(cv_vault *vault, cv_bytes *out);

#endif
