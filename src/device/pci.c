/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "device/pci.h"

#include <stdio.h>

/* Takes hexadecimal digits off the end of s, and then the separator before them. */
static bool take_last(struct gpw_span *s, char separator, uint32_t most, uint32_t *out)
{
	static const char digits[] = "0123456789abcdef";
	unsigned shift = 0;

	for (*out = 0; s->n && s->p[s->n - 1] != separator; s->n--, shift += 4) {
		const char *digit = strchr(digits, gpw_lower(s->p[s->n - 1]));

		if (!digit || !*digit || shift == 32)
			return false;
		*out |= (uint32_t)(digit - digits) << shift;
	}
	s->n -= s->n > 0;
	return shift && *out <= most;
}

int64_t gpw_pci_parse(struct gpw_span text)
{
	uint32_t function;
	uint32_t device;
	uint32_t bus;
	uint32_t domain = 0;

	if (!take_last(&text, '.', 7, &function) || !take_last(&text, ':', 31, &device) ||
	    !take_last(&text, ':', 255, &bus) ||
	    (text.n && !take_last(&text, '\0', UINT32_MAX, &domain)))
		return GPW_PCI_UNKNOWN;
	return gpw_pci_make(domain, (uint16_t)(bus << 8 | device << 3 | function));
}

void gpw_pci_format(int64_t pci, char text[GPW_PCI_TEXT_BYTES])
{
	text[0] = '\0';
	if (pci != GPW_PCI_UNKNOWN)
		snprintf(text, GPW_PCI_TEXT_BYTES, "%04x:%02x:%02x.%x", (unsigned)(pci >> 16),
			 (unsigned)(pci >> 8 & 255), (unsigned)(pci >> 3 & 31),
			 (unsigned)(pci & 7));
}
