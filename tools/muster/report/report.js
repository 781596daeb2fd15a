// Draws the runs in `data`, one mode at a time. findings.cpp makes them.
"use strict";

const isSweep = data.swept_key !== "";
const modeNames = [...new Set(data.runs.flatMap((run) => run.modes.map((mode) => mode.name)))];
const cards = element("div", { className: "cards" });
const picker = element("select", { id: "mode", autocomplete: "off", onchange: () => drawChosenMode() },
  ...modeNames.map((name) => element("option", {}, name)));

document.title = "Muster report: " + data.traffic;
document.body.append(
  element("header", {}, element("h1", {}, "Muster report"), note(data.traffic),
    element("label", { hidden: modeNames.length < 2 }, "Mode ", picker)),
  cards);

// The runs of a sweep are in order, and so are their colours.
function colourOfRun(index) {
  if (!isSweep && data.runs.length <= palette.length) return colourOf(index);
  return `hsl(${210 + 170 * index / Math.max(data.runs.length - 1, 1)}, 65%, 52%)`;
}

const usualColumns = [
  ["Matched", (mode) => mode.matched, 0],
  ["Timed out", (mode) => mode.timed_out, 0],
  ["At the end", (mode) => mode.timed_out_at_the_end, 0],
  ["Cancelled", (mode) => mode.cancelled, 0],
  ["Rejected", (mode) => mode.rejected, 0],
  ["Matches", (mode) => mode.matches, 0],
  ["Mean wait, s", (mode) => mode.wait?.mean, 2],
  ["p90", (mode) => mode.wait?.p90, 2],
  ["p99", (mode) => mode.wait?.p99, 2],
  ["Mean spread", (mode) => mode.spread?.mean, 1],
  ["p90", (mode) => mode.spread?.p90, 1],
  ["Mean team gap", (mode) => mode.gap?.mean, 1],
  ["p90", (mode) => mode.gap?.p90, 1],
];

// These are left out of a mode where no run has more than 0.
const rareColumns = [
  ["Mean role gap", (mode) => mode.role_gap?.mean, 1],
  ["Mean ping over best, ms", (mode) => mode.ping_over_best?.mean, 1],
  ["Party against solos", (mode) => mode.parties_against_solos, 0],
];

function drawTable(name, runs) {
  const hasMode = (run) => run.modes_in_rules.includes(name);
  const nameOf = (run) => data.runs.length === 1 ? run.name :
    element("span", { className: "run", style: `border-color: ${run.colour}` }, run.name);
  const columns = [...usualColumns, ...rareColumns.filter(([, of]) => runs.some((run) => of(run.mode) > 0))];
  const rows = runs.map((run) => [nameOf(run), ...columns.map(([, of, decimals]) => format(of(run.mode), decimals))]);
  if (runs.length === 2) {
    rows.push(["change", ...columns.map(([, of, decimals]) => {
      const change = of(runs[1].mode) - of(runs[0].mode);
      return Number.isNaN(change) ? format(null) : (change > 0 ? "+" : "") + format(change, decimals);
    })]);
  }
  card(cards, `${name}: ${format(runs[0].mode.tickets)} tickets`,
    "Spread is a match's highest rating less its lowest, and team gap its strongest team less its weakest. " +
    "Timeouts at the end came after the last arrival, and may be due to that alone",
    table([isSweep ? data.swept_key : "Rules", ...columns.map(([heading]) => heading)], rows),
    ...data.runs.filter((run) => !hasMode(run) && data.runs.some(hasMode)).map((run) =>
      element("p", { className: "alarm" }, `${run.name} has no mode "${name}", so it is left out here.`)),
    ...runs.flatMap((run) => (run.mode.rejections ?? []).map((alike) =>
      note(`${run.name}: ${format(alike.tickets)} rejected, such as for: ${alike.reason}`)))).classList.add("wide");
}

