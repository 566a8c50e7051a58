/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/agents.h"

#include "base/number.h"
#include "io/sheet.h"
#include "trace/table.h"

#define AGENT_PREFIX "Agent "
#define GPU_PREFIX "GPU "
#define JSON_TYPE_GPU 2

static int64_t address(int64_t domain, int64_t location)
{
	if (domain < 0 || domain > UINT32_MAX || location < 0 || location > UINT16_MAX)
		return GPW_PCI_UNKNOWN;
	return gpw_pci_make((uint32_t)domain, (uint16_t)location);
}

static int add(struct gpw_agents *agents, struct gpw_agent agent, const char *source,
	       struct gpw_error *err)
{
	if (agents->n == GPW_MAX_DEVICES)
		return gpw_trace_fail_many_devices(source, err);
	return gpw_append(agents, agent) ? 0 : gpw_fail_memory(err);
}

int gpw_agents_add_json(struct gpw_agents *agents, const cJSON *agent, const char *source,
			struct gpw_error *err)
{
	struct gpw_agent gpu = {
		.node = gpw_json_count_at(agent, "node_id"),
		.logical_node = gpw_json_count_at(agent, "logical_node_id"),
		.handle = gpw_json_count_at(agent, "id.handle"),
		.pci = address(gpw_json_count_at(agent, "domain"),
			       gpw_json_count_at(agent, "location_id")),
	};

	return gpw_json_count_at(agent, "type") == JSON_TYPE_GPU ? add(agents, gpu, source, err)
								 : 0;
}

static struct gpw_span cell(const struct gpw_row *header, const struct gpw_row *row,
			    const char *name)
{
	return gpw_row_cell(row, gpw_header_find(header, gpw_span_of(name)));
}

static int64_t number(struct gpw_span text)
{
	int64_t value;

	return gpw_parse_int64(text, &value) ? value : -1;
}

static int add_row(struct gpw_agents *agents, const struct gpw_row *header,
		   const struct gpw_row *row, const char *path, struct gpw_error *err)
{
	struct gpw_agent gpu = {
		.node = number(cell(header, row, "Node_Id")),
		.logical_node = number(cell(header, row, "Logical_Node_Id")),
		.pci = address(number(cell(header, row, "Domain")),
			       number(cell(header, row, "Location_Id"))),
	};

	if (!gpw_span_is_nocase(cell(header, row, "Agent_Type"), "GPU"))
		return 0;
	return add(agents, gpu, path, err);
}

/* A list that lacks its last GPUs would give the others a wrong rank. */
static int add_rows(struct gpw_agents *agents, struct gpw_sheet *sheet, struct gpw_row *header,
		    struct gpw_error *err)
{
	const char *path = sheet->in->name;
	int rc = gpw_sheet_next(sheet, err);

	if (rc <= 0)
		return rc;
	gpw_sheet_settle(sheet);
	/* This split copies the cells, so they outlast the line. */
	gpw_csv_split_slowly(header, sheet->line.text, sheet->delimiter);
	if (gpw_row_check(header, path, sheet->line.number, err) < 0)
		return -1;
	while ((rc = gpw_sheet_next(sheet, err)) > 0) {
		if (sheet->row.width < header->width || sheet->row.open_quote)
			return gpw_fail(err, GPW_E_DAMAGED, path, sheet->line.number,
					"the list of agents is cut short in this row; copy it "
					"again, or remove it and give --gpu-map");
		if (add_row(agents, header, &sheet->row, path, err) < 0)
			return -1;
	}
	return rc;
}

int gpw_agents_load(struct gpw_agents *agents, struct gpw_file file, struct gpw_error *err)
{
	struct gpw_row header = { 0 };
	struct gpw_sheet sheet = { 0 };
	int rc =
		gpw_sheet_open(&sheet, file, err) < 0 ? -1 : add_rows(agents, &sheet, &header, err);

	gpw_row_free(&header);
	gpw_sheet_close(&sheet);
	return rc;
}

struct gpw_span gpw_agent_name(struct gpw_span label)
{
	return gpw_span_from(
		label, gpw_span_starts_nocase(label, AGENT_PREFIX) ? strlen(AGENT_PREFIX) : 0);
}

/* NULL too if the id is two GPUs', as in a list that merges hosts. */
static const struct gpw_agent *with_id(const struct gpw_agents *agents, int64_t id, bool logical)
{
	const struct gpw_agent *found = NULL;

	gpw_each (agent, agents) {
		if (id < 0 || id != (logical ? agent->logical_node : agent->node))
			continue;
		if (found && found->pci != agent->pci)
			return NULL;
		found = agent;
	}
	return found;
}

const struct gpw_agent *gpw_agents_find(const struct gpw_agents *agents, struct gpw_span label,
					bool *doubtful)
{
	*doubtful = false;
	if (gpw_span_starts_nocase(label, GPU_PREFIX)) {
		int64_t place = number(gpw_span_from(label, strlen(GPU_PREFIX)));

		return place >= 0 && (uint64_t)place < agents->n ? &agents->v[place] : NULL;
	}

	struct gpw_span name = gpw_agent_name(label);
	const struct gpw_agent *node = with_id(agents, number(name), false);
	const struct gpw_agent *logical =
		name.n < label.n ? with_id(agents, number(name), true) : NULL;

	*doubtful = node && logical && node != logical;
	return logical ? logical : node;
}

bool gpw_agents_are_partial(const struct gpw_agents *agents)
{
	gpw_each (agent, agents)
		if (agent->logical_node >= 0 && agent->node > agent->logical_node)
			return true;
	return false;
}

int64_t gpw_agents_rank(const struct gpw_agents *agents, int64_t pci)
{
	int64_t below = 0;
	size_t equal = 0;

	gpw_each (agent, agents) {
		if (agent->pci == GPW_PCI_UNKNOWN)
			return -1;
		below += agent->pci < pci;
		equal += agent->pci == pci;
	}
	return equal == 1 ? below : -1;
}
