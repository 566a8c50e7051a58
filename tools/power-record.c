/* SPDX-License-Identifier: GPL-3.0-or-later */
/* power-record: run a command under a sampler, leaving a complete run folder. */
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "common/cli.h"
#include "device/pci.h"
#include "io/path.h"
#include "record/clock.h"
#include "record/helper.h"
#include "record/record.h"
#include "store/selection.h"

#define STOP_VARIABLE "AMD_MONITOR_STOP_TIMEOUT_S"
/* Slurm numbers its own steps, such as a batch script or salloc's shell, from here. */
#define FIRST_SPECIAL_STEP INT64_C(0xfffffff0)

static struct flags {
	const char *folder, *sampler, *role, *interval, *start_timeout, *stop_timeout;
	const char *max_duration, *sysfs;
	bool trace, require, start, stop, rotate, no_serials;
	struct cli_gpus gpus;
} flags = { .start_timeout = "10", .sysfs = "/sys" };

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static int take_times(struct gpw_record_request *request, struct gpw_error *err)
{
	const char *stop = flags.stop_timeout ? flags.stop_timeout : variable(STOP_VARIABLE);

	if (cli_seconds("--interval", flags.interval ? flags.interval : "1", 0.001,
			&request->interval_ns, err) < 0 ||
	    cli_seconds("--start-timeout", flags.start_timeout, 0.001, &request->start_timeout_ns,
			err) < 0 ||
	    cli_seconds("--max-duration", flags.max_duration ? flags.max_duration : "86400", 0.001,
			&request->max_duration_ns, err) < 0)
		return -1;
	request->stop_timeout_ns = -1;
	if (flags.stop && !stop)
		return 0;
	return cli_seconds(flags.stop_timeout ? "--stop-timeout" : STOP_VARIABLE,
			   stop ? stop : "30", 0, &request->stop_timeout_ns, err);
}

static int take_gpus(struct gpw_selection *gpus, struct gpw_error *err)
{
	if (flags.gpus.list && flags.sampler)
		return gpw_fail_usage(
			err, "--gpus cannot reach a --sampler; name the GPUs in its command");
	if (gpw_selection_parse(gpus, flags.gpus.list, err) < 0)
		return -1;

	bool is_known = !gpus->active;

	gpw_each (name, &gpus->named.list)
		is_known = is_known &&
			   (gpw_span_is_digits(gpw_span_of(name->text)) || name->text[0] == '/' ||
			    gpw_pci_parse(gpw_span_of(name->text)) != GPW_PCI_UNKNOWN);
	return is_known ? 0
			: gpw_fail_usage(err,
					 "--gpus cannot be '%s'; give indices such as 0,1 or 0-3, "
					 "PCI addresses, or /dev/dri/renderD128",
					 flags.gpus.list);
}

static void take_place(struct gpw_record_request *request, const char *host_name)
{
	const char *node = variable("SLURMD_NODENAME");
	int64_t step, task;
	bool under_srun = gpw_parse_int64(gpw_span_of(variable("SLURM_STEP_ID")), &step) &&
			  step >= 0 && step < FIRST_SPECIAL_STEP;

	request->host = under_srun && node ? node : host_name;
	request->job = variable("SLURM_JOB_ID");
	request->step = variable("SLURM_STEP_ID");
	request->per_host = under_srun || flags.role;
	request->bystander = under_srun &&
			     gpw_parse_int64(gpw_span_of(variable("SLURM_LOCALID")), &task) &&
			     task > 0;
}

/* The one beside this program, so that an unpacked tarball needs no PATH. */
static const char *find_own_sampler(struct gpw_pool *pool)
{
	char self[PATH_MAX];
	struct gpw_span folder =
		realpath("/proc/self/exe", self) ? gpw_path_folder(self) : gpw_span_of("");
	const char *beside = gpw_pool_printf(pool, "%.*spower-sample", (int)folder.n, folder.p);

	return access(beside, X_OK) == 0 ? beside : "power-sample";
}

