/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which folder a recorder may write in, and how others see that it does. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/output.h"
#include "record/recorder.h"

#define DETACHED "detached"

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

bool gpw_badge_is_held(int fd)
{
	if (flock(fd, LOCK_SH | LOCK_NB) < 0)
		return errno == EWOULDBLOCK;
	flock(fd, LOCK_UN);
	return false;
}

/* Its first line has the host, the role, the mode, the job and the GPUs, with tabs between. */
struct gpw_badge gpw_badge_open(struct gpw_pool *pool, const char *folder, int *fd)
{
	*fd = open(gpw_path_join(pool, folder, GPW_BADGE_FILE), O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	struct gpw_badge badge = { .exists = *fd >= 0 };
	char text[2048] = "";
	struct gpw_span words[5] = { 0 };

	badge.is_held = badge.exists && gpw_badge_is_held(*fd);
	if (badge.exists && pread(*fd, text, sizeof text - 1, 0) > 0) {
		struct gpw_span rest = { text, strcspn(text, "\n") };

		for (size_t i = 0; i < GPW_COUNT(words); i++)
			gpw_span_next_item(&rest, '\t', &words[i]);
	}
	badge.host = gpw_pool_span(pool, words[0]);
	badge.role = gpw_pool_span(pool, words[1]);
	badge.is_detached = gpw_span_is(words[2], DETACHED);
	badge.job = gpw_pool_span(pool, words[3]);
	badge.gpus = gpw_pool_span(pool, words[4]);
	return badge;
}

struct gpw_badge gpw_badge_read(struct gpw_pool *pool, const char *folder)
{
	int fd;
	struct gpw_badge badge = gpw_badge_open(pool, folder, &fd);

	if (fd >= 0)
		close(fd);
	return badge;
}

bool gpw_badge_is_like(const struct gpw_badge *badge, const struct gpw_record_request *request)
{
	return strcmp(badge->host, request->host) == 0 &&
	       strcmp(badge->role, or_empty(request->role)) == 0 &&
	       strcmp(badge->gpus, or_empty(request->gpus_text)) == 0;
}

static int wear_badge(struct gpw_recorder *r, struct gpw_error *err)
{
	const struct gpw_record_request *q = r->request;
	const char *path = gpw_path_join(&r->pool, r->folder, GPW_BADGE_FILE);
	const char *line =
		gpw_pool_printf(&r->pool, "%s\t%s\t%s\t%s\t%s\n", q->host, or_empty(q->role),
				q->argv ? "" : DETACHED, or_empty(q->job), or_empty(q->gpus_text));

	/* From the moment that the badge is there, a request to stop is meant for this recorder. */
	gpw_record_remove(r, GPW_STOP_FILE);
	gpw_record_remove(r, GPW_AGAIN_FILE);
	unlink(path);
	r->badge_fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	if (r->badge_fd < 0)
		return gpw_fail_errno(err, path, "create it");
	r->badge = path;
	if (flock(r->badge_fd, LOCK_EX) < 0)
		return gpw_fail_errno(err, path, "lock it, which --stop relies on");
	return gpw_write_all(r->badge_fd, gpw_span_of(line))
		       ? 0
		       : gpw_fail_errno(err, path, "write it");
}

static struct gpw_strings entries_of(struct gpw_pool *pool, const char *folder)
{
	struct gpw_strings paths = { 0 };
	struct gpw_error unlisted;

	if (gpw_file_list(&paths, pool, gpw_on_disk(folder), &unlisted) < 0)
		paths.n = 0;
	return paths;
}

struct gpw_strings gpw_record_places(struct gpw_pool *pool, const char *run)
{
	struct gpw_strings entries = entries_of(pool, run);
	struct gpw_strings places = { 0 };

