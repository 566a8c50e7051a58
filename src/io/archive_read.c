/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All use of libarchive. It gets plain bytes, because its own gzip reader skips the CRC. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>

#include "io/archive_store.h"

#define ZIP_RECORD_BYTES 22

struct reader {
	struct archive *archive;
	struct gpw_input *in;
	struct gpw_error *err;
	bool input_failed; /* err holds the cause, which libarchive does not know */

	uint64_t fed_bytes;
	uint64_t nonzero_bytes; /* of a tar: up to its last byte that is not zero */
	struct gpw_spool zip;	/* a zip's directory is at its end, so it is read from a copy */
	char zip_block[GPW_STORE_BLOCK_BYTES];
};

bool gpw_starts_as_zip(struct gpw_span head)
{
	return head.n >= 4 &&
	       (memcmp(head.p, "PK\3\4", 4) == 0 || memcmp(head.p, "PK\5\6", 4) == 0);
}

/* The oldest form has no magic number, but every header has the sum of its bytes, in octal. */
bool gpw_starts_as_tar(struct gpw_span head)
{
	enum {
		SUM_AT = 148,
		SUM_BYTES = 8,
		MAGIC_AT = 257
	};
	char stated[SUM_BYTES + 1] = { 0 };
	unsigned long sum = 0;

	if (head.n >= MAGIC_AT + 8 && (memcmp(head.p + MAGIC_AT, "ustar", 6) == 0 ||
				       memcmp(head.p + MAGIC_AT, "ustar  ", 8) == 0))
		return true;
	/* Text may hold the right digits by chance, but it has no NUL. */
	if (head.n < GPW_TAR_BLOCK_BYTES || !memchr(head.p, 0, SUM_AT))
		return false;
	memcpy(stated, head.p + SUM_AT, SUM_BYTES);
	for (size_t i = 0; i < GPW_TAR_BLOCK_BYTES; i++)
		sum += i >= SUM_AT && i < SUM_AT + SUM_BYTES ? ' ' : (unsigned char)head.p[i];
	return strtoul(stated, NULL, 8) == sum;
}

static int fail_damaged(const struct reader *r, const char *cause)
{
	if (r->input_failed)
		return -1;
	/* libarchive does not pass on the cause of a failure in zlib. */
	if (archive_errno(r->archive) == ENOMEM || errno == ENOMEM)
		return gpw_fail_memory(r->err);
	return gpw_fail(r->err, GPW_E_DAMAGED, r->in->name, 0,
			"the archive is cut or corrupt (%s); copy it again",
			cause ? cause : "no cause is given");
}

static int fail_library(const struct reader *r)
{
	return fail_damaged(r, archive_error_string(r->archive));
}

/* Takes what the input has next. It stays valid until the next call. */
static ssize_t take_bytes(struct reader *r, const void **bytes)
{
	if (gpw_input_want(r->in, 1, r->err) < 0) {
		r->input_failed = true;
		return -1;
	}

	struct gpw_span held = gpw_input_held(r->in);

	r->in->at = r->in->end;
	*bytes = held.p;
	return (ssize_t)held.n;
}

static la_ssize_t feed_tar(struct archive *archive, void *context, const void **bytes)
{
	struct reader *r = context;
	ssize_t n = take_bytes(r, bytes);
	ssize_t nonzero = n;

	(void)archive;
	while (nonzero > 0 && !((const char *)*bytes)[nonzero - 1])
		nonzero--;
	if (nonzero > 0)
		r->nonzero_bytes = r->fed_bytes + (uint64_t)nonzero;
	r->fed_bytes += (uint64_t)GPW_MAX(n, 0);
	return n;
}

/* libarchive takes a cut between members, or a header of zeros, for the end. */
static int check_tar_end(struct reader *r)
{
	uint64_t end = (uint64_t)archive_read_header_position(r->archive);
	const void *bytes;
	ssize_t n;

	while ((n = feed_tar(r->archive, r, &bytes)) > 0)
		continue;
	if (n < 0)
		return -1;
	if (r->nonzero_bytes > end)
		return fail_damaged(r, "data follows its end mark");
	return r->fed_bytes < end + GPW_TAR_BLOCK_BYTES ? fail_damaged(r, "it has no end mark") : 0;
}

