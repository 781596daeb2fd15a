// Draws what /dashboard/overview says, once a second.
"use strict";

const status = element("p", { className: "note", role: "status" });
const tiles = element("div", { className: "tiles" });
const cards = element("div", { className: "cards" });
document.title = "Muster dashboard";
document.body.append(element("header", {}, element("h1", {}, "Muster"), status), tiles, cards);

const depth = chart(cards, "Queue by rating", "The tickets that wait now", {
  type: "bar", labels: [], datasets: [],
  x: axis("rating", { stacked: true, grid: { display: false } }),
  y: axis("tickets", { stacked: true, ticks: { precision: 0 } }),
});

// `lines` has the label of each field of a reading that is drawn.
function timeline(title, hint, unit, lines, more) {
  const plot = chart(cards, title, hint, {
    type: "line",
    datasets: Object.values(lines).map((label, index) => series(label, [], colourOf(index), { spanGaps: true, pointRadius: 1 })),
    x: axis("seconds ago", { type: "linear", reverse: true, min: 0, suggestedMax: 60, bounds: "data" }),
    y: axis(unit, { beginAtZero: true, ...more }),
  });
  return (readings) => {
    Object.keys(lines).forEach((field, index) => {
      plot.data.datasets[index].data = readings.map((each) => ({ x: each.age, y: each[field] }));
    });
    plot.update();
  };
}

const whole = { ticks: { precision: 0 } };
const timelines = [
  timeline("Wait", "Of the tickets matched in the minute before", "seconds", { p50: "median", p90: "p90", p99: "p99" }),
  timeline("Matches a second", "Without backfill", "matches", { matches_per_second: "matches" }),
  timeline("Queue over time", "In all modes", "tickets", { tickets: "tickets" }, whole),
  timeline("Tick time", "The slowest of each second", "ms", { tick_ms: "tick" }),
  timeline("Game servers", "The warm pool is those that are ready for a match", "instances",
    { instances: "all", idle_instances: "warm pool" }, whole),
];

const player = element("input", { id: "player", placeholder: "A player's id or name", ariaLabel: "Player", required: true, maxLength: 128 });
const answer = element("output", { id: "explanation" });
const form = element("form", { onsubmit: explain }, player, element("button", {}, "Explain"));
card(cards, "Why does a player wait?", "As of the last tick", form, answer);

const modes = element("div", { id: "modes" });
card(cards, "Modes", "Waits are in seconds, over the last minute", modes).classList.add("double");

async function ask(question) {
  // Not from `location.href`, as fetch refuses an address with a password in it.
  const url = new URL("dashboard/" + question, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function explain(event) {
  event.preventDefault();
  try {
    answer.textContent = (await ask("explain?player=" + encodeURIComponent(player.value.trim()))).lines.join("\n");
  } catch (error) {
    answer.textContent = "No answer: " + error.message;
  }
}

function drawTiles(overview) {
  const latest = overview.readings.at(-1) ?? {};
  const recent = overview.readings.slice(-10);
  const mean = (field) => recent.length ? recent.reduce((sum, each) => sum + each[field], 0) / recent.length : null;
  tiles.replaceChildren(...[
    ["Tickets waiting", format(overview.tickets)],
    ["Players waiting", format(overview.players)],
    ["Matches a second", format(mean("matches_per_second"), 1)],
    ["Median wait, s", format(latest.p50, 1)],
    ["Last tick, ms", format(overview.tick_ms, 2)],
    ["Game servers", overview.runs_games ? format(overview.instances) : "none"],
    ["Warm pool", overview.runs_games ? `${format(overview.idle_instances)} of ${format(overview.warm_pool)}` : "none"],
  ].map(([label, figure]) =>
    element("div", { className: "card" }, note(label), element("p", { className: "figure" }, figure))));
}

function drawDepth(overview) {
  depth.data.labels = overview.ratings;
  // The same objects, so that a mode which has been clicked away stays hidden.
  const before = new Map(depth.data.datasets.map((each) => [each.label, each]));
  depth.data.datasets = overview.modes.flatMap((mode, index) => mode.tickets === 0 ? [] :
    Object.assign(before.get(mode.name) ?? series(mode.name, [], colourOf(index), { borderWidth: 0 }), { data: mode.by_rating }));
  depth.update();
}

async function refresh() {
  try {
    const overview = await ask("overview");
    status.className = overview.absence ? "alarm" : "note";
    status.textContent = overview.absence ??
      [overview.shard && `shard ${overview.shard}`, `rules version ${overview.rules_version}`, overview.is_draining && "draining"]
        .filter(Boolean).join(" · ");
    drawTiles(overview);
    drawDepth(overview);
    for (const draw of timelines) draw(overview.readings);
    modes.replaceChildren(table(["Mode", "Tickets", "Players", "Median", "p90", "p99"], overview.modes.map((mode) =>
      [mode.name, format(mode.tickets), format(mode.players), format(mode.p50, 1), format(mode.p90, 1), format(mode.p99, 1)])));
  } catch (error) {
    status.className = "alarm";
    status.textContent = "The server does not answer, so these figures are old: " + error.message;
  }
  setTimeout(refresh, 1000);
}

refresh();
