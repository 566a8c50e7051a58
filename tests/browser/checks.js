// SPDX-License-Identifier: GPL-3.0-or-later
// What run.sh appends to a page. A check throws if it fails; the outcome goes on the root element.
"use strict";

const one = selector => document.querySelector(selector);
const each = selector => [...document.querySelectorAll(selector)];

function expect(holds, what) {
	if (!holds)
		throw new Error(what);
}

function report(check) {
	const root = document.documentElement;

	addEventListener("load", async () => {
		root.dataset.outcome = await Promise.resolve().then(check).then(() => "passed", String);
	});
}

// Points at a share of the target's width, through whatever lies on top there, as a mouse would.
function pointAt(target, share = 0.5) {
	target.scrollIntoView({ block: "center" });

	const box = target.getBoundingClientRect();
	const [clientX, clientY] = [box.left + share * box.width, box.top + box.height / 2];

	document.elementFromPoint(clientX, clientY)
		.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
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
	const point = one(".point.beaten");

	pointAt(point.querySelector("circle"));
	expectTip("c2", "100 J per output token", "50 output tokens/s");
	point.dispatchEvent(new MouseEvent("click", { bubbles: true }));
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

// In a frame, since a headless window is never as narrow as a phone.
function phoneWidth() {
	const frame = Object.assign(document.createElement("iframe"), { width: 360, height: 700 });

	each("details").forEach(details => (details.open = true));

	const parts = [one("style"), one("main")].map(part => part.cloneNode(true));
	const inner = document.body.appendChild(frame).contentDocument;

	inner.write("<!DOCTYPE html><body>");
	inner.close();
	inner.body.append(...parts);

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
