/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out which GPU, as amd-smi numbers them, each of a trace's agents is. */
#include "trace/gpu_map.h"

#include "base/number.h"

#define MOST_GPUS_NAMED 16

/* Lasts as long as the map. */
static const char *keep(struct gpw_gpu_map *gpus, struct gpw_span text)
{
	const char *kept = gpw_names_intern(&gpus->texts, text);

	gpus->pool.failed |= !kept;
	return kept ? kept : "";
}

static int add_choice(struct gpw_gpu_map *gpus, struct gpw_span item, struct gpw_error *err)
{
	struct gpw_span rest = item;
	struct gpw_span agent = { 0 };
	struct gpw_span gpu = { 0 };

	if (!gpw_span_next_item(&rest, '=', &agent) || !gpw_span_next_item(&rest, '=', &gpu) ||
	    !agent.n || !gpw_span_is_digits(gpu) || rest.n)
		return gpw_fail_usage(err,
				      "--gpu-map cannot hold '%.*s'; give AGENT=GPU with amd-smi's "
				      "index, such as 2=3,3=0",
				      GPW_QUOTE(item));

	/* The logs spell an index without leading zeros. */
	while (gpu.n > 1 && gpu.p[0] == '0')
		gpu = gpw_span_from(gpu, 1);

	struct gpw_gpu_choice choice = { .agent = keep(gpus, gpw_agent_name(agent)),
					 .gpu = keep(gpus, gpu) };

	gpw_each (earlier, &gpus->choices)
		if (earlier->agent == choice.agent && earlier->gpu != choice.gpu)
			return gpw_fail_usage(err, "--gpu-map has agent %s twice; give it one GPU",
					      choice.agent);
	return gpw_append(&gpus->choices, choice) && !gpus->pool.failed ? 0 : gpw_fail_memory(err);
}

int gpw_gpu_map_open(struct gpw_gpu_map *gpus, const struct gpw_options *options,
		     struct gpw_file identity, struct gpw_findings *findings, struct gpw_error *err)
{
	struct gpw_span rest = gpw_span_of(options->gpu_map);
	struct gpw_span item;

	gpus->identity_is_given = identity.path != NULL;
	gpus->findings = findings;
	while (gpw_span_next_item(&rest, ',', &item))
		if (add_choice(gpus, item, err) < 0)
			return -1;
	gpus->has_identity = identity.path != NULL;
	return identity.path ? gpw_identity_load(&gpus->identity, identity, err) : 0;
}

static void find_identity(struct gpw_gpu_map *gpus, const struct gpw_trace_source *source)
{
	const char *path = NULL;
	struct gpw_error cause;
	int rc = 0;

	for (size_t i = 0; rc == 0 && !path && i < GPW_IDENTITY_ENDINGS; i++)
		rc = gpw_nearby_find(&path, &gpus->nearby, source, gpw_identity_endings[i], &cause);
	gpw_identity_free(&gpus->identity);
	gpus->identity = (struct gpw_identity){ 0 };
	gpus->has_identity =
		path && gpw_identity_load(&gpus->identity, gpw_trace_source_file(source, path),
					  &cause) == 0;
	gpus->pool.failed |= rc < 0 && cause.status == GPW_E_MEMORY;
	if (rc < 0 || (path && !gpus->has_identity))
		gpw_findings_add_error(gpus->findings, GPW_CODE_identity_unusable, &cause);
}

int gpw_gpu_map_enter(struct gpw_gpu_map *gpus, const struct gpw_trace_source *source,
		      struct gpw_trace_file *file, struct gpw_error *err)
{
	const char *agents = NULL;

	gpw_names_free(&gpus->keys);
	gpus->keys = (struct gpw_names){ 0 };
	gpus->known_before += gpus->known.n;
	gpus->known.n = 0;
	if (!gpus->identity_is_given)
		find_identity(gpus, source);
	if (file->form == &gpw_trace_rocprofv3_csv || file->form == &gpw_trace_perfetto)
		agents = gpw_trace_sibling(&gpus->pool, source, "agent_info.csv");
	if (gpus->pool.failed)
		return gpw_fail_memory(err);
	return agents ? gpw_agents_load(&file->agents, gpw_trace_source_file(source, agents), err)
		      : 0;
}

/* "Device 1" may be given as 1, unless the map has it in full. */
static struct gpw_gpu_choice *chosen(const struct gpw_gpu_map *gpus, const char *agent, int64_t pci)
{
	const char *blank = strrchr(agent, ' ');
	struct gpw_gpu_choice *by_number = NULL;

	gpw_each (choice, &gpus->choices) {
		struct gpw_span text = gpw_span_of(choice->agent);

		if (gpw_span_is_nocase(text, agent) ||
		    (pci != GPW_PCI_UNKNOWN && gpw_pci_parse(text) == pci))
			return choice;
		if (blank && gpw_span_is(text, blank + 1))
			by_number = choice;
	}
	return by_number;
}

