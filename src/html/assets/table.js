// SPDX-License-Identifier: GPL-3.0-or-later
// Sorts a table by a click on a heading.

const collator = new Intl.Collator("en", { numeric: true });

// Null for a cell without a value, which goes last in either direction.
function sortKey(cell, numeric) {
	if (numeric)
		return cell?.dataset.value === undefined ? null : Number(cell.dataset.value);
	return cell?.textContent || null;
}

function sortBy(heading) {
	const body = heading.closest("table").tBodies[0];
	const numeric = heading.classList.contains("num");
	const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
	const rows = [...body.rows].map(row => [sortKey(row.cells[heading.cellIndex], numeric), row]);

	rows.sort(([a], [b]) => {
		if (a === null || b === null)
			return (a === null) - (b === null);
		return sign * (numeric ? a - b : collator.compare(a, b));
	});
	for (const [, row] of rows)
		body.append(row);
	for (const other of heading.parentNode.cells)
		other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function makeSortable(heading) {
	heading.replaceChildren(element("button", heading.textContent));
	heading.addEventListener("click", () => sortBy(heading));
}

all(".sortable thead th").forEach(makeSortable);
