/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PCI addresses, packed so that they sort as amd-smi sorts its GPUs. */
#ifndef GPW_DEVICE_PCI_H
#define GPW_DEVICE_PCI_H

#include "base/span.h"

#define GPW_PCI_UNKNOWN INT64_C(-1)
#define GPW_PCI_TEXT_BYTES 24

/* location is bus << 8 | device << 3 | function, as KFD has it. */
static inline int64_t gpw_pci_make(uint32_t domain, uint16_t location)
{
	return (int64_t)domain << 16 | location;
}

/* What the partitions of one board share: all but the function. */
static inline int64_t gpw_pci_board(int64_t pci)
{
	return pci & ~INT64_C(7);
}

/* Reads [DOMAIN:]BUS:DEVICE.FUNCTION, or gives GPW_PCI_UNKNOWN. */
int64_t gpw_pci_parse(struct gpw_span text);

/* Writes 0000:75:00.0, or "" for an unknown address. */
void gpw_pci_format(int64_t pci, char text[GPW_PCI_TEXT_BYTES]);

#endif
