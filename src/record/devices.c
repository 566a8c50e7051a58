/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The devices of a recording: their identity on disk, those that --gpus names, and those hidden. */
#include <limits.h>

#include "base/number.h"
#include "record/recorder.h"

#define DEVICES_FILE GPW_LOG_STEM "_devices.json"
#define DIGEST_DIGITS 16

/* Each narrows what the one before it leaves. */
static const char *const hiders[] = { "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
				      "CUDA_VISIBLE_DEVICES" };

/* The value of the key in whose name `at` lies, without quotes; empty if it lies in no key. */
static struct gpw_span value_after(const char *at)
{
	at += strcspn(at, "\"\n");
	if (*at != '"' || at[1 + strspn(at + 1, " ")] != ':')
		return (struct gpw_span){ at, 0 };
	at += 1 + strspn(at + 1, " :\t\r\n");
	return *at == '"' ? (struct gpw_span){ at + 1, strcspn(at + 1, "\"\n") }
			  : (struct gpw_span){ at, strspn(at, "0123456789") };
}

/*
 * By text, since an answer may be several documents after a notice. Equal numbers keep equal
 * digests, and blanks stay blank, because the two dies of a board are told by them.
 */
static void hide_serials(struct gpw_buffer *answer)
{
	struct gpw_buffer hidden = { 0 };
	const char *rest = gpw_buffer_text(answer);

	if (!gpw_buffer_grow(&hidden, answer->n))
		rest = "";
	for (const char *key; (key = strcasestr(rest, "serial"));) {
		struct gpw_span value = value_after(key);
		const char *quote = value.p[-1] == '"' ? "" : "\"";
		char hex[65];

		gpw_buffer_add(&hidden, (struct gpw_span){ rest, (size_t)(value.p - rest) });
		gpw_span_sha256(hex, value);
		if (gpw_is_known_id(value) && strspn(value.p, "0x") < value.n)
			gpw_buffer_printf(&hidden, "%ssha256:%.*s%s", quote, DIGEST_DIGITS, hex,
					  quote);
		else
			gpw_buffer_add(&hidden, value);
		rest = value.p + value.n;
	}
	gpw_buffer_puts(&hidden, rest);
	hidden.failed |= answer->failed;
	gpw_buffer_free(answer);
	*answer = hidden;
}

void gpw_devices_save(struct gpw_recorder *r, const char *name, struct gpw_buffer *answer)
{
	if (r->request->no_serials)
		hide_serials(answer);
	gpw_record_save(r, name, answer);
}

static struct gpw_identity load(const char *path)
{
	struct gpw_identity identity = { 0 };
	struct gpw_error ignored;

	if (path && gpw_identity_load(&identity, gpw_on_disk(path), &ignored) < 0)
		gpw_identity_free(&identity);
	return identity;
}

struct gpw_identity gpw_devices_load(struct gpw_recorder *r)
{
	return load(gpw_identity_beside(&r->pool, gpw_on_disk(r->log.path)));
}

/* That step refuses the array that amd-smi prints, and partitions, which repeat a UUID. */
void gpw_devices_save_uuids(struct gpw_recorder *r, struct gpw_buffer *answer)
{
	gpw_devices_save(r, DEVICES_FILE, answer);

	struct gpw_identity identity = load(gpw_path_join(&r->pool, r->folder, DEVICES_FILE));
	struct gpw_json_writer w = { 0 };
	size_t listed = 0;

	gpw_json_open_object(&w, NULL);
	gpw_json_open_array(&w, "gpu_data");
	gpw_each (d, &identity.devices) {
		int64_t index;

		if (d->secondary || !d->uuid || !gpw_parse_int64(gpw_span_of(d->gpu), &index))
			continue;
		gpw_json_open_object(&w, NULL);
		gpw_json_put_int(&w, "gpu", index);
		gpw_json_put_string(&w, "bdf", *d->address ? d->address : NULL);
		gpw_json_put_string(&w, "uuid", d->uuid);
		gpw_json_close(&w);
		listed++;
	}
	gpw_record_save_json(r, DEVICES_FILE, &w);
	if (!listed)
		gpw_record_remove(r, DEVICES_FILE);
	gpw_identity_free(&identity);
}