static la_ssize_t feed_zip(struct archive *archive, void *context, const void **bytes)
{
	struct reader *r = context;
	size_t n = GPW_MIN(gpw_spool_size(&r->zip) - r->fed_bytes, sizeof r->zip_block);

	(void)archive;
	if (gpw_spool_read(&r->zip, r->fed_bytes, r->zip_block, n, r->err) < 0) {
		r->input_failed = true;
		return -1;
	}
	r->fed_bytes += n;
	*bytes = r->zip_block;
	return (la_ssize_t)n;
}

static la_int64_t seek_zip(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct reader *r = context;
	uint64_t size = gpw_spool_size(&r->zip);
	uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? r->fed_bytes : size;

	(void)archive;
	if (from + (uint64_t)offset > size)
		return ARCHIVE_FATAL;
	r->fed_bytes = from + (uint64_t)offset;
	return (la_int64_t)r->fed_bytes;
}

/* Only by its directory: read as a stream, a zip that is cut between members looks whole. */
static int open_zip(struct reader *r)
{
	const void *bytes;
	ssize_t n;

	while ((n = take_bytes(r, &bytes)) != 0)
		if (n < 0 || gpw_spool_add(&r->zip, bytes, (size_t)n, r->err) < 0)
			return -1;
	archive_read_support_format_zip_seekable(r->archive);
	archive_read_set_seek_callback(r->archive, seek_zip);
	if (archive_read_open(r->archive, r, NULL, feed_zip, NULL) != ARCHIVE_OK)
		return fail_damaged(r, "its directory is missing");
	return 0;
}

static uint32_t little_endian(const unsigned char *bytes, size_t n)
{
	uint32_t value = 0;

	while (n--)
		value = value << 8 | bytes[n];
	return value;
}

/*
 * Where the last record says that it stands, which has `before` bytes in front of it at hand. Only
 * the low 32 bits, since some writers let them wrap.
 */
static uint32_t stated_position(const unsigned char *record, size_t before)
{
	enum {
		DIRECTORY_BYTES_AT = 12,
		DIRECTORY_START_AT = 16,
		LOCATOR_BYTES = 20,
		ZIP64_START_AT = 8,
		ZIP64_RECORD_BYTES = 56
	};

	if (before >= LOCATOR_BYTES && memcmp(record - LOCATOR_BYTES, "PK\6\7", 4) == 0)
		return little_endian(record - LOCATOR_BYTES + ZIP64_START_AT, 4) +
		       ZIP64_RECORD_BYTES + LOCATOR_BYTES;
	return little_endian(record + DIRECTORY_START_AT, 4) +
	       little_endian(record + DIRECTORY_BYTES_AT, 4);
}

/* Of zips that were concatenated, libarchive reads the last whole one and skips the rest. */
static int check_zip_is_alone(struct reader *r, size_t tail_bytes, size_t record_at)
{
	enum {
		COMMENT_BYTES_AT = 20
	};
	const unsigned char *record = (const unsigned char *)r->zip_block + record_at;
	uint64_t position = gpw_spool_size(&r->zip) - tail_bytes + record_at;
	size_t end = record_at + ZIP_RECORD_BYTES + little_endian(record + COMMENT_BYTES_AT, 2);
	struct gpw_span rest = gpw_span_from((struct gpw_span){ r->zip_block, tail_bytes },
					     GPW_MIN(end, tail_bytes));

	if (stated_position(record, record_at) == (uint32_t)position &&
	    !gpw_span_skip_space(rest).n)
		return 0;
	return gpw_fail(r->err, GPW_E_DAMAGED, r->in->name, 0,
			"the file holds more than its zip directory covers, as when archives are "
			"concatenated; give each archive as a file of its own");
}

/* The directory's last record counts the members. libarchive stops quietly at a damaged one. */
static int check_zip_end(struct reader *r)
{
	enum {
		COUNT_AT = 10
	};
	size_t tail_bytes = GPW_MIN(gpw_spool_size(&r->zip), sizeof r->zip_block);
	const unsigned char *tail = (const unsigned char *)r->zip_block;

	if (gpw_spool_read(&r->zip, gpw_spool_size(&r->zip) - tail_bytes, r->zip_block, tail_bytes,
			   r->err) < 0)
		return -1;
	for (size_t n = tail_bytes; n >= ZIP_RECORD_BYTES; n--) {
		const unsigned char *record = tail + n - ZIP_RECORD_BYTES;
		int count = (int)little_endian(record + COUNT_AT, 2);

		/* Past 16 bits, writers either saturate the count or let it wrap. */
		if (memcmp(record, "PK\5\6", 4) == 0 &&
		    (count == UINT16_MAX || count == (archive_file_count(r->archive) & UINT16_MAX)))
			return check_zip_is_alone(r, tail_bytes, n - ZIP_RECORD_BYTES);
	}
	return fail_damaged(r, "its directory counts other members than it holds");
}

