// SPDX-License-Identifier: GPL-3.0-or-later
// Hover and sorting for a page that is whole without them. Text is only ever set as text.
"use strict";

const REACH_PX = 8;
const POINT_REACH_PX = 30;
const MOST_TIP_GPUS = 12;
const MOST_TIP_MARKS = 4;
const MOST_RUNS_PRINTED = 20;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const figure = (value, places) => value.toLocaleString("en", { maximumFractionDigits: places });

function element(tag, text = "", className = "") {
	return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Hover

const tip = document.body.appendChild(element("div", "", "tip"));
const cursor = document.createElementNS(document.querySelector("svg")?.namespaceURI, "line");
const parsed = new WeakMap();

function hideTip() {
	tip.hidden = true;
	cursor.remove();
}

function showTip(rows, { clientX, clientY }) {
	const room = document.documentElement;

	tip.replaceChildren(...rows);
	tip.hidden = false;
	tip.style.left = "0";

	const fitsRight = clientX + 14 + tip.offsetWidth < room.clientWidth;
	const left = fitsRight ? clientX + 14 : clientX - 14 - tip.offsetWidth;
	const top = Math.min(clientY + 14, room.clientHeight - tip.offsetHeight - 4);

	tip.style.left = `${Math.max(left, 4)}px`;
	tip.style.top = `${Math.max(top, 4)}px`;
}

// From the attribute's text, since the browser's own list has only single precision.
function samplesOf(line) {
	if (!parsed.has(line)) {
		const pairs = line.getAttribute("points").split(" ").filter(Boolean);

		parsed.set(line, pairs.map(pair => pair.split(",").map(Number)));
	}
	return parsed.get(line);
}

function nearest(items, distance) {
	return items.reduce((best, item) => (distance(item) < distance(best) ? item : best), items[0]);
}

function readingRow({ line, watts }) {
	const row = element("div");

	row.append(element("b", `${figure(watts, 1)} W`), element("i", "", line.getAttribute("class")),
		   line.dataset.name);
	return row;
}

// A line has a reading only where it has a sample close by: none in a gap or beyond its ends.
function readingsAt(plot, time, reach) {
	return all("polyline", plot).flatMap(line => {
		const sample = nearest(samplesOf(line), ([t]) => Math.abs(t - time));

		return sample && Math.abs(sample[0] - time) <= reach ? [{ line, watts: sample[1] }] : [];
	});
}

function marksAt(plot, time, reach) {
	return all(".mark", plot).filter(
		({ dataset }) => time >= dataset.from - reach && time <= Number(dataset.to) + reach);
}

function firstRows(items, most, toRow) {
	const more = items.length > most ? [element("div", `and ${items.length - most} more`)] : [];

	return [...items.slice(0, most).map(toRow), ...more];
}

function hoverCurve(plot, event) {
	const frame = plot.getBoundingClientRect();
	const axis = plot.querySelector(".data").viewBox.baseVal;
	const perPixel = axis.width / frame.width;
	const pointed = axis.x + (event.clientX - frame.left) * perPixel;
	const times = all("polyline", plot).flatMap(samplesOf).map(([t]) => t)
		.filter(t => t >= axis.x && t <= axis.x + axis.width);
	const marks = marksAt(plot, pointed, REACH_PX * perPixel);
	const closest = nearest(times, t => Math.abs(t - pointed)) ?? pointed;
	const onMark = marks.length > 0 && Math.abs(closest - pointed) > REACH_PX * perPixel;
	const time = onMark ? pointed : closest;
	const readings = readingsAt(plot, time, REACH_PX * perPixel);
	const x = (time - axis.x) / perPixel;

	if (readings.length > MOST_TIP_GPUS)
		readings.sort((a, b) => b.watts - a.watts);
	for (const [name, value] of Object.entries({ class: "cursor", x1: x, x2: x, y2: "100%" }))
		cursor.setAttribute(name, value);
	plot.append(cursor);
	showTip([element("div", `${figure(time, 3)} s`),
		 ...firstRows(readings, MOST_TIP_GPUS, readingRow),
		 ...firstRows(marks, MOST_TIP_MARKS, mark => element("div", mark.textContent))], event);
}

function hoverScatter(plot, event) {
	const frame = plot.getBoundingClientRect();
	const distance = ({ cx, cy }) => Math.hypot(frame.left + cx.baseVal.value - event.clientX,
						    frame.top + cy.baseVal.value - event.clientY);
	const circle = nearest(all("circle", plot), distance);
	const lines = circle.parentNode.querySelector("desc").textContent.split("\n");

	if (distance(circle) <= POINT_REACH_PX)
		showTip(lines.map(line => element("div", line)), event);
}

function hover(event) {
	const plot = event.target.closest?.(".plot");

	if (!plot || !plot.contains(cursor))
		hideTip();
	if (plot)
		(plot.closest(".scatter") ? hoverScatter : hoverCurve)(plot, event);
}

// Sorting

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

// Folded parts

function unfold(hash) {
	document.getElementById(hash.slice(1))?.setAttribute("open", "");
}

function unfoldForPrint() {
	const few = all(".run").length <= MOST_RUNS_PRINTED;
	const folded = all(few ? "details:not([open])" : ".marks:not([open])");
	const setOpen = open => folded.forEach(details => (details.open = open));

	setOpen(true);
	addEventListener("afterprint", () => setOpen(false), { once: true });
}

hideTip();
all(".sortable thead th").forEach(makeSortable);
unfold(location.hash);
addEventListener("pointermove", hover);
addEventListener("pointerdown", hover);
addEventListener("scroll", hideTip);
addEventListener("click", ({ target }) => unfold(target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("beforeprint", unfoldForPrint);
