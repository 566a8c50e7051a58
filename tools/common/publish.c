/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/publish.h"

void cli_leave_out(const struct cli *cli, struct gpw_entries *entries, bool allow_warnings)
{
	gpw_each (e, entries) {
		struct gpw_buffer reasons = { 0 };

		e->left_out = !e->valid || (e->doubt && !allow_warnings);
		if (!e->left_out || cli->quiet)
			continue;
		gpw_entry_put_reasons(&reasons, e, ", ");
		if (e->valid)
			cli_say(cli,
				"%s: run %s is left out, since its total is in doubt (%s); mend "
				"that, or give --allow-warnings",
				e->source, e->name, e->doubt);
		else
			cli_say(cli,
				"%s: run %s is left out, since it is invalid (%s); see power-audit",
				e->source, e->name, gpw_buffer_text(&reasons));
		gpw_buffer_free(&reasons);
	}
}
