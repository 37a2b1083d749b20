// What every page uses: colours, plain text, and the charts that templates place.

const INK = "#1d2433", FAINT = "#d3d8e0", GRID = "#e8ebf0";
const COLOURS = [
  "#2f63d8", "#ec8a1c", "#20a070", "#d6455d", "#8a5cd0", "#1aa7c4",
  "#b8a012", "#df6fb5", "#8c6444", "#74b02e", "#5b7c99", "#f0a58a",
];
const $ = (id) => document.getElementById(id);
const colourAt = (index) => COLOURS[index % COLOURS.length];

// Plotly reads tags and entities in every label.
const chartText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dot = (colour) => element("i", { className: "dot", style: `background: ${colour}` });
const tableRow = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, ...[cell].flat())));

function draw(target, data, layout) {
  const axis = { gridcolor: GRID, zerolinecolor: GRID, automargin: true, title: { standoff: 8 } };
  const style = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    colorway: COLOURS,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  };
  const config = { responsive: true, displayModeBar: false };
  return Plotly.react(target, data, { template: { layout: style }, ...layout }, config);
}

// A list of subgraphs, with buttons that step through it.
function chooser(titles, show) {
  const list = $("example");
  list.append(...titles.map((title, index) => new Option(`${index + 1}. ${title}`)));
  for (const [id, step] of [["previous", titles.length - 1], ["next", 1]]) {
    $(id).onclick = () => {
      list.selectedIndex = (list.selectedIndex + step) % titles.length;
      list.onchange();
    };
  }
  list.onchange = () => show(list.selectedIndex);
  if (titles.length) show(0);
}

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.firstElementChild.textContent);
  draw(chart, data, layout);
}
