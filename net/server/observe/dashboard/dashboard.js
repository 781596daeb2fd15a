// Draws what /dashboard/overview says, once a second.
"use strict";

const status = element("p", { className: "note", role: "status" });
const warnings = element("div", { id: "warnings", className: "warnings" });
const tiles = element("div", { className: "tiles" });
const cards = element("div", { className: "cards" });
document.title = "Muster dashboard";
document.body.append(element("header", {}, element("h1", {}, "Muster"), status), warnings, tiles, cards);

const modes = element("div", { id: "modes" });
card(cards, "Modes", "Waits are in seconds. Percentiles, timeouts and failed starts cover the last minute", modes)
  .classList.add("double");

const player = element("input", { id: "player", placeholder: "A player's id", ariaLabel: "Player", required: true, maxLength: 128 });
const answer = element("output", { id: "explanation" });
const form = element("form", { onsubmit: askAboutPlayer }, player, element("button", {}, "Explain"));
card(cards, "Why does a player wait?", "The answer is renewed every second", form, answer);

// Of many bars only some have room for a label. One that is a word, such as "higher", always has.
function barLabel(index) {
  const labels = this.getLabels();
  const step = labels.length <= 9 ? 1 : Math.ceil(labels.length / 6);
  const isWord = (label) => typeof label === "string";
  const isCrowded = labels.slice(Math.max(index - step + 1, 0), index + step).some(isWord);
  return isWord(labels[index]) || (index % step === 0 && !isCrowded) ? labels[index] : "";
}

// `field` has a mode's tickets for each bar.
function barsByMode(title, hint, unit, field) {
  const plot = chart(cards, title, hint, {
    type: "bar", labels: [], datasets: [],
    x: axis(unit, { stacked: true, grid: { display: false }, ticks: { autoSkip: false, maxRotation: 0, callback: barLabel } }),
    y: axis("tickets", { stacked: true, ticks: { precision: 0 } }),
  });
  return (labels, allModes) => {
    plot.data.labels = labels;
    // The same objects, so that a mode which has been clicked away stays hidden.
    const before = new Map(plot.data.datasets.map((each) => [each.label, each]));
    plot.data.datasets = allModes.flatMap((mode, index) => mode.tickets === 0 ? [] :
      Object.assign(before.get(mode.name) ?? series(mode.name, [], colourOf(index), { borderWidth: 0, maxBarThickness: 48 }),
        { data: mode[field] }));
    plot.update();
  };
}

const drawRatings = barsByMode("Queue by rating", "The tickets that wait now", "rating", "by_rating");
const drawAges = barsByMode("Queue by wait so far", "A stuck queue piles up on the right", "seconds, up to", "by_wait");

