/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Messages on standard error, and what the terminal can show. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/findings.h"
#include "common/cli.h"

void cli_say(const struct cli *cli, const char *format, ...)
{
	struct gpw_buffer text = { 0 };
	struct gpw_buffer safe = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&text, format, args);
	va_end(args);
	gpw_buffer_add_printable(&safe, gpw_buffer_span(&text));
	fprintf(stderr, "%s: %s\n", cli->name,
		text.failed || safe.failed ? "out of memory" : gpw_buffer_text(&safe));
	gpw_buffer_free(&text);
	gpw_buffer_free(&safe);
}

static void say_at(const struct cli *cli, const char *source, uint64_t line, const char *text)
{
	if (!source || !*source)
		cli_say(cli, "%s", text);
	else if (line)
		cli_say(cli, "%s:%" PRIu64 ": %s", source, line, text);
	else
		cli_say(cli, "%s: %s", source, text);
}

void cli_say_error(const struct cli *cli, const struct gpw_error *err)
{
	say_at(cli, err->source, err->line, err->text);
}

void cli_say_finding(const struct cli *cli, const struct gpw_finding *finding)
{
	struct gpw_buffer text = { 0 };

	if (cli->quiet)
		return;
	gpw_buffer_printf(&text, "%s: %s; %s [%s]", gpw_severity_name(finding->severity),
			  finding->message, finding->hint, finding->code);
	say_at(cli, finding->source, finding->line, gpw_buffer_text(&text));
	gpw_buffer_free(&text);
}

bool cli_is_terminal(int fd)
{
	const char *terminal = getenv("TERM");

	return isatty(fd) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool cli_wants_colour(const struct cli *cli)
{
	const char *no_colour = getenv("NO_COLOR");

	return !cli->output && cli_is_terminal(STDOUT_FILENO) && !(no_colour && *no_colour);
}
