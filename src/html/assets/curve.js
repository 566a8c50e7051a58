// SPDX-License-Identifier: GPL-3.0-or-later
// Reads the charts of power by pointer and by keyboard, and singles out a device.

const REACH_PX = 8;
const MOST_TIP_MARKS = 4;
const KEYS_TEXT = "Point at a chart, or give it the focus and use the arrow keys: left and right " +
	"step through time, up and down single out a device. So does a click on its name.";

const cursor = document.createElementNS(document.querySelector("svg")?.namespaceURI, "line");
const charts = new WeakMap();

// From the attribute's text, since the browser's own list has only single precision.
function pointsOf(shape) {
	return shape.getAttribute("points").split(" ").filter(Boolean)
		.map(pair => pair.split(",").map(Number));
}

// A reading is a sample, or in a band, a stretch of time with the mean of its samples.
function readSeries(group) {
	const band = group.querySelector("polygon");
	const outline = band ? pointsOf(band) : [];
	const readings = pointsOf(group.querySelector("polyline")).map(([time, watts], i) =>
		({ time, watts, high: outline[i]?.[1], low: outline.at(-1 - i)?.[1] }));

	return { group, readings, stretch: Number(band?.dataset.stretch ?? 0) };
}

// A sweep has many charts, so each is read when it is first used.
function chartOf(plot) {
	if (!charts.has(plot)) {
		const [left, , width] = plot.querySelector(".data").getAttribute("viewBox")
			.split(" ").map(Number);
		const marks = all(".mark", plot).map(({ dataset, textContent, classList }) => ({
			from: Number(dataset.from),
			to: Number(dataset.to),
			text: textContent,
			lacksReadings: !classList.contains("degenerate"),
		}));

		charts.set(plot, { plot, left, width, marks, series: all(".series", plot).map(readSeries) });
	}
	return charts.get(plot);
}

const shownSeries = chart => chart.series.filter(({ group }) => !group.matches(".faded"));
const secondsPerPixel = chart => chart.width / chart.plot.getBoundingClientRect().width;
const inView = (chart, time) => clamp(time, chart.left, chart.left + chart.width);

// The times of the readings that are in view, in order.
function readingTimes(chart) {
	const times = shownSeries(chart).flatMap(({ readings, stretch }) => readings.map(r => r.time)
		.filter(time => Math.abs(time - inView(chart, time)) <= stretch / 2 + 1e-7));

	return [...new Set(times)].sort((a, b) => a - b);
}

// A sample is never shown under another moment's time without its own.
function readingRow({ group }, { time, watts, low, high }, shownTime) {
	const row = element("div");

	if (low !== undefined)
		row.append(element("small", `${figure(low, 1)} to ${figure(high, 1)} W`));
	else if (figure(time, 3) !== figure(shownTime, 3))
		row.append(element("small", `at ${figure(time, 3)} s`));
	row.append(element("b", `${figure(watts, 1)} W`), element("i", "", group.getAttribute("class")),
		   group.dataset.name);
	return row;
}

// A series has a row only if it has a reading close by: none in a gap or beyond its ends.
function readingRows(chart, time, reach) {
	// Where one device has no readings, the total rests on a straight line between two others.
	const isBridged = chart.marks.some(mark => mark.lacksReadings && mark.from < time && time < mark.to);
	const measured = shownSeries(chart).filter(({ group }) => !(isBridged && group.matches(".total")));

	return measured.flatMap(series => {
		const reading = nearest(series.readings, r => Math.abs(r.time - time));
		const isClose = reading && Math.abs(reading.time - time) <= (series.stretch ? 0 : reach);

		return isClose ? [readingRow(series, reading, time)] : [];
	});
}

function marksAt(chart, time, reach) {
	return chart.marks.filter(({ from, to }) => time >= from - reach && time <= to + reach);
}

