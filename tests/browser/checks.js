// SPDX-License-Identifier: GPL-3.0-or-later
// What run.sh appends to a page. A check throws if it fails; the outcome goes on the root element.
"use strict";

const one = selector => document.querySelector(selector);
const each = selector => [...document.querySelectorAll(selector)];

function expect(holds, what) {
	if (!holds)
		throw new Error(what);
}

function report(check, log) {
	const root = document.documentElement;

	addEventListener("load", async () => {
		root.dataset.outcome = await Promise.resolve(log).then(check).then(() => "passed", String);
	});
}

function expectSame(got, want) {
	expect(got === want, `got '${got}', not '${want}'`);
}

// Points at a share of the target's width, through whatever lies on top there, as a mouse would.
// Returns a function that clicks there.
function pointAt(target, share = 0.5) {
	target.scrollIntoView({ block: "center" });

	const box = target.getBoundingClientRect();
	const [clientX, clientY] = [box.left + share * box.width, box.top + box.height / 2];
	const send = type => document.elementFromPoint(clientX, clientY)
		.dispatchEvent(new PointerEvent(type, { clientX, clientY, bubbles: true }));

	send("pointermove");
	return () => ["pointerdown", "click"].forEach(send);
}

function press(...keys) {
	for (const key of keys)
		document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

function tabTo(target) {
	expect(target.tabIndex === 0, "the Tab key does not stop here");
	target.focus();
}

const tipLines = () => each(".tip div").map(row => row.textContent);
const numbersIn = text => text.match(/-?[\d,]*\.?\d+/g).map(n => Number(n.replaceAll(",", "")));
const hashChange = () => new Promise(done => addEventListener("hashchange", done, { once: true }));

function isInView(target) {
	const { top, bottom } = target.getBoundingClientRect();

	return target.checkVisibility() && top >= -1 && bottom <= innerHeight + 1;
}

function expectTip(...texts) {
	const shown = one(".tip").hidden ? "" : one(".tip").textContent;

	for (const text of texts)
		expect(shown.includes(text), `the tip is '${shown}', without '${text}'`);
}

function hoverOnCurves() {
	const at = seconds => (seconds + 2.5) / 45;

	pointAt(one(".each .plot > .axis"), at(19.5));
	expectTip("19.5 s", "460 WGPU 0", "690 WGPU 1");
	pointAt(one(".sum .plot > .axis"), at(19.5));
	expectTip("1,150 WTotal");
	pointAt(one(".each .plot > .axis"), at(9.5));
	expectTip("660 WGPU 1", "log.csv:42");
	expect(!one(".tip").textContent.includes("WGPU 0"), "a missing reading has a value");
	pointAt(each(".close-up .plot > .axis")[1], 3.5 / 6);
	expectTip("0.5 s", "502 WGPU 0");
	pointAt(one("h1"));
	expect(one(".tip").hidden, "the tip stays");
}

function hoverOnFrontier() {
	const click = pointAt(one(".point.beaten circle"));

	expectTip("c2", "100 J per output token", "50 output tokens/s");
	click();
	expect(one(".run[open] summary").textContent.includes("c2"), "another run opened");
}

function sorting() {
	const button = each("#runs button").find(b => b.textContent === "J per output token");

	for (const want of ["c1 c4 c2 broken", "c2 c4 c1 broken"]) {
		button.click();

		const got = each("#runs tbody th").map(cell => cell.textContent).join(" ");

		expect(got === want, `the order is ${got}, not ${want}`);
	}
}

function hostileText() {
	one(".run").open = true;
	pointAt(one(".each .plot > .axis"), 12 / 45);
	expectTip("<img src=x");
	pointAt(one(".point circle"));
	expectTip("<img src=x");
	expect(one("h1").textContent.includes("<img src=x"), "the title lost its text");
	expect(!window.ran && !one("img") && document.scripts.length === 2, "text became markup");
}

// A copy of the page in a frame, since a headless window is never as narrow as a phone.
function pageOfWidth(width) {
	const frame = Object.assign(document.createElement("iframe"), { width, height: 700 });
	const parts = [one("style"), one("main")].map(part => part.cloneNode(true));
	const inner = document.body.appendChild(frame).contentDocument;

	inner.write("<!DOCTYPE html><body>");
	inner.close();
	inner.body.append(...parts);
	return inner;
}

function phoneWidth() {
	each("details").forEach(details => (details.open = true));

	const inner = pageOfWidth(360);
	const { scrollWidth, clientWidth } = inner.documentElement;

	expect(clientWidth <= 360 && scrollWidth <= clientWidth, `the page is ${scrollWidth} px wide`);
	for (const plot of inner.querySelectorAll(".plot"))
		expect(plot.getBoundingClientRect().width > 200, "a chart is too narrow");
}

// As WCAG defines it.
function luminance(colour) {
	const [r, g, b] = colour.match(/[\d.]+/g).map(byte => byte / 255)
		.map(c => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));

	return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function expectScheme(dark) {
	const ground = luminance(getComputedStyle(document.body).backgroundColor);

	expect(ground < 0.5 === dark, "the scheme is the other one");
	for (const text of each("h1, footer, .badge, .figure, .kicker")) {
		const ink = luminance(getComputedStyle(text).color);
		const contrast = (Math.max(ink, ground) + 0.05) / (Math.min(ink, ground) + 0.05);

		expect(contrast >= 4.5, `'${text.textContent}' has a contrast of ${contrast}`);
	}
}

const lightScheme = () => expectScheme(false);
const darkScheme = () => expectScheme(true);

function printing() {
	dispatchEvent(new Event("beforeprint"));
	expect(!one("details:not([open])"), "something stays folded on paper");
	dispatchEvent(new Event("afterprint"));
	expect(!one("details[open]"), "something stays open after printing");
}

// Points along the chart of each GPU, and checks each GPU's row of each tip.
function alongTheCurves(checkRow) {
	for (let share = 0.001; share < 1; share += 0.0199) {
		pointAt(one(".each .plot > .axis"), share);

		const [heading, ...rows] = each(".tip div");

		expectSame(rows.length, 8);
		for (const row of rows)
			checkRow(numbersIn(row.lastChild.textContent)[0],
				 numbersIn(row.querySelector("b").textContent)[0],
				 row.querySelector("small")?.textContent, heading.textContent);
	}
}

function stretchesAreTrue(log) {
	alongTheCurves((gpu, mean, range, heading) => {
		const [from, to] = numbersIn(heading);
		const watts = log.filter(r => r.gpu === gpu && r.time >= from && r.time < to)
			.map(r => r.watts);

		expectSame(range, `${Math.min(...watts)} to ${Math.max(...watts)} W`);
		expect(Math.abs(mean - watts.reduce((a, b) => a + b) / watts.length) < 0.051,
		       `GPU ${gpu} has no mean of ${mean} W in ${heading}`);
	});
}

function samplesAreTrue(log) {
	alongTheCurves((gpu, watts, ownTime, heading) => {
		const [time] = numbersIn(ownTime ?? heading);

		expectSame(watts, log.find(r => r.gpu === gpu && r.time === time).watts);
	});
}

// The dips reach the band's edge, and the line stays with the many readings over 600 W.
function bands() {
	const series = each(".each .series");

	expectSame(series.length, 2);
	for (const group of series) {
		const [band, line] = ["polygon", "polyline"].map(shape => group.querySelector(shape));

		expectSame(Math.round(band.getBBox().y), 120);
		expect(line.getBBox().y > 500, "the line follows the dips");
		expect(getComputedStyle(band).fillOpacity < 0.3, "the band is a block");
	}
}

function keysOnCurves() {
	tabTo(one(".each .plot"));
	expectTip("-0.5 s", "420 WGPU 0", "630 WGPU 1");
	press("ArrowRight", "ArrowRight");
	expectTip("1.5 s", "424 WGPU 0");
	press(...Array(8).fill("ArrowRight"));
	expectTip("9.5 s", "660 WGPU 1", "log.csv:42");
	press("End", "ArrowRight", "ArrowLeft");
	expectTip("41.5 s", "504 WGPU 0");
	press("Home");
	expectTip("-2.5 s", "416 WGPU 0");
	expect(isInView(one(".tip")), "the tip is out of view");
	tabTo(each(".close-up .plot")[1]);
	expectTip("500 WGPU 0");
	press("Escape");
	expect(one(".tip").hidden, "the tip stays");
}

function keysOnFrontier() {
	tabTo(one(".point[tabindex='0']"));
	expectTip("c1", "9 J per output token");
	press("ArrowRight");
	expectTip("c2", "100 J per output token");
	press("End");
	expectTip("c4", "20 J per output token");
	expectSame(one(document.activeElement.getAttribute("href") + " b").textContent, "c4");
}

function closePoints() {
	const opened = each(".point circle").map(circle => {
		const click = pointAt(circle);
		const [name] = tipLines();

		click();
		expectSame(each(".run[open] summary b").map(b => b.textContent).join(), name);
		one(".run[open]").open = false;
		return name;
	});

	expectSame(new Set(opened).size, 9);
}

function namesLeadToTheirPoints() {
	const texts = each(".callouts text").filter(text => text.getBoundingClientRect().width > 0);

	expectSame(texts.length, 18);
	for (const text of texts) {
		const [x, y] = ["x", "y"].map(axis => text.parentNode.getAttribute(axis));

		pointAt(text);
		expect(one(`.named circle[cx='${x}'][cy='${y}']`), `${text.textContent} names another point`);
	}
}

function noTotalInAGap() {
	const plot = one(".series.total").closest(".plot");

	pointAt(plot, 0.5);
	expect(!tipLines().join().includes("Total"), "the tip gives a total in a gap");
	pointAt(plot, 0.1);
	expect(tipLines().join().includes("Total"), "the tip gives no total outside the gap");
}

function sixteenGpus() {
	const styles = () => each(".each .series").map(group => getComputedStyle(group));
	const rowOf = gpu => `${530 + 10 * gpu} WGPU ${gpu}`;
	const strokes = each(".each polyline").map(line => getComputedStyle(line).stroke);
	const point = () => pointAt(one(".each .plot > .axis"), 22 / 45);

	expectSame(new Set(strokes).size, 16);
	point();
	expectSame(tipLines().join(), ["19.5 s", ...strokes.map((_, gpu) => rowOf(gpu))].join());
	each(".device button").forEach((button, gpu) => {
		button.click();
		point();
		expectSame(tipLines().join(), `19.5 s,${rowOf(gpu)}`);
		expect(styles().every((style, i) => (style.opacity < 0.5) === (i !== gpu)),
		       `GPU ${gpu} does not stand out`);
	});
	tabTo(one(".each .plot"));
	press("ArrowUp");
	expectSame(tipLines().join(), `19.5 s,${rowOf(14)}`);
	press("ArrowDown", "ArrowDown");
	expectSame(tipLines().length, 17);
}

function meters() {
	each("details").forEach(details => (details.open = true));
	expect(one("main").innerText.includes("W a meter"), "there is no power of a meter");
	pointAt(one(".each .plot > .axis"), 22 / 45);
	expectTip("9,432 Wmeter");
	expectSame(one("main").innerText.match(/.*GPU.*/)?.[0], undefined);
}

function overlap(a, b) {
	return a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
}

// Each point has its name, or a number that the key explains. A phone may lack the room for some.
function namedPoints() {
	for (const width of [360, 640, 641, 899, 900, 1400]) {
		const page = pageOfWidth(width);
		const shown = selector => [...page.querySelectorAll(selector)]
			.filter(part => part.getBoundingClientRect().width > 0);
		const texts = shown(".callouts text");
		const boxes = [...texts, ...shown(".point circle")].map(part => part.getBoundingClientRect());

		expect(texts.length === 18 || (width <= 640 && texts.length > 9),
		       `${texts.length} points have a name at ${width} px`);
		texts.forEach((text, i) => {
			const entry = shown(".key b").find(b => b.textContent === text.textContent);
			const name = (entry?.nextSibling ?? text).textContent.trim();
			const [x, y] = ["x", "y"].map(axis => text.parentNode.getAttribute(axis));
			const points = shown(`circle[cx='${x}'][cy='${y}']`);

			expect(/^MI3..X tp=\d c=\d+$/.test(name) &&
			       points.some(point => point.parentNode.textContent.includes(`\n${name}\n`)),
			       `'${name}' is not its point's configuration`);
			expect(!boxes.slice(i + 1).some(box => overlap(box, boxes[i])),
			       `'${name}' is overprinted at ${width} px`);
		});
	}
}

async function links() {
	for (const number of [28, 500, 1002]) {
		if (number !== 28) {
			location.hash = `#run-${number}`;
			await hashChange();
		}

		const run = one(`#run-${number}`);
		const back = run.querySelector("nav a");

		expectSame(run.querySelector("b").textContent, `r${number}`);
		expect(run.open && isInView(back), `run ${number} is not open and in view`);
		back.click();
		await hashChange();
		expect(isInView(one(".scatter .plot")), "the way back misses the plot");
	}
	expect(each("a").every(a => document.getElementById(a.getAttribute("href").slice(1))),
	       "a link leads nowhere");
}

// At 50 Hz a close-up reaches 0.6 s past the edge, and as far past the rows.
function degenerateRows() {
	const [start, end] = each(".close-up .plot > .axis");

	pointAt(start, 0.6 / 3.2);
	expectTip("-2 s", "GPU 0: 1 degenerate row (0 W), log.csv:852");
	pointAt(end, 2.6 / 3.2);
	expectTip("2 s", "GPU 1: 1 degenerate row (0 W), log.csv:5253");
}

function shortfalls() {
	const at = seconds => (seconds + 2.5) / 45;

	pointAt(one(".each .plot > .axis"), at(35.5));
	expectTip("492 WGPU 0", "GPU 1: its last reading is 10.5 s before the window ends, at log.csv:68");
	pointAt(one(".each .plot > .axis"), at(1.5));
	expectTip("636 WGPU 1", "GPU 0: its first reading is 4.5 s after the window starts, at log.csv:17");
	expect(one(".each rect.early_end").getBoundingClientRect().width > 200, "the end is not shaded");
	expect(one(".legend").textContent.includes("after the last reading"), "the legend lacks the mark");
}

function sampleCounts() {
	const { cellIndex } = each("thead th").find(heading => heading.textContent === "Samples");

	expectSame(each("tbody tr").map(row => row.cells[cellIndex].textContent).join(" "), "39 40");
}

function runColumn() {
	const page = pageOfWidth(360);
	const [box, name] = [".scroll", "#runs tbody a"].map(selector => page.querySelector(selector));

	name.scrollIntoView({ block: "center" });
	box.scrollLeft = box.scrollWidth;

	const { left, top } = name.getBoundingClientRect();

	expect(box.scrollLeft > 200, "the table does not scroll");
	expect(page.elementFromPoint(left + 2, top + 4) === name, "the run's name is out of view");
}

// The ratios 0.64, 0.8 and 1 have logarithms of mean log(0.8) and deviation log(1.25).
function ranking() {
	const spread = 1.25 ** (4.302652729749 / Math.sqrt(3));
	const middleOf = part => (({ left, right }) => (left + right) / 2)(part.getBoundingClientRect());
	const tickAt = text => middleOf(each("text.x").find(tick => tick.textContent === text));
	const expectAt = (x, pct) => {
		const got = 20 * (x - tickAt("0")) / (tickAt("20") - tickAt("0"));

		expect(Math.abs(got - pct) < 0.3, `a change of ${pct}% is drawn at ${got}%`);
	};
	const range = one(".interval .range").getBoundingClientRect();

	expectSame(each(".arm").map(arm => arm.textContent).join(), "1. low,2. full,3. <img src=x>,few");
	[-20, 0, 10, -50].forEach((pct, i) => expectAt(middleOf(each(".interval circle")[i]), pct));
	expectAt(range.left, 80 / spread - 100);
	expectAt(range.right, 80 * spread - 100);
	expect(!one(".interval:last-of-type .range"), "one pair has an interval");
	expect(one(".judgement").textContent.includes("NO CLEAR BEST: cap=low"), "there is no verdict");
	expect(!one("img"), "text became markup");
	phoneWidth();
}