static int64_t address_of_node(const char *sysfs, const char *path)
{
	char node[PATH_MAX];
	char device[PATH_MAX];
	struct gpw_pool pool = { 0 };

	/* A link in /dev/dri/by-path leads to the node's own name. */
	const char *name = gpw_path_name(realpath(path, node) ? node : path);
	bool found =
		realpath(gpw_pool_printf(&pool, "%s/class/drm/%s/device", sysfs, name), device);

	gpw_pool_free(&pool);
	return found ? gpw_pci_parse(gpw_span_of(gpw_path_name(device))) : GPW_PCI_UNKNOWN;
}

const char *gpw_devices_plain_name(struct gpw_recorder *r, const char *name)
{
	char address[GPW_PCI_TEXT_BYTES];

	gpw_pci_format(*name == '/' ? address_of_node(r->request->sysfs, name) : GPW_PCI_UNKNOWN,
		       address);
	return *address ? gpw_pool_copy(&r->pool, address) : name;
}

static const char *index_of(const struct gpw_recorder *r, const struct gpw_identity *identity,
			    const char *name)
{
	int64_t pci = *name == '/' ? address_of_node(r->request->sysfs, name)
				   : gpw_pci_parse(gpw_span_of(name));

	if (gpw_span_is_digits(gpw_span_of(name)))
		return name;
	gpw_each (d, &identity->devices)
		if (pci != GPW_PCI_UNKNOWN && d->pci == pci &&
		    gpw_span_is_digits(gpw_span_of(d->gpu)))
			return d->gpu;
	return NULL;
}

int gpw_devices_choose(struct gpw_recorder *r, struct gpw_error *err)
{
	struct gpw_identity identity = gpw_devices_load(r);
	int rc = 0;

	gpw_names_free(&r->gpus);
	gpw_each (name, &r->request->gpus->list) {
		const char *index = index_of(r, &identity, name->text);

		if (rc == 0 && !index)
			rc = gpw_fail(err, GPW_E_MISSING, NULL, 0, "lists no GPU at %s",
				      name->text);
		else if (rc == 0 && !gpw_names_intern(&r->gpus, gpw_span_of(index)))
			rc = gpw_fail_memory(err);
	}
	gpw_identity_free(&identity);
	return rc;
}

/* The variable that leaves the fewest GPUs, or NULL. The runtimes end a list at a negative index.
 */
static const char *find_hider(size_t *visible)
{
	const char *hider = NULL;

	for (size_t i = 0; i < GPW_COUNT(hiders); i++) {
		struct gpw_span rest = gpw_span_of(getenv(hiders[i]));
		size_t count = 0;

		if (!rest.n || gpw_span_is_nocase(rest, "all"))
			continue;
		for (struct gpw_span item;
		     gpw_span_next_item(&rest, ',', &item) && item.n && item.p[0] != '-';)
			count++;
		if (!hider || count < *visible) {
			hider = hiders[i];
			*visible = count;
		}
	}
	return hider;
}

void gpw_devices_put_visible(struct gpw_json_writer *w)
{
	size_t visible = 0;

	gpw_json_open_object(w, "visible_devices");
	for (size_t i = 0; i < GPW_COUNT(hiders); i++)
		if (getenv(hiders[i]))
			gpw_json_put_string(w, hiders[i], getenv(hiders[i]));
	gpw_json_close(w);
	if (find_hider(&visible))
		gpw_json_put_count(w, "visible_gpu_count", visible);
	else
		gpw_json_put_null(w, "visible_gpu_count");
}

/* Only the counts are compared, since the runtimes number the GPUs in an order of their own. */
void gpw_devices_warn_of_hidden(const struct gpw_recorder *r)
{
	size_t visible = 0;
	const char *hider = find_hider(&visible);

	if (hider && visible < r->sampled_gpus)
		gpw_recorder_warn(r,
				  "%s leaves %zu of the %zu GPUs that are being recorded; name "
				  "those in use with --gpus, by their PCI addresses",
				  hider, visible, r->sampled_gpus);
}
