/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * A recorder without a command, between --start and --stop. They speak through files in its folder:
 * a request to stop, and the badge, whose lock shows that the recorder lives and whose later lines
 * are its messages. No process id is kept, so none can go stale.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "io/output.h"
#include "record/recorder.h"

#define LOOK_EVERY_MS 50
/* Past this a recorder is stuck: no wait of its own may be as long. */
#define MOST_STOP_NS (600 * GPW_NS_PER_S)

static void point_at_nothing(int fd)
{
	int null_fd = open("/dev/null", O_RDWR);

	if (null_fd >= 0 && null_fd != fd) {
		dup2(null_fd, fd);
		close(null_fd);
	}
}

static void note_in_badge(void *context, const struct gpw_error *trouble)
{
	const struct gpw_recorder *r = context;
	struct gpw_buffer line = { 0 };

	gpw_buffer_add_printable(&line, gpw_span_of(trouble->source));
	gpw_buffer_puts(&line, line.n ? ": " : "");
	gpw_buffer_add_printable(&line, gpw_span_of(trouble->text));
	gpw_buffer_putc(&line, '\n');
	gpw_write_all(r->badge_fd, gpw_buffer_span(&line));
	gpw_buffer_free(&line);
}

/* Also if it was moved, since another recorder may then have its name. */
static bool has_lost_folder(const struct gpw_recorder *r, const char *log_path)
{
	struct stat held;
	struct stat named;

	return fstat(r->log.fd, &held) < 0 || stat(log_path, &named) < 0 ||
	       named.st_dev != held.st_dev || named.st_ino != held.st_ino;
}

/* The file holds the span's end and the stop timeout. The recorder removes it once all is covered.
 */
static bool take_stop_request(struct gpw_recorder *r, const char *path)
{
	char text[64];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return false;

	ssize_t n = read(fd, text, sizeof text);
	struct gpw_span rest = { text, n > 0 ? (size_t)n : 0 };
	struct gpw_span word;
	int64_t timeout_ns;

	close(fd);
	if (!gpw_span_next_word(&rest, &word) || !gpw_parse_int64(word, &r->command.end_ns))
		return false;
	if (gpw_span_next_word(&rest, &word) && gpw_parse_int64(word, &timeout_ns) &&
	    timeout_ns >= 0)
		r->stop_timeout_ns = timeout_ns;
	return true;
}

/* Only --stop gives the span an end: after a day of idling it would be no benchmark's. */
static void serve(struct gpw_recorder *r)
{
	const char *stop_path = gpw_path_join(&r->pool, r->folder, GPW_STOP_FILE);
	const char *log_path = gpw_path_join(&r->pool, r->folder, GPW_LOG_FILE);
	int64_t deadline_ns = gpw_deadline_in(r->request->max_duration_ns);

	while (!take_stop_request(r, stop_path) && !r->command.cancelled_by &&
	       !gpw_deadline_passed(deadline_ns)) {
		if (has_lost_folder(r, log_path))
			return;
		gpw_recorder_watch(r, NULL, gpw_deadline_in(LOOK_EVERY_MS * GPW_NS_PER_MS));
	}
	if (!r->command.end_ns)
		gpw_recorder_warn(r, "the recorder ended %s",
				  r->command.cancelled_by ? "by a signal" : "at --max-duration");
	r->was_started_again = unlink(gpw_path_join(&r->pool, r->folder, GPW_AGAIN_FILE)) == 0;
	if (gpw_recorder_finish(r) && r->command.end_ns)
		unlink(stop_path);
	gpw_record_save_command(r);
}

/* A like recorder that is still running covers this run too, though its span is not this run's. */
static void mark_earlier_run(struct gpw_recorder *r)
{
	const char *own = gpw_record_folder(r);
	struct gpw_badge badge = gpw_badge_read(&r->pool, own);
	bool has_own = gpw_file_exists(gpw_on_disk(gpw_path_join(&r->pool, own, GPW_LOG_FILE)));
	bool is_covered = badge.is_held && gpw_badge_is_like(&badge, r->request);
	struct gpw_buffer text = { 0 };

	if (is_covered && !badge.is_detached)
		return;
	r->folder = has_own ? own : r->request->folder;
	gpw_buffer_puts(&text, "a later run was not recorded, since this one was in its way; if "
			       "this one is meant, remove this file\n");
	gpw_record_save(r, is_covered ? GPW_AGAIN_FILE : GPW_LATER_MARKER_FILE, &text);
}

