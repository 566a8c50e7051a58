// SPDX-License-Identifier: GPL-3.0-or-later
// The tip and the folded runs. The other scripts follow this one, and use what it defines.
// The page is whole without any of them. Text is only ever set as text.
"use strict";

const MOST_RUNS_PRINTED = 20;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const figure = (value, places) => value.toLocaleString("en", { maximumFractionDigits: places });
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

function element(tag, text = "", className = "") {
	return Object.assign(document.createElement(tag), { textContent: text, className });
}

function nearest(items, distance) {
	let [best, least] = [undefined, Infinity];

	for (const item of items) {
		const away = distance(item);

		if (away < least)
			[best, least] = [item, away];
	}
	return best;
}

// Where a key leads in a list of this length; undefined for a key that does not move.
function stepTo(key, index, length) {
	const leap = Math.ceil(length / 10);
	const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -leap, PageDown: leap,
		       Home: -length, End: length }[key];

	return step && clamp(index + step, 0, length - 1);
}

// Such keys are the browser's, as for going back.
const hasModifier = event => event.altKey || event.ctrlKey || event.metaKey;

// The tip

const tip = document.body.appendChild(element("div", "", "tip"));
let tipOwner = null;

function hideTip() {
	tip.hidden = true;
	tipOwner?.dispatchEvent(new Event("tiphidden"));
	tipOwner = null;
}

// It lies on the page and not in the window, so it stays with its plot when a focus scrolls.
function showTip(plot, rows, clientX, clientY) {
	const room = document.documentElement;

	if (tipOwner !== plot)
		hideTip();
	tipOwner = plot;
	tip.replaceChildren(...rows);
	tip.hidden = false;

	const fitsRight = clientX + 14 + tip.offsetWidth < room.clientWidth;
	const left = fitsRight ? clientX + 14 : clientX - 14 - tip.offsetWidth;
	const top = Math.min(clientY + 14, room.clientHeight - tip.offsetHeight - 4);

	tip.style.left = `${scrollX + Math.max(left, 4)}px`;
	tip.style.top = `${scrollY + Math.max(top, 4)}px`;
}

function hideTipUnlessOn({ target }) {
	if (!tipOwner?.contains(target))
		hideTip();
}

// Folded parts

function unfold(hash) {
	const run = document.getElementById(hash.slice(1));

	if (!run?.matches(".run"))
		return;
	run.open = true;
	run.querySelector("summary").focus({ preventScroll: true });
	run.scrollIntoView();
}

function unfoldForPrint() {
	const few = all(".run").length <= MOST_RUNS_PRINTED;
	const folded = all(few ? "details:not([open])" : ".run[open] details:not([open])");
	const setOpen = open => folded.forEach(details => (details.open = open));

	setOpen(true);
	addEventListener("afterprint", () => setOpen(false), { once: true });
}

tip.setAttribute("role", "status");
hideTip();
unfold(location.hash);
addEventListener("pointermove", hideTipUnlessOn);
addEventListener("pointerdown", hideTipUnlessOn);
addEventListener("focusin", hideTipUnlessOn);
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
addEventListener("hashchange", () => unfold(location.hash));
// A link to the hash that the page already has changes nothing, but its run may be folded again.
addEventListener("click", ({ target }) => unfold(target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("beforeprint", unfoldForPrint);