/* A partition that the identity does not list by itself belongs to its board's first device. */
static const char *identified(const struct gpw_identity *identity, int64_t pci)
{
	const char *board = NULL;

	gpw_each (device, &identity->devices) {
		if (device->pci == pci)
			return device->gpu;
		if (device->pci == gpw_pci_board(pci))
			board = device->gpu;
	}
	return board;
}

/* NULL when the address does not tell. */
static const char *at_address(struct gpw_gpu_map *gpus, const struct gpw_agents *agents,
			      int64_t pci)
{
	if (pci == GPW_PCI_UNKNOWN)
		return NULL;
	if (gpus->has_identity)
		return identified(&gpus->identity, pci);

	int64_t rank = gpw_agents_rank(agents, pci);
	struct gpw_buffer text = { 0 };

	if (rank < 0)
		return NULL;
	gpw_put_int(&text, rank);

	const char *gpu = keep(gpus, gpw_buffer_span(&text));

	gpus->pool.failed |= text.failed;
	gpw_buffer_free(&text);
	return gpu;
}

static void enlist(struct gpw_gpu_map *gpus, struct gpw_names *set, const char *host,
		   const char *gpu)
{
	struct gpw_buffer name = { 0 };

	gpw_buffer_printf(&name, "%s%s%s", host, *host ? "/" : "", gpu);
	gpus->pool.failed |= name.failed || !gpw_names_intern(set, gpw_buffer_span(&name));
	gpw_buffer_free(&name);
}

/* Beside --gpu-map, ranks may be the very numbers that the user is correcting. */
static void enlist_agents(struct gpw_gpu_map *gpus, const struct gpw_agents *agents,
			  const char *host)
{
	for (size_t i = 0; !gpus->choices.n && i < agents->n && i < MOST_GPUS_NAMED; i++) {
		const char *gpu = at_address(gpus, agents, agents->v[i].pci);

		if (gpu)
			enlist(gpus, &gpus->listed, host, gpu);
	}
}

static void explain(struct gpw_gpu_map *gpus, const struct gpw_trace_gpu *found,
		    struct gpw_site site)
{
	if (found->gpu && !gpus->has_identity)
		gpw_findings_add(gpus->findings, GPW_CODE_gpu_ranked_by_pci, site,
				 "agent %s at %s is taken for GPU %s, its rank by PCI address",
				 found->agent, found->pci, found->gpu);
	else if (!found->gpu && *found->pci && gpus->has_identity)
		gpw_findings_add(gpus->findings, GPW_CODE_gpu_not_in_identity, site,
				 "the identity has no GPU at %s, so agent %s has no GPU number",
				 found->pci, found->agent);
	else if (!found->gpu)
		gpw_findings_add(gpus->findings, GPW_CODE_gpu_unknown, site,
				 "the trace does not tell which GPU ran %s%s%s",
				 *found->agent ? "the kernels of agent '" : "its kernels",
				 found->agent, *found->agent ? "'" : "");
}

static bool is_chosen_gpu(const struct gpw_gpu_map *gpus, const char *gpu)
{
	gpw_each (choice, &gpus->choices)
		if (strcmp(choice->gpu, gpu) == 0)
			return true;
	return false;
}

/* A rank holds only if amd-smi saw the same GPUs, and there can be signs that it did not. */
static void check_rank(struct gpw_gpu_map *gpus, const struct gpw_agents *agents,
		       struct gpw_trace_gpu *found, struct gpw_site site)
{
	site.hint = "give --identity the output of amd-smi list --json from where the power was "
		    "logged, or give --gpu-map AGENT=GPU";
	if (is_chosen_gpu(gpus, found->gpu))
		found->gpu = NULL;
	else if (gpw_agents_are_partial(agents))
		gpw_findings_add(
			gpus->findings, GPW_CODE_gpu_rank_in_doubt, site,
			"the profiler saw only some of the host's GPUs, so agent %s is GPU "
			"%s only if amd-smi saw the same few",
			found->agent, found->gpu);
}

static void work_out(struct gpw_gpu_map *gpus, const struct gpw_trace_file *file,
		     const struct gpw_trace_event *event, const struct gpw_kernel *kernel,
		     struct gpw_trace_gpu *out)
{
	struct gpw_site site = { .source = kernel->source, .line = event->line };
	bool doubtful = false;
	const struct gpw_agent *device =
		event->device ? event->device
			      : gpw_agents_find(&file->agents, event->agent, &doubtful);
	int64_t pci = device ? device->pci : GPW_PCI_UNKNOWN;

	gpw_pci_format(pci, out->pci);
	out->agent = keep(gpus, gpw_agent_name(event->agent));
	struct gpw_gpu_choice *choice = chosen(gpus, out->agent, pci);