	pool->failed |= !gpw_append(&places, run);
	gpw_each (path, &entries)
		if (gpw_path_kind(*path) == GPW_PATH_FOLDER)
			pool->failed |= !gpw_append(&places, *path);
	free(entries.v);
	return places;
}

cJSON *gpw_record_load(struct gpw_pool *pool, const char *folder, const char *name)
{
	struct gpw_file file = gpw_on_disk(gpw_path_join(pool, folder, name));
	struct gpw_error absent;
	cJSON *root = NULL;

	return gpw_file_load_json(&root, file, 0, &absent) == 0 ? root : NULL;
}

bool gpw_is_name_of_host(const char *folder, const char *host)
{
	const char *name = gpw_path_name(folder);
	size_t n = strlen(host);

	return strncmp(name, host, n) == 0 && (!name[n] || name[n] == '-');
}

bool gpw_is_recorded_file(const char *name)
{
	static const char *const names[] = {
		GPW_LOG_FILE,
		GPW_MARKER_FILE,
		GPW_CLOCK_FILE,
		GPW_COMMAND_FILE,
		GPW_LOG_STEM "_context.json",
		GPW_LOG_STEM "_identity.json",
		GPW_LOG_STEM "_identity.csv",
		GPW_LOG_STEM "_devices.json",
		GPW_LOG_STEM "_energy_start.csv",
		GPW_LOG_STEM "_energy_end.csv",
	};

	for (size_t i = 0; i < GPW_COUNT(names); i++)
		if (gpw_span_is(gpw_path_unpacked_name(name), names[i]))
			return true;
	return false;
}

const char *gpw_record_folder(struct gpw_recorder *r)
{
	const struct gpw_record_request *q = r->request;

	return q->per_host ? gpw_path_join(&r->pool, q->folder, r->name) : q->folder;
}

static int fail_taken(const char *path, struct gpw_error *err)
{
	return gpw_fail(err, GPW_E_USAGE, path, 0,
			"an earlier run is here, so no new one was begun; give --rotate, or give "
			"-d a new folder");
}

/* Even a file that would not be overwritten would be read as part of the new run. */
static int check_unused(struct gpw_recorder *r, const char *folder, struct gpw_error *err)
{
	struct gpw_strings paths = entries_of(&r->pool, folder);
	int rc = 0;

	gpw_each (path, &paths) {
		const char *name = gpw_path_name(*path);

		/* With --rotate the folder is a workspace, where a script may keep copies of old
		 * logs. */
		bool is_in_way = gpw_is_recorded_file(name) ||
				 (!r->request->rotate &&
				  gpw_span_starts_nocase(gpw_span_of(name), GPW_LOG_STEM));

		/* A start that was refused leaves only its marker. */
		if (rc == 0 && is_in_way && strcmp(name, GPW_MARKER_FILE) != 0)
			rc = fail_taken(*path, err);
	}
	free(paths.v);
	return rc;
}

static bool is_held_by_neighbour(struct gpw_recorder *r)
{
	const struct gpw_record_request *q = r->request;
	struct gpw_badge badge = gpw_badge_read(&r->pool, gpw_record_folder(r));

	return q->per_host && badge.is_held && !gpw_badge_is_like(&badge, q) &&
	       ((q->role && *badge.role && strcmp(badge.role, q->role) != 0) ||
		(q->gpus_text && *badge.gpus));
}

/* While another worker records in the host's folder, this one takes a folder beside it. */
static void choose_name(struct gpw_recorder *r)
{
	const struct gpw_record_request *q = r->request;
	const char *role = q->role ? q->role : "worker";

	r->name = q->host;
	for (unsigned number = 1; is_held_by_neighbour(r) && !r->pool.failed; number++)
		r->name = number == 1
				  ? gpw_pool_printf(&r->pool, "%s-%s", q->host, role)
				  : gpw_pool_printf(&r->pool, "%s-%s-%u", q->host, role, number);
}

static int take_folder(struct gpw_recorder *r, struct gpw_error *err)
{
	const char *folder = gpw_record_folder(r);

	r->log.path = gpw_path_join(&r->pool, folder, GPW_LOG_FILE);
	if (r->pool.failed)
		return gpw_fail_memory(err);
	if (check_unused(r, folder, err) < 0 ||
	    (r->request->per_host && check_unused(r, r->request->folder, err) < 0) ||
	    gpw_make_parents(r->log.path, err) < 0)
		return -1;
	/* Of two recorders that start at once, one gets the log. */
	r->log.fd = open(r->log.path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	if (r->log.fd < 0)
		return errno == EEXIST ? fail_taken(r->log.path, err)
				       : gpw_fail_errno(err, r->log.path, "create it");
	unlink(gpw_path_join(&r->pool, folder, GPW_MARKER_FILE));
	unlink(gpw_path_join(&r->pool, folder, GPW_LATER_MARKER_FILE));
	/* Absolute, since the profiler may write to it after a change of directory. */
	char *absolute = realpath(folder, NULL);

	r->folder = absolute ? gpw_pool_copy(&r->pool, absolute) : folder;
	free(absolute);
	/* Around a command, only the checks between recorders rest on the badge. */
	return wear_badge(r, err) < 0 && !r->request->argv ? -1 : 0;
}

int gpw_record_claim(struct gpw_recorder *r, struct gpw_error *err)
{
	const char *run = r->request->folder;

	if (gpw_make_parents(gpw_path_join(&r->pool, run, GPW_LOG_FILE), err) < 0)
		return -1;

	/* The run's recorders claim in turn, so that each sees whole what the others have. */
	int lock_fd = open(run, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock_fd >= 0)
		flock(lock_fd, LOCK_EX);
	choose_name(r);

	int rc = r->request->rotate ? gpw_record_rotate(r, err) : 0;

	/* The host's own name may have come free. */
	choose_name(r);
	if (rc == 0)
		rc = take_folder(r, err);

	if (lock_fd >= 0)
		close(lock_fd);
	return rc;
}

static int check_against(struct gpw_recorder *r, const char *folder, const char *role,
			 const struct gpw_names *gpus, struct gpw_error *err)
{
	/* With no time to wait, this reads what the other has logged so far. */
	struct gpw_coverage theirs = { 0 };
	int rc = gpw_coverage_await(&theirs, gpw_path_join(&r->pool, folder, GPW_LOG_FILE),
				    &gpw_default_options, err);

	gpw_each (gpu, &gpus->list)
		if (rc >= 0 && gpw_names_find(&theirs.names, gpw_span_of(gpu->text)) != GPW_NO_NAME)
			rc = gpw_fail(err, GPW_E_AMBIGUOUS, folder, 0,
				      "GPU %s is being recorded here for %s, and would count "
				      "twice; give each worker its own --gpus",
				      gpu->text, role);
	gpw_coverage_free(&theirs);
	return GPW_MIN(rc, 0);
}

int gpw_record_check_alone(struct gpw_recorder *r, const struct gpw_names *gpus,
			   struct gpw_error *err)
{
	const struct gpw_record_request *q = r->request;

	if (!q->per_host)
		return 0;

	struct gpw_strings places = gpw_record_places(&r->pool, q->folder);
	int rc = 0;

	gpw_each (place, &places) {
		struct gpw_badge badge = gpw_badge_read(&r->pool, *place);

		if (rc == 0 && badge.is_held && strcmp(badge.host, q->host) == 0 &&
		    gpw_is_name_of_host(*place, q->host) &&
		    strcmp(gpw_path_name(*place), r->name) != 0)
			rc = check_against(r, *place, *badge.role ? badge.role : "another worker",
					   gpus, err);
	}
	free(places.v);
	return rc;
}
