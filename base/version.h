/* The release that covey, coveyd and libcovey report. */
#ifndef CV_BASE_VERSION_H
#define CV_BASE_VERSION_H

#define CV_VERSION "0.1.0"

#endif
