/* Carries a member's connection to another party. For threads and callbacks see net/tls.h.
 *
 * The member opens TLS for CV_PURPOSE_RELAY and sends one note, which names a party. The relay
 * dials that party, or asks it over the link to call back with a token, and answers with one note.
 * After "joined", all ends drop this TLS and keep their sockets, and the relay copies bytes between
 * its two. Those are the member's own TLS with the party, which the relay can neither read nor
 * change.
 *
 *   note = kind:u8 body:511    The body is text or a token, filled up with zeros. */
#ifndef CV_NET_RELAY_H
#define CV_NET_RELAY_H

#include "net/links.h"
#include "net/stream.h"

enum { CV_NOTE_REACH = 1, CV_NOTE_CALLING_BACK, CV_NOTE_JOINED, CV_NOTE_REFUSED };
enum { CV_NOTE_BODY_SIZE = 511 };

/* A note that is being read. A zeroed one has nothing yet. */
typedef struct cv_note {
    size_t filled;
    uint8_t bytes[1 + CV_NOTE_BODY_SIZE];
} cv_note;

/* Cuts a body that is too long. */
void cv_note_send(cv_stream *stream, uint8_t kind, const void *body, size_t size);

/* Returns true at the call that makes the note whole. More bytes after that fail the stream. */
bool cv_note_read(cv_note *note, cv_stream *stream);

/* The body as printable text. */
void cv_note_text(const cv_note *note, char out[CV_NOTE_BODY_SIZE + 1]);

typedef struct cv_relay cv_relay;

cv_status cv_relay_new(cv_tls *tls, cv_links *links, cv_relay **out);

/* Takes over `stream`, even on failure. */
cv_status cv_relay_accept(cv_relay *relay, cv_stream *stream);

/* Ends what it carries for members whom the cluster no longer lists. */
void cv_relay_readmit(cv_relay *relay);

/* Ends all that it carries. Accepts NULL. */
void cv_relay_close(cv_relay *relay);

#endif
