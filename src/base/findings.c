/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "base/findings.h"

#include <math.h>

static const struct code {
	const char *name;
	enum gpw_severity severity;
	bool doubts_total;
	const char *hint;
} codes[] = {
#define X(name, severity, doubt, hint) { #name, GPW_##severity, doubt, hint },
	GPW_CODES(X)
#undef X
};

const char *gpw_code_name(enum gpw_code code)
{
	return codes[code].name;
}

enum gpw_code gpw_code_named(struct gpw_span name)
{
	enum gpw_code code = 0;

	while (code < GPW_CODE_COUNT && !gpw_span_is(name, codes[code].name))
		code++;
	return code;
}

enum gpw_severity gpw_code_severity(enum gpw_code code)
{
	return codes[code].severity;
}

bool gpw_code_doubts_total(const char *name)
{
	enum gpw_code code = gpw_code_named(gpw_span_of(name));

	return code < GPW_CODE_COUNT && codes[code].doubts_total;
}

bool gpw_finding_is_doubt(const struct gpw_finding *finding)
{
	return finding->severity == GPW_WARNING && gpw_code_doubts_total(finding->code);
}

void gpw_findings_accept(struct gpw_findings *f, const struct gpw_strings *accepted)
{
	gpw_each (finding, &f->list)
		gpw_each (code, accepted)
			if (finding->severity == GPW_WARNING && strcmp(finding->code, *code) == 0)
				finding->severity = GPW_NOTE;
}

const char *gpw_severity_name(enum gpw_severity severity)
{
	return severity == GPW_ERROR ? "error" : severity == GPW_WARNING ? "warning" : "note";
}

static void repeat(struct gpw_finding *held, const struct gpw_finding *again)
{
	held->count += again->count;
	held->severity = GPW_MAX(held->severity, again->severity);
	if (isnan(held->joules_at_stake))
		held->joules_at_stake = again->joules_at_stake;
	else if (!isnan(again->joules_at_stake))
		held->joules_at_stake += again->joules_at_stake;
}

static void store(struct gpw_findings *f, struct gpw_finding finding)
{
	struct gpw_buffer key = { 0 };
	size_t number = GPW_NO_NAME;

	gpw_buffer_printf(&key, "%s %s", finding.code, finding.gpu ? finding.gpu : "");
	/* Whoever accepts a doubt must have been shown each file that raised it. */
	if (!finding.gpu && finding.source && gpw_code_doubts_total(finding.code))
		gpw_buffer_puts(&key, finding.source);
	if (!key.failed && gpw_reserve(&f->list, f->list.n + 1))
		number = gpw_names_add(&f->keys, gpw_buffer_span(&key));
	gpw_buffer_free(&key);
	if (number == GPW_NO_NAME) {
		f->failed = true;
	} else if (number < f->list.n) {
		repeat(&f->list.v[number], &finding);
	} else {
		finding.gpu = gpw_pool_copy(&f->pool, finding.gpu);
		finding.source = gpw_pool_copy(&f->pool, finding.source);
		finding.message = gpw_pool_copy(&f->pool, finding.message);
		finding.hint = gpw_pool_copy(&f->pool, finding.hint);
		f->list.v[f->list.n++] = finding;
	}
}

void gpw_findings_add(struct gpw_findings *f, enum gpw_code code, struct gpw_site site,
		      const char *format, ...)
{
	struct gpw_buffer message = { 0 };
	va_list args;

	va_start(args, format);
	gpw_buffer_vprintf(&message, format, args);
	va_end(args);
	f->failed |= message.failed;

	struct gpw_finding finding = {
		.code = codes[code].name,
		.severity = site.as_note ? GPW_NOTE : codes[code].severity,
		.gpu = site.gpu,
		.source = site.source,
		.line = site.line,
		.count = site.count ? site.count : 1,
		.joules_at_stake =
			site.joules != 0 && isfinite(site.joules) ? fabs(site.joules) : NAN,
		.message = gpw_buffer_text(&message),
		.hint = site.hint ? site.hint : codes[code].hint,
	};

	store(f, finding);
	gpw_buffer_free(&message);
}

void gpw_findings_add_error(struct gpw_findings *f, enum gpw_code code, const struct gpw_error *e)
{
	const char *remedy = NULL;

	/* The last "; " separates cause from remedy: the cause may quote the user's text. */
	for (const char *p = e->text; (p = strstr(p, "; ")); p++)
		remedy = p;

	struct gpw_site site = {
		.source = e->source[0] ? e->source : NULL,
		.line = e->line,
		.hint = remedy ? remedy + 2 : NULL,
	};

	gpw_findings_add(f, code, site, "%.*s",
			 (int)(remedy ? (size_t)(remedy - e->text) : strlen(e->text)), e->text);
}

void gpw_findings_copy(struct gpw_findings *into, const struct gpw_finding *finding)
{
	store(into, *finding);
}

void gpw_findings_merge(struct gpw_findings *into, const struct gpw_findings *from)
{
	into->failed |= gpw_findings_failed(from);
	gpw_each (finding, &from->list)
		store(into, *finding);
}

bool gpw_findings_have(const struct gpw_findings *f, const char *code)
{
	gpw_each (finding, &f->list)
		if (strcmp(finding->code, code) == 0)
			return true;
	return false;
}

size_t gpw_findings_count(const struct gpw_findings *f, enum gpw_severity severity)
{
	size_t count = 0;

	gpw_each (finding, &f->list)
		count += finding->severity == severity;
	return count;
}

size_t gpw_findings_reasons(const struct gpw_findings *f, const char *reasons[GPW_CODE_COUNT])
{
	size_t count = 0;

	gpw_each (finding, &f->list) {
		size_t i = 0;

		while (i < count && reasons[i] != finding->code)
			i++;
		if (i == count && finding->severity == GPW_ERROR)
			reasons[count++] = finding->code;
	}
	return count;
}

void gpw_findings_free(struct gpw_findings *f)
{
	free(f->list.v);
	gpw_names_free(&f->keys);
	gpw_pool_free(&f->pool);
	*f = (struct gpw_findings){ 0 };
}