// Writes each point's name beside it. Points that lie together share one label, which lists them all.
const pointNames = {
  id: "pointNames",
  afterDatasetsDraw(plot) {
    const { ctx, chartArea } = plot;
    const groups = [];
    plot.getDatasetMeta(0).data.forEach(({ x, y }, index) => {
      const near = groups.find((group) => Math.hypot(group.x - x, group.y - y) < 9);
      (near ?? groups[groups.push({ x, y, indices: [] }) - 1]).indices.push(index);
    });
    const taken = groups.map(({ x, y }) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
    ctx.save();
    Object.assign(ctx, { fillStyle: textColour(), strokeStyle: textColour(), lineWidth: 0.5, textAlign: "left", textBaseline: "top" });
    plot.pointLabels = groups.map((group) => {
      const text = namesOf(group.indices, plot.data.datasets[0].data);
      const box = freeBoxNear(group, ctx.measureText(text).width, taken, chartArea);
      taken.push(box);
      ctx.fillText(text, box.x, box.y);
      ctx.beginPath();
      ctx.moveTo(group.x, group.y);
      ctx.lineTo(clamp(group.x, box.x - 1, box.x + box.width + 1), clamp(group.y, box.y, box.y + box.height));
      ctx.stroke();
      return text;
    });
    ctx.restore();
  },
};

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// Such as "100 to 400, 600".
function namesOf(indices, points) {
  return indices.filter((index) => !indices.includes(index - 1)).map((first) => {
    let last = first;
    while (indices.includes(last + 1)) ++last;
    return first === last ? points[first].name : points[first].name + (last === first + 1 ? ", " : " to ") + points[last].name;
  }).join(", ");
}

// It tries wider and wider rings around the point, and takes the last place if none is free.
function freeBoxNear(point, width, taken, area) {
  const height = 13;
  let box;
  for (let step = 0; step < 96; ++step) {
    const angle = (step - 1) * Math.PI / 4;
    const distance = 10 + 10 * Math.floor(step / 8);
    box = {
      x: clamp(point.x + distance * Math.cos(angle) - width * (1 - Math.cos(angle)) / 2, area.left, area.right - width),
      y: clamp(point.y + distance * Math.sin(angle) - height * (1 - Math.sin(angle)) / 2, area.top, area.bottom - height),
      width, height,
    };
    const overlaps = (other) =>
      box.x < other.x + other.width + 3 && other.x < box.x + width + 3 && box.y < other.y + other.height && other.y < box.y + height;
    if (!taken.some(overlaps)) break;
  }
  return box;
}

function drawTradeOff(runs, title, unit, of) {
  const shown = runs.filter((run) => run.mode.wait);
  const points = shown.map((run) => ({ x: run.mode.wait.mean, y: of(run.mode), name: run.name }));
  chart(cards, title, `Each point is a value of ${data.swept_key}. Lower and further left is better`, {
    type: "scatter",
    datasets: [series(unit, points, "#888888",
      { showLine: true, borderWidth: 1, pointRadius: 5, pointBackgroundColor: shown.map((run) => run.colour) })],
    x: axis("mean wait, s", { grace: "10%" }),
    y: axis(unit, { grace: "10%" }),
    plugins: [pointNames],
  }).options.plugins.tooltip.callbacks.label = ({ raw }) =>
    `${data.swept_key} = ${raw.name}: waits ${format(raw.x, 2)} s, ${unit} ${format(raw.y, 1)}`;
}

const measures = [
  { field: "wait", title: "Wait", unit: "seconds", hint: "From arrival to the match" },
  { field: "spread", title: "Spread", unit: "rating points", hint: "Of the matches that they got" },
  { field: "timeouts", title: "Timeouts", unit: "% timed out", hint: "Their waits are not in the charts above" },
];

// One run shows its mean beside its p90. Several show their means.
function groupSeries(runs, field, pointsOf, more) {
  const valueOf = (group, figure) =>
    field === "timeouts" ? 100 * group.timed_out / (group.matched + group.timed_out) : group[field]?.[figure] ?? null;
  const line = (run, figure, label, colour) => series(label, pointsOf(run, (group) => valueOf(group, figure)), colour, more);
  return runs.length === 1 && field !== "timeouts"
    ? [line(runs[0], "mean", "mean", colourOf(0)), line(runs[0], "p90", "p90", colourOf(1))]
    : runs.map((run) => line(run, "mean", run.name, run.colour));
}

function drawByRating(runs, { field, title, unit, hint }) {
  const pointsOf = (run, of) => run.charts.by_rating.map((group) => ({ x: group.key, y: of(group) }));
  chart(cards, `${title} by rating`, hint, {
    type: "line", datasets: groupSeries(runs, field, pointsOf, { pointRadius: 1.5 }),
    x: axis("rating", { type: "linear" }), y: axis(unit, { beginAtZero: true }),
  });
}

function drawByKind(runs, { field, title, unit, hint }, kind, kindTitle) {
  const keys = [...new Set(runs.flatMap((run) => run.charts[kind].map((group) => group.key)))];
  if (keys.length < 2) return;
  if (typeof keys[0] === "number") keys.sort((one, other) => one - other);
  const pointsOf = (run, of) => keys.map((key) => of(run.charts[kind].find((group) => group.key === key) ?? {}));
  chart(cards, `${title} by ${kindTitle}`, hint, {
    type: "bar", labels: keys, datasets: groupSeries(runs, field, pointsOf, { borderWidth: 0, maxBarThickness: 48 }),
    x: axis(kindTitle, { grid: { display: false } }), y: axis(unit),
  });
}

function drawCurves(runs, title, hint, x, y, pointsOf, more) {
  chart(cards, title, hint, {
    type: "line", x: { type: "linear", ...x }, y: { beginAtZero: true, ...y },
    datasets: runs.map((run) => series(run.name, pointsOf(run.charts), run.colour, more)),
  });
}

function drawTimeouts(runs) {
  const title = "Why tickets timed out";
  const totals = new Map();
  for (const [cause, count] of runs.flatMap((run) => Object.entries(run.charts.timeouts)))
    totals.set(cause, (totals.get(cause) ?? 0) + count);
  if (totals.size === 0) return card(cards, title, "None did");
  const causes = [...totals.keys()].sort((one, other) => totals.get(other) - totals.get(one)).slice(0, 6);
  const countsOf = ({ mode, charts }) => {
    const counts = causes.map((cause) => charts.timeouts[cause] ?? 0);
    return [...counts, mode.timed_out - counts.reduce((sum, count) => sum + count)];
  };
  const plot = chart(cards, title, "What each lacked at its end", {
    type: "bar",
    labels: [...causes, ...(totals.size > causes.length ? ["other causes"] : [])]
      .map((cause) => innerWidth < 900 ? cause.match(/\S.{0,19}(?=\s|$)|\S{20}/gs) : cause),
    datasets: runs.map((run) => series(run.name, countsOf(run), run.colour, { borderWidth: 0, maxBarThickness: 28 })),
    x: axis("tickets", { ticks: { precision: 0 } }),
    y: axis("", { grid: { display: false }, ticks: { autoSkip: false } }),
    options: { indexAxis: "y", layout: { padding: { left: 12 } } },
  });
  plot.canvas.closest(".card").classList.add("wide", "wordy");
}

function draw(name) {
  for (const plot of Object.values(Chart.instances)) plot.destroy();
  cards.replaceChildren();
  const all = data.runs.flatMap((run, index) => {
    const mode = run.modes.find((each) => each.name === name);
    return mode ? { name: run.name, mode, charts: mode.charts, colour: colourOfRun(index) } : [];
  });
  drawTable(name, all);
  const runs = all.filter((run) => run.charts);
  if (runs.length === 0) return;

  const hasTimeouts = runs.some((run) => run.mode.timed_out > 0);
  if (isSweep) {
    drawTradeOff(runs, "Wait against spread", "mean spread", (mode) => mode.spread?.mean);
    drawTradeOff(runs, "Wait against team gap", "mean team gap", (mode) => mode.gap?.mean);
    const earlyTimeouts = (mode) => 100 * (mode.timed_out - mode.timed_out_at_the_end) / mode.tickets;
    if (runs.some((run) => earlyTimeouts(run.mode) > 0))
      drawTradeOff(runs, "Wait against timeouts", "% timed out before the end", earlyTimeouts);
  }
  for (const each of measures.filter(({ field }) => hasTimeouts || field !== "timeouts")) {
    const measure = runs.length > 1 && each.field !== "timeouts" ? { ...each, unit: "mean " + each.unit } : each;
    drawByRating(runs, measure);
    drawByKind(runs, measure, "by_party_size", "party size");
    drawByKind(runs, measure, "by_role", "role");
  }
  drawCurves(runs, "Team gap", "That share of the matches, up to 99%, has a gap no larger",
    axis("% of matches", { max: 100 }), axis("rating points"),
    (charts) => charts.gap_percentiles.map((y, x) => ({ x, y })));
  if (runs.some((run) => run.mode.ping_over_best)) {
    drawCurves(runs, "Ping over the best", "That share of the tickets, up to 99%, plays no further above its best data centre",
      axis("% of tickets", { max: 100 }), axis("milliseconds"),
      (charts) => charts.ping_percentiles.map((y, x) => ({ x, y })));
  }
  drawCurves(runs, "Queue depth over time", "The tickets that still wait after each tick",
    axis("seconds"), axis("tickets", { ticks: { precision: 0 } }),
    (charts) => charts.depth.map(([x, y]) => ({ x, y })), { stepped: "before", borderWidth: 1.25 });
  drawTimeouts(runs);
}

let drawnMode = null;

// After Back, a browser may put the picker on another mode, and sends no event for that.
function drawChosenMode() {
  const name = modeNames[picker.selectedIndex];
  if (name !== drawnMode) draw(drawnMode = name);
}

if (modeNames.length > 0) {
  drawChosenMode();
  addEventListener("pageshow", () => setTimeout(drawChosenMode));
} else {
  card(cards, "There are no tickets", "");
}
