/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The names of the roles. */
#include "device/role.h"

const char *gpw_role_name(enum gpw_role role)
{
	static const char *const names[GPW_ROLE_COUNT] = { NULL, "prefill", "decode", "aggregate" };

	return names[role];
}

enum gpw_role gpw_role_named(struct gpw_span name)
{
	for (enum gpw_role role = GPW_PREFILL; role < GPW_ROLE_COUNT; role++)
		if (gpw_span_is_nocase(name, gpw_role_name(role)))
			return role;
	return gpw_span_is_nocase(name, "agg") ? GPW_AGGREGATE : GPW_NO_ROLE;
}