function showTime(chart, time, clientY) {
	const frame = chart.plot.getBoundingClientRect();
	const reach = REACH_PX * secondsPerPixel(chart);
	const rows = readingRows(chart, time, reach);
	const marks = marksAt(chart, time, reach).map(({ text }) => text);
	const stretch = rows.length > 0 ? Math.max(...chart.series.map(series => series.stretch)) : 0;
	const [from, to] = [-0.5, 0.5].map(half => figure(inView(chart, time + half * stretch), 3));
	const heading = stretch ? `${from} to ${to} s: mean, and lowest to highest` : `${from} s`;
	const x = (inView(chart, time) - chart.left) / secondsPerPixel(chart);

	if (marks.length > MOST_TIP_MARKS)
		marks.splice(MOST_TIP_MARKS, Infinity, `and ${marks.length - MOST_TIP_MARKS} more`);
	showTip(chart.plot, [element("div", heading), ...rows, ...marks.map(text => element("div", text))],
		frame.left + x, clientY ?? frame.top);
	for (const [name, value] of Object.entries({ class: "cursor", x1: x, x2: x, y2: "100%" }))
		cursor.setAttribute(name, value);
	chart.plot.append(cursor);
	chart.time = time;
}

function pointAtCurve(chart, { clientX, clientY }) {
	const reach = REACH_PX * secondsPerPixel(chart);
	const offsetPx = clientX - chart.plot.getBoundingClientRect().left;
	const pointed = inView(chart, chart.left + offsetPx * secondsPerPixel(chart));
	const closest = nearest(readingTimes(chart), time => Math.abs(time - pointed)) ?? pointed;
	const onMark = marksAt(chart, pointed, reach).length > 0 && Math.abs(closest - pointed) > reach;

	showTime(chart, onMark ? pointed : closest, clientY);
}

// The keys stop at each reading, and at the start of each mark.
function stopsOf(chart) {
	const marks = chart.marks.map(({ from }) => inView(chart, from));

	return [...new Set([...readingTimes(chart), ...marks])].sort((a, b) => a - b);
}

function stopNear(stops, time) {
	return stops.indexOf(nearest(stops, stop => Math.abs(stop - time)));
}

// Every chart of a run has its devices in the legend's order. Any other number shows them all.
function singleOut(card, number) {
	const buttons = all(".device button", card);

	buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === number));
	for (const plot of all(".curve:not(.sum) .plot", card))
		all(".series", plot).forEach((group, i) => {
			group.classList.toggle("chosen", i === number);
			group.classList.toggle("faded", number in buttons && i !== number);
		});
}

function chosenIn(card) {
	return all(".device button", card).findIndex(button => button.matches("[aria-pressed=true]"));
}

// Returns false for a key that means nothing here.
function pressOnCurve(chart, key) {
	const card = chart.plot.closest(".card");
	const turn = { ArrowDown: 1, ArrowUp: -1 }[key];
	const choices = all(".device", card).length + 1;

	if (turn)
		singleOut(card, (chosenIn(card) + turn + choices) % choices);

	const stops = stopsOf(chart);
	const here = stopNear(stops, chart.time ?? 0);
	const next = turn ? here : stepTo(key, here, stops.length);

	if (next in stops)
		showTime(chart, stops[next]);
	return next !== undefined;
}

function focusOnCurve(chart) {
	const stops = stopsOf(chart);

	// A click gives the focus too, and has placed the tip already.
	if (tipOwner === chart.plot || stops.length === 0)
		return;
	chart.plot.scrollIntoView({ block: "nearest" });
	showTime(chart, stops[stopNear(stops, chart.time ?? 0)]);
}

function enlivenCurve(plot) {
	plot.setAttribute("tabindex", 0);
	plot.addEventListener("pointermove", event => pointAtCurve(chartOf(plot), event));
	plot.addEventListener("pointerdown", event => pointAtCurve(chartOf(plot), event));
	plot.addEventListener("focus", () => focusOnCurve(chartOf(plot)));
	plot.addEventListener("tiphidden", () => cursor.remove());
	plot.addEventListener("keydown", event => {
		if (!hasModifier(event) && pressOnCurve(chartOf(plot), event.key))
			event.preventDefault();
	});
}

function enlivenLegend(card) {
	all(".device", card).forEach((item, number) => {
		const button = element("button");

		button.setAttribute("aria-pressed", false);
		button.append(...item.childNodes);
		button.addEventListener("click", () => singleOut(card, chosenIn(card) === number ? -1 : number));
		item.append(button);
	});
	card.append(element("p", KEYS_TEXT, "note keys"));
}

all(".curve .plot").forEach(enlivenCurve);
all(".curve.each").forEach(chart => enlivenLegend(chart.closest(".card")));
