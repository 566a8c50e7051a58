/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How every call of libgpw fails. See libgpw(3). */
#ifndef GPW_ERROR_H
#define GPW_ERROR_H

#include <stdint.h>

#if defined(__GNUC__)
#define GPW_MUST_USE __attribute__((warn_unused_result))
#else
#define GPW_MUST_USE
#endif

/* Later releases may add values at the end. */
enum gpw_status {
	GPW_OK,		 /* only in a zeroed struct gpw_error */
	GPW_E_USAGE,	 /* an option is wrong, or one that is needed is absent */
	GPW_E_MISSING,	 /* no such file */
	GPW_E_IO,	 /* the system refused a read or a write */
	GPW_E_FORMAT,	 /* the input is not of a kind that the call reads */
	GPW_E_DAMAGED,	 /* the input is cut or corrupt */
	GPW_E_AMBIGUOUS, /* the input can be read in two ways; the text names the option */
	GPW_E_LIMIT,	 /* a limit of gpw(7) is exceeded */
	GPW_E_MEMORY,
};

/*
 * Filled by a call that returns -1; after any other outcome it means nothing. It owns no memory,
 * and is the one struct that callers allocate, so it never grows. Longer text is cut.
 */
struct gpw_error {
	enum gpw_status status;
	uint64_t line;	   /* from 1; 0 when no line is at fault */
	char source[1024]; /* the file, or "" */
	char text[1024];   /* "what is wrong; what to do", for a person: the wording may change */
};

#endif
