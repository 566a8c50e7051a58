/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The packets of a Perfetto file one by one, those within compressed packets included. */
#ifndef GPW_PERFETTO_PACKETS_H
#define GPW_PERFETTO_PACKETS_H

#include "io/input.h"

/* Zeroed but for `file`, it is at the start. */
struct gpw_packets {
	struct gpw_input *file;
	struct gpw_input *unpacked; /* the contents of the compressed packet being read */
	uint64_t number, offset;    /* of the last packet; the offset is in the file */
};

/* 1: a packet, which lasts until the next call. 0: the end. */
GPW_MUST_USE int gpw_packets_next(struct gpw_packets *packets, struct gpw_span *packet,
				  struct gpw_error *err);

/* Makes the packets in these compressed bytes, which the last packet holds, come next. */
GPW_MUST_USE int gpw_packets_unpack(struct gpw_packets *packets, struct gpw_span compressed,
				    bool is_zstd, struct gpw_error *err);
void gpw_packets_close(struct gpw_packets *packets);

/* Blames the last packet, for a reason that follows "the packet at byte N". */
#define gpw_packets_fail(packets, err, reason) (gpw_packets_blame(packets, err, reason), -1)
void gpw_packets_blame(const struct gpw_packets *packets, struct gpw_error *err,
		       const char *reason);

#endif
