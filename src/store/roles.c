/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the roles file, and gives each stored device its role. */
#include "store/roles.h"

#include "io/sheet.h"

struct reader {
	struct gpw_store *store;
	const char *path;
	struct gpw_sheet sheet;
	/* Set by a header. Without one the host comes first, the role last, and GPUs between. */
	size_t width, host_column, gpus_column, role_column;
};

static size_t column_named(const struct gpw_row *row, const char *prefix)
{
	size_t column = 0;

	while (column < row->width && !gpw_span_starts_nocase(gpw_row_cell(row, column), prefix))
		column++;
	return column;
}

static bool take_header(struct reader *r)
{
	r->host_column =
		GPW_MIN(column_named(&r->sheet.row, "host"), column_named(&r->sheet.row, "node"));
	r->gpus_column = GPW_MIN(column_named(&r->sheet.row, "gpu"),
				 GPW_MIN(column_named(&r->sheet.row, "device"),
					 column_named(&r->sheet.row, "index")));
	r->role_column = column_named(&r->sheet.row, "role");
	if (r->role_column < r->sheet.row.width && r->role_column != r->host_column)
		r->width = r->sheet.row.width;
	return r->width > 0;
}

/* Writes the row's GPUs as --gpus takes them. */
static void put_gpus(struct gpw_buffer *list, const struct reader *r, bool by_header)
{
	for (size_t i = 0; i < r->sheet.row.width; i++) {
		struct gpw_span rest = gpw_row_cell(&r->sheet.row, i);

		if (by_header ? i != r->gpus_column : i == 0 || i + 1 == r->sheet.row.width)
			continue;
		for (struct gpw_span item, word; gpw_span_next_item(&rest, ',', &item);)
			while (gpw_span_next_word(&item, &word)) {
				gpw_buffer_puts(list, list->n ? "," : "");
				gpw_buffer_add(list, word);
			}
	}
}

static bool names_device(struct gpw_selection *gpus, const struct gpw_device *d)
{
	bool by_address = gpw_selection_match(gpus, d->pci);

	return gpw_selection_match(gpus, d->gpu) || by_address;
}

static int assign(struct reader *r, struct gpw_span host, struct gpw_selection *gpus,
		  enum gpw_role role, struct gpw_error *err)
{
	struct gpw_site site = { .source = r->path, .line = r->sheet.line.number };
	bool matched = false;

	gpw_each (d, &r->store->devices) {
		if (!d->has_valid_row || !gpw_device_is_main(r->store, d) ||
		    (host.n && !gpw_span_is(host, d->host)) ||
		    (gpus->named.list.n && !names_device(gpus, d)))
			continue;
		if (d->role && d->role != role)
			return gpw_fail(err, GPW_E_USAGE, r->path, r->sheet.line.number,
					"GPU %s already has the role %s; give each GPU one role",
					d->id, gpw_role_name(d->role));
		d->role = role;
		matched = true;
	}
	for (size_t i = 0; i < gpus->named.list.n; i++)
		matched &= gpus->matched[i];
	if (!matched)
		gpw_findings_add(&r->store->findings, GPW_CODE_role_matches_no_gpu, site,
				 "no log has the host '%.*s', or all the GPUs that this row names",
				 GPW_QUOTE(host));
	return 0;
}

static int take_row(struct reader *r, struct gpw_error *err)
{
	bool by_header = r->sheet.row.width == r->width;
	struct gpw_span host = gpw_row_cell(&r->sheet.row, by_header ? r->host_column : 0);
	struct gpw_span cell =
		gpw_row_cell(&r->sheet.row, by_header ? r->role_column : r->sheet.row.width - 1);
	enum gpw_role role = gpw_role_named(cell);
	struct gpw_selection gpus = { 0 };
	struct gpw_buffer list = { 0 };

	if (!role || r->sheet.row.width < 2)
		return gpw_fail(err, GPW_E_USAGE, r->path, r->sheet.line.number,
				"this row has no host and role; write HOST,ROLE or HOST,GPUS,ROLE, "
				"with prefill, decode or aggregate");
	put_gpus(&list, r, by_header);

	int rc = list.failed ? gpw_fail_memory(err) : gpw_selection_parse(&gpus, list.p, err);

	if (gpus.active || (rc < 0 && err->status == GPW_E_USAGE))
		rc = gpw_fail(
			err, GPW_E_USAGE, r->path, r->sheet.line.number,
			"this row's GPUs cannot be read; write a list such as 0-3 or \"0,1\"");
	if (rc == 0)
		rc = assign(r, host, &gpus, role, err);
	gpw_selection_free(&gpus);
	gpw_buffer_free(&list);
	return rc;
}

static int read_rows(struct reader *r, struct gpw_error *err)
{
	int rc;

	while ((rc = gpw_sheet_next(&r->sheet, err)) > 0) {
		bool is_first = !r->sheet.is_settled;

		gpw_sheet_settle(&r->sheet);
		if (!(is_first && take_header(r)) && take_row(r, err) < 0)
			return -1;
	}
	return rc;
}

int gpw_roles_assign(struct gpw_store *store, struct gpw_error *err)
{
	struct reader r = { .store = store, .path = store->roles.path };
	int rc = gpw_sheet_open(&r.sheet, store->roles, err) < 0 ? -1 : read_rows(&r, err);

	gpw_sheet_close(&r.sheet);
	return rc;
}
