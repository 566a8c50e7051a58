/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void gpw_error_vset(struct gpw_error *err, enum gpw_status status, const char *source,
		    uint64_t line, const char *format, va_list args)
{
	/* Built aside, so that the arguments may point into *err. */
	struct gpw_error fresh = { .status = status, .line = line };

	snprintf(fresh.source, sizeof fresh.source, "%s", source ? source : "");
	vsnprintf(fresh.text, sizeof fresh.text, format, args);
	*err = fresh;
}

void gpw_error_set(struct gpw_error *err, enum gpw_status status, const char *source, uint64_t line,
		   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	gpw_error_vset(err, status, source, line, format, args);
	va_end(args);
}

static const char *remedy(int number)
{
	switch (number) {
	case ENOENT:
	case ENOTDIR:
	case ELOOP:
		return "check the path";
	case EISDIR:
		return "name a file";
	case EACCES:
	case EPERM:
	case EROFS:
		return "check the permissions of the file and its folder";
	case ENOMEM:
		return "free some memory";
	case ENOSPC:
	case EDQUOT:
	case EFBIG:
		return "free some space, or write elsewhere";
	default:
		return "check the file and its device, then try again";
	}
}

void gpw_error_set_errno(struct gpw_error *err, const char *source, const char *action)
{
	int number = errno;
	enum gpw_status status = GPW_E_IO;
	char cause[128];

	if (number == ENOENT || number == ENOTDIR)
		status = GPW_E_MISSING;
	else if (number == ENOMEM)
		status = GPW_E_MEMORY;
	gpw_error_set(err, status, source, 0, "cannot %s: %s; %s", action,
		      strerror_r(number, cause, sizeof cause), remedy(number));
}
