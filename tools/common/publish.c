/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/publish.h"

int cli_load_entries(const struct cli *cli, struct gpw_entries *entries, const char *path,
		     struct gpw_error *err)
{
	struct gpw_entries_request request = { cli->options, cli->match, cli->jobs,
					       (cli->met & GPW_MET_RUN) != 0 };
	size_t had = entries->n;

	if (gpw_entries_load(entries, path, &request, err) < 0)
		return -1;
	for (size_t i = had; cli->output && i < entries->n; i++) {
		const struct gpw_entry *e = &entries->v[i];

		if (cli_refuse_overwrite(e->source, cli->output, err) < 0)
			return -1;
		gpw_json_each (input, gpw_json_list_at(e->json, "inputs"))
			if (cli_refuse_overwrite(gpw_json_text_at(input, "source"), cli->output,
						 err) < 0)
				return -1;
	}
	return 0;
}

static void say_left_out(const struct cli *cli, const struct gpw_entry *e)
{
	struct gpw_buffer why = { 0 };

	if (!e->valid) {
		gpw_buffer_puts(&why, "it is invalid (");
		gpw_entry_put_why(&why, e);
		gpw_buffer_puts(&why, "); see power-audit");
	} else if (e->copy_of) {
		gpw_buffer_printf(&why,
				  "it is a copy of run %s, with the same window and energy; "
				  "run the benchmark again for a repeat",
				  e->copy_of->name);
	} else {
		gpw_buffer_printf(&why,
				  "its total is in doubt (%s); see power-audit, then fix that or "
				  "--accept it, or give --allow-warnings",
				  e->doubt);
	}
	cli_say(cli, "%s: run %s is left out, since %s", e->source, e->name, gpw_buffer_text(&why));
	gpw_buffer_free(&why);
}

void cli_leave_out(const struct cli *cli, struct gpw_entries *entries, bool allow_warnings)
{
	gpw_each (e, entries) {
		e->left_out = !e->valid || e->copy_of || (e->doubt && !allow_warnings);
		if (e->left_out && !cli->quiet)
			say_left_out(cli, e);
	}
}