/* Tells the starter how the start went, with an error whose status is 0 if it went well. */
static void live_apart(const struct gpw_record_request *given, int report_fd)
{
	struct gpw_record_request request = *given;
	struct gpw_recorder r = gpw_recorder_make(&request);
	struct gpw_error outcome = { 0 };

	if (gpw_command_prepare(&r.command, &outcome) == 0 &&
	    gpw_recorder_begin(&r, &outcome) == 0) {
		outcome = (struct gpw_error){ 0 };
		gpw_record_save_clock(&r);
		r.command.start_ns = gpw_clock_ns(CLOCK_REALTIME);
		gpw_record_save_command(&r);
	} else if (outcome.status == GPW_E_USAGE) {
		mark_earlier_run(&r);
	}
	prctl(PR_SET_PDEATHSIG, 0);
	request.warn = note_in_badge;
	request.context = &r;
	point_at_nothing(STDERR_FILENO);

	/* A starter that was killed meanwhile will have no --stop after it. */
	bool is_heard = gpw_write_all(report_fd,
				      (struct gpw_span){ (const char *)&outcome, sizeof outcome });

	close(report_fd);
	if (is_heard && !outcome.status) {
		serve(&r);
		/* The badge stays for --stop, which shows its messages. */
		r.badge = NULL;
	}
	gpw_recorder_free(&r);
}

/* It keeps only standard error, until it has started. */
static int leave_caller(int report_fd)
{
	int kept_fd = STDERR_FILENO + 1;

	setsid();
	/* Until then it ends with its starter, whose caller may be waiting for that stream. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (report_fd != kept_fd)
		dup3(report_fd, kept_fd, O_CLOEXEC);
	closefrom(kept_fd + 1);
	point_at_nothing(STDIN_FILENO);
	point_at_nothing(STDOUT_FILENO);
	return kept_fd;
}

int gpw_record_start(const struct gpw_record_request *request, struct gpw_error *err)
{
	int report[2];

	gpw_hold_standard_streams();
	if (pipe2(report, O_CLOEXEC) < 0)
		return gpw_fail_errno(err, NULL, "start a process");

	pid_t pid = fork();

	if (pid == 0) {
		close(report[0]);
		live_apart(request, leave_caller(report[1]));
		_exit(0);
	}
	if (pid < 0)
		gpw_error_set_errno(err, NULL, "start a process");
	close(report[1]);
	/* The error is smaller than PIPE_BUF, so it comes whole or not at all. */
	if (pid > 0 && read(report[0], err, sizeof *err) != (ssize_t)sizeof *err)
		gpw_error_set(err, GPW_E_IO, request->folder, 0,
			      "the recorder died as it started; see the system's log");
	close(report[0]);
	if (pid > 0 && err->status)
		waitpid(pid, NULL, 0);
	return err->status ? -1 : 0;
}

struct stopping {
	const char *folder;
	int badge_fd;
};

static void relay_messages(const struct gpw_record_request *request, const struct stopping *s)
{
	char text[8192];
	ssize_t n = pread(s->badge_fd, text, sizeof text, 0);
	struct gpw_span rest = { text, n > 0 ? (size_t)n : 0 };
	struct gpw_span line;
	struct gpw_error trouble;

	for (gpw_span_next_item(&rest, '\n', &line);
	     gpw_span_next_item(&rest, '\n', &line) && line.n;) {
		gpw_error_set(&trouble, GPW_E_IO, s->folder, 0, "%.*s", (int)line.n, line.p);
		request->warn(request->context, &trouble);
	}
}

static int await_end(const struct gpw_record_request *request, const struct stopping *s,
		     struct gpw_pool *pool, struct gpw_error *err)
{
	int64_t deadline_ns = gpw_deadline_in(MOST_STOP_NS + request->stop_timeout_ns);

	while (gpw_badge_is_held(s->badge_fd)) {
		if (gpw_deadline_passed(deadline_ns))
			return gpw_fail(
				err, GPW_E_IO, s->folder, 0,
				"its recorder does not stop; see whether the GPU's driver hangs");
		poll(NULL, 0, LOOK_EVERY_MS / 5);
	}
	relay_messages(request, s);
	unlink(gpw_path_join(pool, s->folder, GPW_BADGE_FILE));
	if (unlink(gpw_path_join(pool, s->folder, GPW_STOP_FILE)) == 0)
		return gpw_fail(err, GPW_E_IO, s->folder, 0,
				"the recording ended before this call, or lacks its last samples; "
				"see power-audit");
	return 0;
}

