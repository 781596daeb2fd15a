// What the report and the dashboard share. Users' text reaches a page only as a text node or as
// paint on a canvas, never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Okabe and Ito's colours, which the colour-blind can tell apart too. The first is a little lighter,
// to show on a dark page. Beyond them, hues follow at the golden angle, so that none repeats.
const palette = ["#1483c8", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#888888"];
const colourOf = (index) => palette[index] ?? `hsl(${Math.round(index * 137.5) % 360}, 55%, ${index % 2 ? 42 : 60}%)`;

// A canvas does not follow the style sheet by itself.
const style = getComputedStyle(document.documentElement);
const textColour = () => style.getPropertyValue("--faint");
const lineColour = () => style.getPropertyValue("--line");
function followTheme() {
  Chart.defaults.color = textColour();
  Chart.defaults.borderColor = lineColour();
  for (const plot of Object.values(Chart.instances)) {
    for (const scale of Object.values(plot.options.scales)) {
      scale.ticks.color = scale.title.color = textColour();
      scale.grid.color = scale.grid.borderColor = lineColour();
    }
    plot.options.plugins.legend.labels.color = textColour();
    plot.update();
  }
}
followTheme();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.labels.boxWidth = 14;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function format(number, decimals = 0) {
  if (number === null || number === undefined) return "–";
  return number.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

const note = (text) => element("p", { className: "note" }, text);

function card(parent, title, hint, ...content) {
  return parent.appendChild(
    element("section", { className: "card" }, element("h2", {}, title), note(hint), ...content));
}

function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("div", { className: "scroll" },
    element("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells))));
}

function axis(title, more) {
  return { title: { display: title !== "", text: title }, ticks: { maxRotation: 0 }, ...more };
}

function series(label, points, colour, more) {
  return { label, data: points, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: 0, ...more };
}

function chart(parent, title, hint, { type, labels, datasets, x, y, options, plugins }) {
  const canvas = element("canvas", { role: "img", ariaLabel: title });
  card(parent, title, hint, element("div", { className: "plot" }, canvas));
  return new Chart(canvas, {
    type,
    data: { labels, datasets },
    options: {
      scales: { x, y },
      interaction: { mode: "nearest", intersect: false },
      plugins: { legend: { display: datasets.length !== 1 && datasets.length <= 16 } },
      ...options,
    },
    plugins,
  });
}