// `lines` has the label of each field of a reading that is drawn.
function timeline(title, hint, unit, lines, more) {
  const plot = chart(cards, title, hint, {
    type: "line",
    datasets: Object.values(lines).map((label, index) => series(label, [], colourOf(index), { spanGaps: true, pointRadius: 1 })),
    x: axis("seconds ago", { type: "linear", reverse: true, min: 0, suggestedMax: 60, ticks: { precision: 0, maxRotation: 0 } }),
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
  timeline("Wait of matched tickets", "Over the minute before", "seconds", { p50: "median", p90: "p90", p99: "p99" }),
  timeline("Matches and timeouts", "Backfill is not counted", "a second",
    { matches_per_second: "matches", timeouts_per_second: "timeouts" }),
  timeline("Queue over time", "In all modes", "tickets", { tickets: "tickets" }, whole),
  timeline("Tick time", "The slowest of each second", "ms", { tick_ms: "tick" }),
  timeline("Game servers", "The warm pool is those that are ready for a match", "game servers",
    { instances: "all", idle_instances: "warm pool", failed_starts: "failed starts" }, whole),
];

// Its error's message is a sentence for the page.
async function ask(question) {
  // Not from `location.href`, as fetch refuses an address with a password in it.
  const url = new URL("dashboard/" + question, location.origin + location.pathname);
  const response = await fetch(url, { headers: { "X-Muster-Page": "1" }, signal: AbortSignal.timeout(5000) })
    .catch(() => Promise.reject(new Error("The server does not answer.")));
  if (response.status === 401) throw new Error("The server has refused the key. Reload the page to give another.");
  if (!response.ok) throw new Error(`The server says: ${(await response.text()).trim()}.`);
  return response.json();
}

let playerInQuestion = null;

function askAboutPlayer(event) {
  event.preventDefault();
  playerInQuestion = player.value.trim();
  explain();
}

async function explain() {
  const id = playerInQuestion;
  if (id === null) return;
  const text = await ask("explain?player=" + encodeURIComponent(id))
    .then(({ lines }) => lines.map((line) => line.trim()).join("\n"), (error) => error.message);
  // Writing the same text again would clear what the reader has selected.
  if (id === playerInQuestion && answer.textContent !== text) answer.textContent = text;
}

// A figure that a standby does not have is undefined, and shows as a dash.
function drawTiles(overview) {
  const latest = overview.readings.at(-1) ?? {};
  const recent = overview.readings.slice(-10);
  const mean = (field) => recent.length ? recent.reduce((sum, each) => sum + each[field], 0) / recent.length : null;
  const oldest = overview.modes.flatMap((mode) => mode.oldest ?? []);
  const pool = overview.absence ? format(null) : `${format(overview.idle_instances)} of ${format(overview.warm_pool)}`;
  tiles.replaceChildren(...[
    ["Tickets waiting", format(overview.tickets)],
    ["Players waiting", format(overview.players)],
    ["Oldest ticket, s", format(oldest.length ? Math.max(...oldest) : null)],
    ["Matches / s", format(mean("matches_per_second"), 1)],
    ["Median wait, s", format(latest.p50, 1)],
    ["Last tick, ms", format(overview.tick_ms, 2)],
    ["Game servers", overview.runs_games ? format(overview.instances) : "none"],
    ["Warm pool", overview.runs_games ? pool : "none"],
  ].map(([label, figure]) =>
    element("div", { className: "card" }, note(label), element("p", { className: "figure" }, figure))));
}

function drawWarnings(overview) {
  const counted = (count, one, many) => `${format(count)} ${count === 1 ? one : many}`;
  const lines = [...overview.warnings];
  for (const { name, failed_starts, timeouts } of overview.modes) {
    if (failed_starts > 0)
      lines.push(`In ${name}, ${counted(failed_starts, "game server", "game servers")} failed to start in the last minute.`);
    if (timeouts > 0) lines.push(`In ${name}, ${counted(timeouts, "ticket", "tickets")} timed out in the last minute.`);
  }
  if (overview.matches_without_instance > 0)
    lines.push(`${counted(overview.matches_without_instance, "match waits", "matches wait")} for a game server.`);
  warnings.replaceChildren(...lines.map((line) => element("p", {}, line)));
}

function drawModes(overview) {
  const headings = ["Mode", "State", "Tickets", "Players", "Oldest", "Median", "p90", "p99", "Timeouts", "Failed starts"];
  modes.replaceChildren(table(headings, overview.modes.map((mode) => [
    mode.name, element("span", { className: mode.state === "open" ? "" : "alarm" }, mode.state),
    format(mode.tickets), format(mode.players), format(mode.oldest),
    format(mode.p50, 1), format(mode.p90, 1), format(mode.p99, 1), format(mode.timeouts), format(mode.failed_starts)])));
}

function draw(overview) {
  status.className = overview.absence ? "alarm" : "note";
  status.textContent = overview.absence ??
    [overview.shard && `shard ${overview.shard}`, `rules version ${overview.rules_version}`, overview.is_draining && "shutting down"]
      .filter(Boolean).join(" · ");
  drawWarnings(overview);
  drawTiles(overview);
  drawModes(overview);
  drawRatings(overview.ratings, overview.modes);
  drawAges([...overview.wait_ranges, "more"], overview.modes);
  for (const drawTimeline of timelines) drawTimeline(overview.readings);
}

let drawnAt = null;

async function refresh() {
  try {
    draw(await ask("overview"));
    drawnAt = Date.now();
    document.body.classList.remove("stale");
  } catch (error) {
    const seconds = Math.round((Date.now() - drawnAt) / 1000);
    const age = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} minutes`;
    status.className = "alarm";
    status.textContent = error.message + (drawnAt === null ? "" : ` These figures are ${age} old.`);
    document.body.classList.add("stale");
  }
  await explain();
  setTimeout(refresh, 1000);
}

refresh();
