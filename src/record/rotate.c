/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Moves an earlier recording into a hidden folder, where no analysis looks unasked. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output.h"
#include "record/recorder.h"

#define EARLIER_FOLDER ".earlier"
/* Locks may not reach across hosts, so a badge beside a log that grew this lately counts as held.
 */
#define LATELY_S 60

struct survey {
	struct gpw_strings moves; /* relative to the run's folder */
	bool own_is_taken, own_is_live, other_is_live, other_is_of_job;
};

static bool is_live(struct gpw_recorder *r, const char *folder)
{
	struct gpw_badge badge = gpw_badge_read(&r->pool, folder);
	struct stat log;

	if (badge.fd < 0)
		return false;
	close(badge.fd);
	return badge.is_held || (strcmp(badge.host, r->request->host) != 0 &&
				 stat(gpw_path_join(&r->pool, folder, GPW_LOG_FILE), &log) == 0 &&
				 log.st_mtime + LATELY_S > time(NULL));
}

static bool says(struct gpw_recorder *r, const char *folder, const char *name, const char *key,
		 const char *value)
{
	struct gpw_error absent;
	cJSON *root = NULL;
	bool is_so = value &&
		     gpw_file_load_json(&root, gpw_on_disk(gpw_path_join(&r->pool, folder, name)),
					0, &absent) == 0 &&
		     gpw_json_is_at(root, key, value);

	cJSON_Delete(root);
	return is_so;
}

static bool goes_with_a_recording(const char *name)
{
	return gpw_is_recorded_file(name) || strcmp(name, GPW_NODE_FILE) == 0 ||
	       strcmp(name, GPW_ROLES_FILE) == 0 || fnmatch("trace_[0-9]*_*.csv", name, 0) == 0;
}

/* Lists the files at the top of the run's folder. True if they are a recording. */
static bool survey_top(struct gpw_recorder *r, struct survey *s)
{
	struct gpw_strings paths = { 0 };
	struct gpw_error unlisted;
	bool is_recording = false;

	if (gpw_file_list(&paths, &r->pool, gpw_on_disk(r->request->folder), &unlisted) < 0)
		paths.n = 0;
	gpw_each (path, &paths) {
		is_recording |= gpw_is_recorded_file(gpw_path_name(*path));
		if (goes_with_a_recording(gpw_path_name(*path)))
			r->pool.failed |= !gpw_append(&s->moves, gpw_path_name(*path));
	}
	free(paths.v);
	return is_recording;
}

/* A host's folder is known by the name in its clock.json. Any other may be a run of its own. */
static void survey_host(struct gpw_recorder *r, struct survey *s, const char *folder)
{
	const char *name = gpw_path_name(folder);
	bool is_own = r->request->per_host && strcmp(name, r->name) == 0;
	bool live = is_live(r, folder);

	s->own_is_live |= is_own && live;
	s->other_is_live |= !is_own && live && r->request->per_host;
	if (!is_own && !says(r, folder, GPW_CLOCK_FILE, "host", name))
		return;
	s->own_is_taken |= is_own;
	s->own_is_live |= live && !r->request->per_host;
	s->other_is_of_job |=
		!is_own && says(r, folder, GPW_COMMAND_FILE, "job_id", r->request->job);
	r->pool.failed |= !gpw_append(&s->moves, name);
}

static int make_place(struct gpw_recorder *r, const char **place, struct gpw_error *err)
{
	for (unsigned number = 1;; number++) {
		*place = gpw_pool_printf(&r->pool, "%s/" EARLIER_FOLDER "/%u", r->request->folder,
					 number);
		if (r->pool.failed)
			return gpw_fail_memory(err);
		if (gpw_make_parents(*place, err) < 0)
			return -1;
		if (mkdir(*place, 0777) == 0)
			return 0;
		if (errno != EEXIST)
			return gpw_fail_errno(err, *place, "make it");
	}
}

/* All of them, or none. */
static int move_aside(struct gpw_recorder *r, const struct gpw_strings *names,
		      struct gpw_error *err)
{
	struct gpw_pool *pool = &r->pool;
	const char *run = r->request->folder;
	const char *place;
	size_t moved = 0;

	if (make_place(r, &place, err) < 0)
		return -1;
	while (moved < names->n && rename(gpw_path_join(pool, run, names->v[moved]),
					  gpw_path_join(pool, place, names->v[moved])) == 0)
		moved++;
	if (moved == names->n) {
		unlink(gpw_path_join(pool, run, GPW_LATER_MARKER_FILE));
		return 0;
	}
	gpw_error_set_errno(err, gpw_path_join(pool, run, names->v[moved]), "move it aside");
	while (moved--)
		if (rename(gpw_path_join(pool, place, names->v[moved]),
			   gpw_path_join(pool, run, names->v[moved])) < 0)
			gpw_error_set_errno(err, gpw_path_join(pool, place, names->v[moved]),
					    "move it back");
	rmdir(place);
	return -1;
}

/* A cancelled job leaves its --start running. Another role's is of the run that has begun. */
static void stop_leftover(const struct gpw_recorder *r)
{
	struct gpw_record_request leftover = *r->request;
	struct gpw_error none;

	leftover.stop_timeout_ns = 0;
	if (gpw_record_stop(&leftover, &none) == 0)
		gpw_recorder_warn(
			r, "a recorder of an earlier --start was still running, and was stopped");
}

int gpw_record_rotate(struct gpw_recorder *r, struct gpw_error *err)
{
	const char *run = r->request->folder;
	struct survey s = { 0 };

	stop_leftover(r);

	struct gpw_strings places = gpw_record_places(&r->pool, run);

	s.own_is_taken = survey_top(r, &s);
	s.own_is_live = is_live(r, run);
	for (size_t i = 1; i < places.n; i++)
		survey_host(r, &s, places.v[i]);
	free(places.v);

	/* The first of a run's recorders moves the whole of the earlier run, for all of them. */
	bool has_begun = s.other_is_live || (s.other_is_of_job && !s.own_is_taken);
	int rc = r->pool.failed ? gpw_fail_memory(err) : 0;

	if (rc == 0 && (s.own_is_live || (s.other_is_live && s.own_is_taken)))
		rc = gpw_fail(err, GPW_E_USAGE, run, 0,
			      "the run here is still being recorded, so no new one was begun; wait "
			      "for it, or give -d a new folder");
	else if (rc == 0 && !has_begun && s.moves.n)
		rc = move_aside(r, &s.moves, err);
	/* Whatever the cause, an earlier run is still in the way. */
	if (rc < 0)
		err->status = GPW_E_USAGE;
	free(s.moves.v);
	return rc;
}