/* Other folders in the run's may be recordings of their own, as when that is a workspace. */
static bool is_meant(const struct gpw_record_request *request, const struct gpw_badge *badge,
		     const char *subfolder)
{
	if (!badge->is_detached || !subfolder)
		return badge->is_detached;
	return strcmp(badge->host, request->host) == 0 &&
	       gpw_is_name_of_host(subfolder, request->host) &&
	       (!request->role || strcmp(badge->role, request->role) == 0) &&
	       (!request->gpus_text || strcmp(badge->gpus, request->gpus_text) == 0);
}

static bool was_recorded_by(const struct gpw_record_request *request, const char *folder,
			    struct gpw_pool *pool)
{
	cJSON *root = gpw_record_load(pool, folder, GPW_COMMAND_FILE);
	bool is_so = gpw_json_is_at(root, "host", request->host) &&
		     (!request->role || gpw_json_is_at(root, "role", request->role));

	cJSON_Delete(root);
	return is_so;
}

/* If the others' recordings are here and this host's is not, their total must not pass for the
 * run's. */
static void mark_absence(const struct gpw_record_request *request, const struct gpw_strings *places,
			 struct gpw_pool *pool)
{
	struct gpw_buffer text = { 0 };
	struct gpw_error trouble;
	const char *name = request->host;
	bool has_others = false;

	for (size_t i = 1; i < places->n; i++) {
		const char *command =
			gpw_file_find(pool, gpw_on_disk(places->v[i]), GPW_COMMAND_FILE);

		if (command && was_recorded_by(request, places->v[i], pool))
			return;
		has_others |= command != NULL;
		if (command && request->role &&
		    strcmp(gpw_path_name(places->v[i]), request->host) == 0)
			name = gpw_pool_printf(pool, "%s-%s", request->host, request->role);
	}

	const char *path = gpw_pool_printf(pool, "%s/%s/" GPW_MARKER_FILE, request->folder, name);

	if (!has_others || gpw_file_exists(gpw_on_disk(path)))
		return;
	gpw_buffer_puts(&text, "--stop found no recording of this host and role\n");
	if (gpw_make_parents(path, &trouble) < 0 || gpw_write_file(path, &text, &trouble) < 0)
		request->warn(request->context, &trouble);
	gpw_buffer_free(&text);
}

static int ask_to_stop(const char *path, int64_t end_ns, int64_t timeout_ns, struct gpw_error *err)
{
	struct gpw_buffer text = { 0 };

	gpw_buffer_printf(&text, "%" PRId64 " %" PRId64, end_ns, timeout_ns);
	return gpw_write_file(path, &text, err);
}

int gpw_record_stop(const struct gpw_record_request *request, struct gpw_error *err)
{
	int64_t end_ns = gpw_clock_ns(CLOCK_REALTIME);
	struct gpw_pool pool = { 0 };
	struct gpw_strings places = gpw_record_places(&pool, request->folder);
	GPW_ARRAY(struct stopping) asked = { 0 };
	int rc = 0;

	/* All are asked before any is waited for, so that their logs end together. */
	gpw_each (place, &places) {
		int badge_fd;
		struct gpw_badge badge = gpw_badge_open(&pool, *place, &badge_fd);
		bool is_asked = is_meant(request, &badge, place == places.v ? NULL : *place);

		if (is_asked && ask_to_stop(gpw_path_join(&pool, *place, GPW_STOP_FILE), end_ns,
					    request->stop_timeout_ns, err) < 0)
			rc = -1;
		else if (is_asked && gpw_append(&asked, ((struct stopping){ *place, badge_fd })))
			continue;
		if (badge_fd >= 0)
			close(badge_fd);
	}
	gpw_each (s, &asked) {
		rc |= await_end(request, s, &pool, err);
		close(s->badge_fd);
	}
	if (rc == 0 && !asked.n) {
		if (request->per_host)
			mark_absence(request, &places, &pool);
		rc = gpw_fail(err, GPW_E_MISSING, request->folder, 0,
			      "nothing is being recorded here; see what --start said");
	}
	free(asked.v);
	free(places.v);
	gpw_pool_free(&pool);
	return rc;
}