/* A shell stops its script after Ctrl-C only if the child died of the signal. */
static int end_as(int wait_status)
{
	sigset_t set;

	if (WIFSIGNALED(wait_status)) {
		/* A core of the recorder would replace the command's. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(wait_status), SIG_DFL);
		sigemptyset(&set);
		sigaddset(&set, WTERMSIG(wait_status));
		sigprocmask(SIG_UNBLOCK, &set, NULL);
		raise(WTERMSIG(wait_status));
	}
	return gpw_shell_status(wait_status);
}

static int check_modes(const struct cli *cli, struct gpw_error *err)
{
	bool has_command = *cli->command;

	if (!flags.folder || !(has_command || flags.start || flags.stop))
		return gpw_fail_usage(
			err,
			"no %s; write 'power-record -d DIR -- COMMAND', or give --start or --stop",
			flags.folder ? "command" : "folder");
	if (has_command + flags.start + flags.stop > 1)
		return gpw_fail_usage(
			err, "a command, --start and --stop exclude one another; keep one");
	if (flags.trace && !has_command)
		return gpw_fail_usage(err, "--trace needs a command to run under the profiler; "
					   "give one, or leave it out");
	if (flags.max_duration && has_command)
		return gpw_fail_usage(
			err, "--max-duration is for --start; to limit a command, use timeout(1)");
	return 0;
}

/* A script under set -e goes on without its power, unless it requires that. */
static int start_or_stop(struct cli *cli, const struct gpw_record_request *request,
			 struct gpw_error *err)
{
	if (request->bystander ||
	    (flags.start ? gpw_record_start : gpw_record_stop)(request, err) == 0)
		return CLI_OK;
	if (flags.require)
		return -1;
	cli_say_trouble(cli, err);
	return CLI_OK;
}

static int wrap(const struct gpw_record_request *request, struct gpw_error *err)
{
	int wait_status = 0;

	return gpw_record(request, &wait_status, err) < 0 ? -1 : end_as(wait_status);
}

static int work(struct cli *cli, struct gpw_error *err)
{
	char host_name[HOST_NAME_MAX + 1] = "localhost";
	struct gpw_selection gpus = { 0 };
	struct gpw_record_request request = {
		.argv = *cli->command ? (const char *const *)cli->command : NULL,
		.folder = flags.folder,
		.role = flags.role,
		.sampler = flags.sampler,
		.own_sampler = find_own_sampler(&cli->pool),
		.has_interval = flags.interval,
		.gpus = &gpus.named,
		.gpus_text = flags.gpus.list,
		.require_power = flags.require,
		.trace = flags.trace,
		.rotate = flags.rotate,
		.no_serials = flags.no_serials,
		.sysfs = flags.sysfs,
		.warn = cli_say_trouble,
		.context = cli,
	};
	int status = -1;

	gethostname(host_name, sizeof host_name - 1);
	take_place(&request, host_name);
	if (check_modes(cli, err) == 0 && take_times(&request, err) == 0 &&
	    take_gpus(&gpus, err) == 0)
		status = request.argv ? wrap(&request, err) : start_or_stop(cli, &request, err);
	gpw_selection_free(&gpus);
	return status;
}

int main(int argc, char **argv)
{
	static const struct gpw_option own[] = {
		CLI_VALUE("dir", "DIR", folder, "the run's folder, which is made if need be"),
		CLI_FLAG("start", start, "in place of a command: record until --stop"),
		CLI_FLAG("stop", stop, "end that recording, once every GPU is covered"),
		CLI_VALUE("max-duration", "SECONDS", max_duration,
			  "end it after this long without a --stop (86400)"),
		CLI_FLAG("rotate", rotate, "first move an earlier recording aside"),
		CLI_VALUE("sampler", "COMMAND", sampler,
			  "a shell command in place of amd-smi or nvidia-smi"),
		CLI_VALUE("interval", "SECONDS", interval,
			  "between samples (1; for power-sample, 0.1)"),
		CLI_GPUS(gpus, "sample only these: 0-3, PCI addresses, render nodes"),
		CLI_VALUE("start-timeout", "SECONDS", start_timeout,
			  "wait this long for a sampler to answer (10)"),
		CLI_VALUE("stop-timeout", "SECONDS", stop_timeout,
			  "wait this long for the last samples (30)"),
		CLI_FLAG("require-power", require, "fail if the power cannot be recorded"),
		CLI_FLAG("no-serials", no_serials, "store digests in place of serial numbers"),
		CLI_VALUE("sysfs", "DIR", sysfs, "where sysfs is mounted (/sys)"),
		CLI_FLAG("trace", trace, "run the command under rocprofv3"),
		CLI_VALUE("role", "prefill|decode|aggregate", role,
			  "this host's role in a cluster run"),
		{ 0 },
	};
	struct cli cli = {
		.name = "power-record",
		.operands = "-d DIR [--] COMMAND [ARGUMENT...]\n   or: power-record [OPTION...] -d "
			    "DIR --start|--stop",
		.purpose =
			"Run a command under a GPU power sampler, and leave a complete run folder.",
		.own = own,
		.flags = &flags,
		.runs_command = true,
		.common = "dir start stop rotate gpus sampler require-power trace",
		.examples =
			"  power-record -d run -- ./benchmark.sh && power-audit run\n"
			"  power-record -d run --trace -- python train.py && power-attribute run\n"
			"  power-record -d run --start; ./benchmark.sh; power-record -d run "
			"--stop\n"
			"  srun -N 2 power-record -d run --role decode -- ./serve.sh\n",
		.statuses = "the command's; 2 if it was not run.",
	};

	flags.gpus.pool = &cli.pool;
	return cli_run(&cli, argc, argv, work);
}
