// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The two charts over time. A series has, for each column, `causes_ns` and the `waits` in each
// band from `first_band` on.

const PLOT = { left: 62, right: 12, top: 8, bottom: 24 };

// The smallest of 1, 2 and 5 times a power of ten that is at least this.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function timeStep(leastSeconds) {
  const clockSteps = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
  if (data.origin.recording) {
    return roundStep(leastSeconds);
  }
  if (leastSeconds <= 5) {
    return roundStep(Math.max(leastSeconds, 0.001));
  }
  return clockSteps.find((step) => step >= leastSeconds) ?? 3600 * roundStep(leastSeconds / 3600);
}

const decimalsFor = (seconds) => Math.min(9, Math.max(0, Math.ceil(-Math.log10(seconds) - 1e-6)));

class Plot {
  constructor(section, height) {
    const chart = section.querySelector(".chart");
    this.width = chart.clientWidth;
    this.right = this.width - PLOT.right;
    this.bottom = height - PLOT.bottom;
    this.root = svg("svg", {
      viewBox: `0 0 ${this.width} ${height}`,
      role: "img",
      "aria-label": section.querySelector("h2").textContent,
    });
    chart.replaceChildren(this.root);
    this.drawTimeAxis();
  }

  x(ns) {
    return PLOT.left + ((this.right - PLOT.left) * ns) / data.edges_ns.at(-1);
  }

  // From 0 at the bottom to 1 at the top.
  y(fraction) {
    return this.bottom - (this.bottom - PLOT.top) * fraction;
  }

  drawTimeAxis() {
    const LABEL_WIDTH = 110;
    const start = data.origin.start_s;
    const length = data.edges_ns.at(-1) / NS_PER_S;
    const step = timeStep((length * LABEL_WIDTH) / Math.max(this.right - PLOT.left, LABEL_WIDTH));

    for (let offset = (step - (start % step)) % step; offset <= length; offset += step) {
      const x = this.x(offset * NS_PER_S);
      this.root.append(svg("line", { class: "grid", x1: x, x2: x, y1: PLOT.top, y2: this.bottom + 4 }));
      if (x < this.width - LABEL_WIDTH / 3) {
        this.root.append(svg("text", { x, y: this.bottom + 17, "text-anchor": "middle" },
          formatMoment(offset * NS_PER_S, decimalsFor(step))));
      }
    }
  }

  drawLevel(fraction, label) {
    const y = this.y(fraction);
    this.root.append(
      svg("line", { class: "grid", x1: PLOT.left - 4, x2: this.right, y1: y, y2: y }),
      svg("text", { x: PLOT.left - 8, y: y + 4, "text-anchor": "end" }, label));
  }

  drawBox([startNs, endNs], low, high, attributes) {
    const x = this.x(startNs);
    const y = this.y(high);
    return this.root.appendChild(
      svg("rect", { x, y, width: this.x(endNs) - x, height: this.y(low) - y, ...attributes }));
  }

  shadeUnkept(series) {
    if (series.since_ns) {
      withTooltip(this.drawBox([0, series.since_ns], 0, 1, { class: "unkept" }),
        () => ["Not charted", "It was not yet among those that waited most."]);
    }
  }
}

// The columns that the series has kept, each with its span and its length.
function columnsOf(series) {
  return series.columns
    .map((column, index) => {
      const span = [Math.max(data.edges_ns[index], series.since_ns), data.edges_ns[index + 1]];
      return { ...column, span, ns: span[1] - span[0] };
    })
    .filter(({ ns }) => ns > 0);
}

function formatSpan({ span, ns }) {
  const decimals = decimalsFor(ns / NS_PER_S / 2);
  const zone = data.origin.recording ? "" : " UTC";
  return `${formatMoment(span[0], decimals)} to ${formatMoment(span[1], decimals)}${zone}`;
}

function formatBand(band) {
  const [low, high] = data.bands_ns.slice(band);
  if (!low) {
    return `under ${formatTime(high)}`;
  }
  return high ? `${formatTime(low)} to ${formatTime(high)}` : `${formatTime(low)} or more`;
}

