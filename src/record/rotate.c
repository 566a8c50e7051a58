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
/* Locks may not reach across hosts, so a badge counts as held if its log grew this lately. */
#define LATELY_S 60

/* What a folder holds, as a recorder that is about to begin sees it. */
enum state {
	NO_RECORDING,
	MARKER_ONLY, /* a start failed here, of this run or of an earlier one */
	EARLIER,     /* or another job's --start, which ends when its folder goes */
	PEER,	     /* of the run that has begun, unless this recorder's own folder is taken */
	BUSY,	     /* a peer whose command is running, and that must stay where it is */
};

struct survey {
	struct gpw_strings moves; /* relative to the run's folder */
	bool own_is_taken, has_earlier, has_peer, has_busy;
};

static bool has_file(struct gpw_recorder *r, const char *folder, const char *name)
{
	return gpw_file_exists(gpw_on_disk(gpw_path_join(&r->pool, folder, name)));
}

static bool grew_lately(struct gpw_recorder *r, const char *folder)
{
	struct stat log;

	return stat(gpw_path_join(&r->pool, folder, GPW_LOG_FILE), &log) == 0 &&
	       log.st_mtime + LATELY_S > time(NULL);
}

/* One that ended well in an earlier step was an earlier point of the job's sweep. */
static bool ended_in_this_run(struct gpw_recorder *r, const char *folder)
{
	const struct gpw_record_request *q = r->request;
	cJSON *root = q->job ? gpw_record_load(&r->pool, folder, GPW_COMMAND_FILE) : NULL;
	int64_t end_ns;
	bool ended_well = gpw_json_instant(gpw_json_get(root, "command_end_time_unix"), &end_ns) &&
			  gpw_json_count_at(root, "exit_status") <= 0;
	bool is_so = root && gpw_json_is_at(root, "job_id", q->job) &&
		     (!ended_well || (q->step && gpw_json_is_at(root, "step_id", q->step)));

	cJSON_Delete(root);
	return is_so;
}

static enum state state_of(struct gpw_recorder *r, const char *folder)
{
	const struct gpw_record_request *q = r->request;
	struct gpw_badge badge = gpw_badge_read(&r->pool, folder);
	bool is_of_other_job = q->job && *badge.job && strcmp(badge.job, q->job) != 0;

	if (badge.is_held && !badge.is_detached)
		return BUSY;
	if (is_of_other_job)
		return EARLIER;
	if (badge.is_held ||
	    (badge.exists && strcmp(badge.host, q->host) != 0 && grew_lately(r, folder)))
		return badge.is_detached ? PEER : BUSY;
	if (has_file(r, folder, GPW_CLOCK_FILE) || has_file(r, folder, GPW_LOG_FILE))
		return ended_in_this_run(r, folder) ? PEER : EARLIER;
	return has_file(r, folder, GPW_MARKER_FILE) ? MARKER_ONLY : NO_RECORDING;
}

static bool goes_with_a_recording(const char *name)
{
	return strcmp(name, GPW_NODE_FILE) == 0 ||
	       fnmatch("trace_[0-9]*_*_trace.csv", name, 0) == 0 ||
	       fnmatch("trace_[0-9]*_agent_info.csv", name, 0) == 0;
}

/* The top of the run's folder may be a workspace, full of the user's own files. */
static void survey_top(struct gpw_recorder *r, struct survey *s)
{
	struct gpw_strings names = { 0 };
	struct gpw_error unlisted;
	enum state state = state_of(r, r->request->folder);

	if (gpw_file_list_names(&names, &r->pool, gpw_on_disk(r->request->folder), &unlisted) < 0)
		names.n = 0;
	gpw_each (name, &names)
		if (gpw_is_recorded_file(*name) ||
		    (state != NO_RECORDING && goes_with_a_recording(*name)))
			r->pool.failed |= !gpw_append(&s->moves, *name);
	free(names.v);
	s->own_is_taken = s->moves.n;
	s->has_busy = state == BUSY;
}

/* A host's folder has its name in its badge or its clock.json. Any other is a run of its own. */
static bool is_of_host(struct gpw_recorder *r, const char *folder)
{
	struct gpw_badge badge = gpw_badge_read(&r->pool, folder);
	cJSON *clock = gpw_record_load(&r->pool, folder, GPW_CLOCK_FILE);
	bool is_so = gpw_json_is_at(clock, "host", gpw_path_name(folder)) ||
		     (badge.exists && gpw_is_name_of_host(folder, badge.host));

	cJSON_Delete(clock);
	return is_so;
}

/* True if the folder is to be moved with the run. */
static bool survey_host(struct gpw_recorder *r, struct survey *s, const char *folder)
{
	bool is_own = r->request->per_host && strcmp(gpw_path_name(folder), r->name) == 0;
	enum state state = state_of(r, folder);

	if (state == NO_RECORDING || state == MARKER_ONLY)
		return state == MARKER_ONLY && r->request->per_host;
	if (!is_own && !is_of_host(r, folder))
		return false;
	s->own_is_taken |= is_own || !r->request->per_host;
	s->has_earlier |= state == EARLIER;
	s->has_peer |= state == PEER || state == BUSY;
	s->has_busy |= state == BUSY;
	return true;
}

static void survey_run(struct gpw_recorder *r, struct survey *s)
{
	struct gpw_strings places = gpw_record_places(&r->pool, r->request->folder);

	survey_top(r, s);

	size_t top_files = s->moves.n;

	for (size_t i = 1; i < places.n; i++)
		if (survey_host(r, s, places.v[i]))
			r->pool.failed |= !gpw_append(&s->moves, gpw_path_name(places.v[i]));
	if (s->moves.n > top_files && has_file(r, r->request->folder, GPW_ROLES_FILE))
		r->pool.failed |= !gpw_append(&s->moves, GPW_ROLES_FILE);
	free(places.v);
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

/* A cancelled job leaves its --start running. */
static void stop_leftover(struct gpw_recorder *r)
{
	struct gpw_record_request leftover = *r->request;
	struct gpw_error none;

	leftover.folder = gpw_record_folder(r);
	leftover.per_host = false;
	leftover.stop_timeout_ns = 0;
	if (gpw_record_stop(&leftover, &none) == 0)
		gpw_recorder_warn(
			r, "a recorder of an earlier --start was still running, and was stopped");
}

int gpw_record_rotate(struct gpw_recorder *r, struct gpw_error *err)
{
	struct survey s = { 0 };

	stop_leftover(r);
	survey_run(r, &s);

	/* The first of a run's recorders moves the whole of the earlier run, for all of them. */
	bool is_first = s.own_is_taken || (s.has_earlier && !s.has_peer);
	int rc = r->pool.failed ? gpw_fail_memory(err) : 0;

	if (rc == 0 && is_first && s.has_busy)
		rc = gpw_fail(err, GPW_E_USAGE, r->request->folder, 0,
			      "the run here is still being recorded, so no new one was begun; wait "
			      "for it, or give -d a new folder");
	else if (rc == 0 && is_first)
		rc = move_aside(r, &s.moves, err);
	/* Whatever the cause, an earlier run is still in the way. */
	if (rc < 0)
		err->status = GPW_E_USAGE;
	free(s.moves.v);
	return rc;
}