	out->gpu = choice ? choice->gpu : NULL;
	if (choice)
		choice->used = true;
	if (!out->gpu && event->gpu.n && !(gpus->identity_is_given && *out->pci))
		out->gpu = keep(gpus, event->gpu);
	if (!out->gpu) {
		out->gpu = at_address(gpus, &file->agents, pci);
		if (doubtful)
			gpw_findings_add(gpus->findings, GPW_CODE_agent_index_assumed, site,
					 "Agent %s is one GPU by rocprofv3's default numbering, "
					 "which is assumed, and another as a KFD node",
					 out->agent);
		if (out->gpu && !gpus->has_identity)
			check_rank(gpus, &file->agents, out, site);
		explain(gpus, out, site);
	}
	out->gpu = keep(gpus, gpw_span_of(out->gpu ? out->gpu : ""));
	enlist(gpus, &gpus->used, kernel->host, out->gpu);
	enlist_agents(gpus, &file->agents, kernel->host);
}

/* All that the answer depends on. Mostly that is the agent alone, which is then its own key. */
static struct gpw_span make_key(struct gpw_buffer *key, const struct gpw_trace_event *event)
{
	int64_t pci = event->device ? event->device->pci : GPW_PCI_UNKNOWN;

	if (pci == GPW_PCI_UNKNOWN && !event->gpu.n && !event->host.n && event->agent.n &&
	    event->agent.p[0])
		return event->agent;
	gpw_buffer_set(key, (struct gpw_span){ "", 1 });
	gpw_buffer_add(key, (struct gpw_span){ (const char *)&pci, sizeof pci });
	gpw_buffer_add(key, event->agent);
	gpw_buffer_putc(key, '\0');
	gpw_buffer_add(key, event->gpu);
	gpw_buffer_putc(key, '\0');
	gpw_buffer_add(key, event->host);
	return gpw_buffer_span(key);
}

int gpw_gpu_map_place(struct gpw_gpu_map *gpus, const struct gpw_trace_file *file,
		      const struct gpw_trace_event *event, struct gpw_kernel *kernel,
		      struct gpw_error *err)
{
	size_t number = gpw_names_add(&gpus->keys, make_key(&gpus->key, event));

	if (gpus->key.failed || number == GPW_NO_NAME)
		return gpw_fail_memory(err);
	if (number == GPW_MAX_DEVICES)
		return gpw_trace_fail_many_devices(kernel->source, err);
	if (number == gpus->known.n) {
		struct gpw_trace_gpu *gpu = gpw_push(&gpus->known);

		if (gpu)
			work_out(gpus, file, event, kernel, gpu);
		if (!gpu || gpus->pool.failed)
			return gpw_fail_memory(err);
	}
	gpus->place = gpus->known_before + number;
	kernel->gpu = gpus->known.v[number].gpu;
	kernel->agent = gpus->known.v[number].agent;
	kernel->pci = gpus->known.v[number].pci;
	return 0;
}

static int in_natural_order(const void *a, const void *b)
{
	return gpw_natural_order(*(const char *const *)a, *(const char *const *)b);
}

void gpw_gpu_map_report_unused(struct gpw_gpu_map *gpus)
{
	struct gpw_strings unused = { 0 };
	struct gpw_buffer list = { 0 };

	gpw_each (choice, &gpus->choices)
		if (!choice->used)
			gpw_findings_add(gpus->findings, GPW_CODE_gpu_map_unused,
					 (struct gpw_site){ 0 },
					 "no kernel took the entry %s=%s of --gpu-map",
					 choice->agent, choice->gpu);
	gpw_each (name, &gpus->listed.list)
		if (gpw_names_find(&gpus->used, gpw_span_of(name->text)) == GPW_NO_NAME)
			list.failed |= !gpw_append(&unused, name->text);
	gpw_sort(&unused, in_natural_order);
	for (size_t i = 0; i < unused.n && i <= MOST_GPUS_NAMED; i++)
		gpw_buffer_printf(&list, "%s%s", i ? ", " : "",
				  i < MOST_GPUS_NAMED ? unused.v[i] : "...");
	if (unused.n)
		gpw_findings_add(gpus->findings, GPW_CODE_gpus_without_kernels,
				 (struct gpw_site){ .count = unused.n },
				 "the trace has nothing from GPU%s %s", gpw_plural(unused.n),
				 gpw_buffer_text(&list));
	gpus->findings->failed |= list.failed;
	gpw_buffer_free(&list);
	free((void *)unused.v);
}

void gpw_gpu_map_free(struct gpw_gpu_map *gpus)
{
	free(gpus->choices.v);
	free(gpus->known.v);
	gpw_identity_free(&gpus->identity);
	gpw_names_free(&gpus->keys);
	gpw_nearby_free(&gpus->nearby);
	gpw_names_free(&gpus->listed);
	gpw_names_free(&gpus->used);
	gpw_names_free(&gpus->texts);
	gpw_buffer_free(&gpus->key);
	gpw_pool_free(&gpus->pool);
}
