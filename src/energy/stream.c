/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "energy/stream.h"

double gpw_stream_energy_j(const struct gpw_stream_integral *s)
{
	return s->settled_j +
	       gpw_seconds(s->last.t_ns - s->before_ns) * (s->before_w + s->least_w) / 2;
}

void gpw_stream_add(struct gpw_stream_integral *s, struct gpw_point reading)
{
	if (!s->count++) {
		s->first = s->last = reading;
		s->least_w = reading.w;
		s->before_ns = reading.t_ns;
	} else if (reading.t_ns == s->last.t_ns) {
		s->least_w = GPW_MIN(s->least_w, reading.w);
		s->last.w = GPW_MAX(s->last.w, reading.w);
	} else {
		s->disordered |= reading.t_ns < s->last.t_ns;
		s->settled_j = gpw_stream_energy_j(s);
		s->before_ns = s->last.t_ns;
		s->before_w = s->last.w;
		s->last = reading;
		s->least_w = reading.w;
	}
}