static int open_tar(struct reader *r)
{
	archive_read_support_format_tar(r->archive);
	if (archive_read_open(r->archive, r, NULL, feed_tar, NULL) == ARCHIVE_OK)
		return 0;
	if (r->input_failed || archive_errno(r->archive) == ENOMEM)
		return fail_library(r);
	return gpw_fail(r->err, GPW_E_FORMAT, r->in->name, 0,
			"this is no zip or tar archive; name a folder or an archive");
}

/* A bad CRC in a zip is only ARCHIVE_WARN, which is negative like the other failures. */
static int copy_bytes(struct reader *r, struct gpw_member_store *s, struct gpw_member *m)
{
	char block[GPW_STORE_BLOCK_BYTES];
	la_ssize_t n;

	m->start = m->end = gpw_spool_size(&s->spool);
	while ((n = archive_read_data(r->archive, block, sizeof block)) > 0)
		if (gpw_members_write(s, m, (struct gpw_span){ block, (size_t)n }, r->err) < 0)
			return -1;
	return n < 0 ? fail_library(r) : 0;
}

/* tar -r and tar -u add a log again once it has grown, which loses nothing. */
static int note_replacement(struct reader *r, const struct gpw_member_store *s,
			    struct gpw_member *m, const struct gpw_member *earlier)
{
	if (m->was_replaced || earlier->kind != GPW_PATH_FILE)
		return 0;

	int rc = m->kind == GPW_PATH_FILE ? gpw_members_continues(s, m, earlier, r->err) : 0;

	m->was_replaced = rc == 0;
	return GPW_MIN(rc, 0);
}

/* A later member replaces an earlier one of its name, as it would when unpacked. */
static int add_member(struct reader *r, struct gpw_member_store *s, struct archive_entry *entry)
{
	const char *name = archive_entry_pathname(entry);
	const char *twin_name = archive_entry_hardlink(entry);
	const char *link = archive_entry_symlink(entry);

	if (!name || strlen(name) >= PATH_MAX)
		return fail_damaged(r, "a member's name is unreadable or too long");

	struct gpw_member *m = gpw_members_add(s, name);

	if (!m)
		return gpw_fail_memory(r->err);
	if (m == s->members.v || archive_entry_filetype(entry) == AE_IFDIR)
		return 0;

	const struct gpw_member *twin = twin_name ? gpw_members_find(s, twin_name) : NULL;

	if (twin == m)
		return 0;

	struct gpw_member earlier = *m;

	free(m->link);
	m->link = NULL;
	m->kind = GPW_PATH_ABSENT;
	if (twin && twin->kind == GPW_PATH_FILE) {
		m->kind = GPW_PATH_FILE;
		m->start = twin->start;
		m->end = twin->end;
	} else if (link && !(m->link = strdup(link))) {
		return gpw_fail_memory(r->err);
	} else if (!link && !twin_name && archive_entry_filetype(entry) == AE_IFREG) {
		m->kind = GPW_PATH_FILE;
		if (copy_bytes(r, s, m) < 0)
			return -1;
	}
	return note_replacement(r, s, m, &earlier);
}

static int read_members(struct reader *r, struct gpw_member_store *s)
{
	struct archive_entry *entry;
	int rc;

	if (gpw_input_want(r->in, 4, r->err) < 0)
		return -1;

	bool is_zip = gpw_starts_as_zip(gpw_input_held(r->in));

	if ((is_zip ? open_zip(r) : open_tar(r)) < 0)
		return -1;
	while ((rc = archive_read_next_header(r->archive, &entry)) == ARCHIVE_OK)
		if (add_member(r, s, entry) < 0)
			return -1;
	if (rc != ARCHIVE_EOF)
		return fail_library(r);
	return is_zip ? check_zip_end(r) : check_tar_end(r);
}

int gpw_members_read(struct gpw_member_store *s, struct gpw_input *in, struct gpw_error *err)
{
	struct reader r = { .archive = archive_read_new(), .in = in, .err = err };

	if (!r.archive)
		return gpw_fail_memory(err);

	/* libarchive converts names to the thread's locale, and in "C" fails on all but ASCII. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t before = uselocale(utf8);

	errno = 0;

	int rc = read_members(&r, s);

	archive_read_free(r.archive);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	gpw_spool_free(&r.zip);
	return rc < 0 ? -1 : gpw_members_finish(s, err);
}
