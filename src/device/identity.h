/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which device is which on one host, from amd-smi list or static, or nvidia-smi --query-gpu. */
#ifndef GPW_DEVICE_IDENTITY_H
#define GPW_DEVICE_IDENTITY_H

#include "base/names.h"
#include "base/pool.h"
#include "device/pci.h"
#include "io/file.h"

struct gpw_identity_device {
	const char *gpu;
	const char *uuid;   /* NULL when unknown */
	const char *serial; /* of the board; NULL when unknown */
	int64_t pci;
	char address[GPW_PCI_TEXT_BYTES]; /* the same as text; may be empty */
	double cap_w;			  /* NAN when unknown */
	bool dual_die;	 /* MI250 class: two devices a board, of which the first reports for both */
	bool secondary;	 /* another device of its board speaks for it */
	bool second_die; /* it seems to be one, though no serial number proves it */
	size_t speaker;	 /* the device that speaks for its board, which may be itself */
	bool shares_board;
	bool board_is_by_uuid; /* neither an address nor a serial number shows its board */
};

/* A zeroed identity is empty. */
struct gpw_identity {
	GPW_ARRAY(struct gpw_identity_device) devices;
	struct gpw_names by_gpu;
	struct gpw_pool pool;
	bool repeats;  /* the file lists some GPU twice */
	bool averages; /* its models report only an average of their power */
};

/* Free the identity even after a failure. */
GPW_MUST_USE int gpw_identity_load(struct gpw_identity *identity, struct gpw_file file,
				   struct gpw_error *err);
void gpw_identity_free(struct gpw_identity *identity);

/* NULL when it is not listed. */
const struct gpw_identity_device *gpw_identity_find(const struct gpw_identity *identity,
						    struct gpw_span gpu);

/* How PowerX ends the names of identity files, the best first. */
#define GPW_IDENTITY_ENDINGS 3
extern const char *const gpw_identity_endings[GPW_IDENTITY_ENDINGS];

/* The identity file that lies beside a log under one of PowerX's names, or NULL. */
const char *gpw_identity_beside(struct gpw_pool *pool, struct gpw_file log);

/* False for what tools write in place of an id: nothing, N/A, [Not Supported], none. */
bool gpw_is_known_id(struct gpw_span text);

/* False also for the zeros that a virtual GPU has in place of a UUID. */
bool gpw_is_real_uuid(struct gpw_span text);

/* True only for one with enough hexadecimal digits to be no other GPU's; "REDACTED" is not. */
bool gpw_is_unique_uuid(struct gpw_span text);

/* The 3 of "card3" or of "3.0"; any other id as it is. */
struct gpw_span gpw_plain_gpu_id(struct gpw_span id);

#endif
