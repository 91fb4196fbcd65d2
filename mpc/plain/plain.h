/* The same fixed-point arithmetic with no secrecy at all: one party, whose share is the value. It
 * is for trying a program on sample data in the client's own process, and daemons refuse it. */
#ifndef CV_MPC_PLAIN_PLAIN_H
#define CV_MPC_PLAIN_PLAIN_H

#include "mpc/protocol.h"

extern const cv_protocol cv_plain;

#endif