// Where a time lies among the bands, with a fraction for its place inside one.
function bandPosition(ns) {
  const band = data.bands_ns.findLastIndex((low) => low <= ns);
  const [low, high = Infinity] = data.bands_ns.slice(band);
  return band + (ns - low) / (high - low);
}

function drawHeatMap(series) {
  const LEAST_BANDS = 16;
  const section = find("#heat");
  const cells = columnsOf(series).flatMap((column) => column.waits
    .map((count, index) =>
      ({ column, count, band: column.first_band + index, rate: (count * NS_PER_S) / column.ns }))
    .filter(({ count }) => count));

  if (!cells.length) {
    showInstead(section, "No wait ended during this run.");
    return;
  }
  const plot = new Plot(section, 210);
  const top = Math.max(LEAST_BANDS, ...cells.map(({ band }) => band + 2));
  const bottom = Math.min(top - LEAST_BANDS, ...cells.map(({ band }) => band));
  const level = (position) => (position - bottom) / (top - bottom);
  const coldest = Math.min(...cells.map(({ rate }) => rate));
  const hottest = Math.max(2 * coldest, ...cells.map(({ rate }) => rate));
  const heat = (rate) => Math.log(rate / coldest) / Math.log(hottest / coldest);

  for (let ns = 1e3; ns <= 1e10; ns *= 10) {
    const fraction = level(bandPosition(ns));
    if (fraction >= 0 && fraction <= 1) {
      plot.drawLevel(fraction, formatTime(ns).replace(/\.0+/, ""));
    }
  }
  for (const { column, band, count, rate } of cells) {
    const box = plot.drawBox(column.span, level(band), level(band + 1),
      { class: "mark heat", style: `--heat: ${heat(rate).toFixed(2)}` });
    withTooltip(box, () => [
      `${plural(count, "wait")} of ${formatBand(band)}`,
      `${formatShare(count / sum(column.waits))} of those from ${formatSpan(column)}`,
    ]);
  }
  plot.shadeUnkept(series);

  const ramp = [0, 0.2, 0.4, 0.6, 0.8, 1].map((step) =>
    html("span", { class: "swatch heat", style: `--heat: ${step}` }));
  section.querySelector(".legend").replaceChildren(html("span", { class: "hint" },
    `${formatNumber(coldest)} `, ...ramp, ` ${formatNumber(hottest)} waits a second`));
}

function drawCauses(series) {
  const section = find("#causes");
  const columns = columnsOf(series);
  const waiting = (column) => sum(column.causes_ns) / column.ns;
  const peak = Math.max(0, ...columns.map(waiting));

  if (!peak) {
    showInstead(section, data.has_causes ? "Nothing waited." : "This recording has no causes.");
    return;
  }
  const plot = new Plot(section, 170);
  const step = roundStep(peak / 4);
  const steps = Math.ceil(peak / step);

  for (let index = 0; index <= steps; index++) {
    plot.drawLevel(index / steps, formatNumber(index * step));
  }
  for (const column of columns) {
    let low = 0;
    column.causes_ns.forEach((ns, cause) => {
      const high = low + ns / column.ns / (steps * step);
      if (ns) {
        plot.drawBox(column.span, low, high, { class: `mark ${data.causes[cause].name}` });
      }
      low = high;
    });
    withTooltip(plot.drawBox(column.span, 0, 1, { class: "cover" }), () => [
      `${plural(waiting(column), "thread")} waiting, on average`,
      formatSpan(column),
      ...causeLines(column.causes_ns),
    ]);
  }
  plot.shadeUnkept(series);

  section.querySelector(".legend").replaceChildren(...data.causes
    .filter((_, cause) => columns.some((column) => column.causes_ns[cause]))
    .map(({ name, meaning }) =>
      html("span", {}, swatch(name), name, html("span", { class: "hint" }, `: ${meaning}`))));
}

function drawTimeline(detail) {
  const whose = detail.series ? detail : data.total;

  for (const label of document.querySelectorAll(".whose")) {
    label.textContent = `· ${whose.name}${whose === detail ? "" : ` (${detail.name} has no chart of its own)`}`;
  }
  drawHeatMap(whose.series);
  drawCauses(whose.series);
}
