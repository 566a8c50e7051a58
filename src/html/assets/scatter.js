// SPDX-License-Identifier: GPL-3.0-or-later
// Names a sweep's points by pointer and by keyboard. A click opens the run that the tip names.

const POINT_REACH_PX = 30;

function enlivenScatter(plot) {
	const points = all(".point", plot).map(link => {
		const circle = link.querySelector("circle");
		const [x, y] = ["cx", "cy"].map(name => parseFloat(circle.getAttribute(name)) / 100);

		return { link, x, y };
	}).sort((a, b) => a.x - b.x || a.y - b.y);
	let named = null;

	const placeOf = ({ x, y }, frame) => [frame.left + x * frame.width, frame.top + y * frame.height];

	function name(point) {
		const lines = point.link.querySelector("desc").textContent.split("\n");

		hideTip();
		showTip(plot, lines.map(line => element("div", line)),
			...placeOf(point, plot.getBoundingClientRect()));
		named = point;
		named.link.classList.add("named");
	}

	function pointAt({ target, clientX, clientY }) {
		const frame = plot.getBoundingClientRect();
		const distance = point => {
			const [x, y] = placeOf(point, frame);

			return Math.hypot(x - clientX, y - clientY);
		};
		const run = target.closest("[data-run]")?.dataset.run;
		// A printed name stands for its own point, whichever lies nearer.
		const labelled = points.find(({ link }) => link.getAttribute("href") === `#run-${run}`);
		const point = labelled ?? nearest(points, distance);

		if (!labelled && distance(point) > POINT_REACH_PX)
			hideTip();
		else if (point !== named)
			name(point);
	}

	// The plot is one stop for the Tab key, however many points it has.
	function enliven(point, index) {
		point.link.setAttribute("tabindex", index ? -1 : 0);
		point.link.addEventListener("focus", () => {
			point.link.scrollIntoView({ block: "nearest" });
			name(point);
		});
		point.link.addEventListener("keydown", event => {
			const next = points[stepTo(event.key, index, points.length)]?.link;

			if (!next || hasModifier(event))
				return;
			event.preventDefault();
			point.link.setAttribute("tabindex", -1);
			next.setAttribute("tabindex", 0);
			next.focus();
		});
	}

	points.forEach(enliven);
	plot.classList.add("live");
	plot.addEventListener("pointermove", pointAt);
	plot.addEventListener("pointerdown", pointAt);
	plot.addEventListener("tiphidden", () => {
		named?.link.classList.remove("named");
		named = null;
	});
	plot.addEventListener("click", ({ target }) => {
		// The Enter key clicks the link itself.
		if (named && !target.closest("a"))
			named.link.dispatchEvent(new MouseEvent("click", { bubbles: true }));
	});
}

all(".scatter .plot").forEach(enlivenScatter);
