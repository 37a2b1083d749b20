const KIND_COLOURS = [INK, "#d6455d", "#20a070", "#8a5cd0"];
const CLUTTER = 60; // arrows; kinds beyond this start switched off

const classes = [...new Set(DATA.objects.filter(({ shell }) => !shell).map(({ label }) => label))];
const objects = DATA.objects.map((object, index) => ({
  ...object, index, title: `${object.label} ${object.id}`, centre: centreOf(object),
  colour: object.shell ? "#a9b2c1" : colourAt(classes.indexOf(object.label)),
}));
const relations = DATA.relations.map(([from, to, column, score]) => ({ from, to, score, ...DATA.predicates[column] }));
const bounds = boundsOf(objects, 0.05);
const span = Math.hypot(...bounds.map(([low, high]) => high - low));
let selected = null, hovered = null;

const passing = () => relations.filter(({ score }) => score >= $("threshold").valueAsNumber);
const involves = (index) => ({ from, to }) => from === index || to === index;

const switches = DATA.kinds.map((name, kind) => {
  const upToHere = passing().filter((relation) => relation.kind <= kind).length;
  const first = !passing().some((relation) => relation.kind < kind);
  const input = element("input", { type: "checkbox", checked: first || upToHere <= CLUTTER, onchange: show });
  input.style.accentColor = KIND_COLOURS[kind];
  $("kinds").append(element("label", { hidden: !relations.some((r) => r.kind === kind) }, input, name));
  return input;
});

// The objects whose labels do not collide: furniture before walls, and large before small.
function spaced(candidates) {
  const apart = (a, b) => {
    const [[u, v], [otherU, otherV]] = [onScreen(a.centre), onScreen(b.centre)];
    return Math.abs(u - otherU) > (span * (a.title.length + b.title.length)) / 190 || Math.abs(v - otherV) > span / 26;
  };
  const kept = [];
  for (const object of candidates.toSorted((a, b) => a.shell - b.shell || b.points[0].length - a.points[0].length)) {
    if (kept.every((other) => apart(object, other))) kept.push(object);
  }
  return kept;
}

// Thinned out, so that it hides nothing.
const faded = (object) => ({
  ...object, colour: FAINT, points: object.points.map((axis) => axis.slice(0, axis.length / 3)),
});

// An arrow to the middle of a floor would cross the whole room, so it goes straight down.
function endsOf({ from, to }) {
  const [a, b] = [objects[from].centre, objects[to].centre];
  return [a, to === DATA.floor ? [a[0], a[1], b[2]] : b];
}

function showScene(drawn) {
  const related = new Set(drawn.flatMap(({ from, to }) => [from, to]));
  const inFocus = (object) => selected === null || object.index === selected || related.has(object.index);
  const focus = objects.filter(inFocus);
  const traces = [
    ...clouds(objects.map((object) => (inFocus(object) ? object : faded(object))), 1.6),
    ...KIND_COLOURS.map((colour, kind) => arrows(drawn.filter((r) => r.kind === kind).map(endsOf), colour)),
    ...(selected === null ? [] : [box({ ...objects[selected], colour: INK })]),
  ];
  const labelled = $("every-label").checked ? objects : selected === null ? spaced(focus) : focus;
  return drawScene($("scene"), traces, labelled.map((object) => label(object)), bounds, "", 1.05);
}

function choice(index, ...cells) {
  const onkeydown = ({ key }) => key === "Enter" && select(index);
  return Object.assign(tableRow(...cells), { tabIndex: 0, onclick: () => select(index), onkeydown });
}

function listObjects(all) {
  $("heading").textContent = `${objects.length} objects`;
  $("about").textContent = "";
  const titles = ["Class and id", "Score", "Relations"].map((title) => element("th", {}, title));
  const rows = objects.map(({ index, colour, title, score }) =>
    choice(index, [dot(colour), title], score.toFixed(2), all.filter(involves(index)).length));
  $("list").replaceChildren(element("tr", {}, ...titles), ...rows);
}

function listRelations(own) {
  const { title, colour, score, name, box } = objects[selected];
  const size = box.size.map((metres) => metres.toFixed(2)).join(" × ");
  $("heading").replaceChildren(dot(colour), title);
  $("about").textContent = `Score ${score.toFixed(2)}; ${size} m.${name ? ` Named “${name}” in the scan.` : ""}`;
  const rows = own.map(({ from, to, predicate, kind, score }) => {
    const word = element("b", { style: `color: ${KIND_COLOURS[kind]}` }, ` ${predicate} `);
    return choice(from === selected ? to : from, [objects[from].title, word, objects[to].title], score.toFixed(2));
  });
  $("list").replaceChildren(...(rows.length ? rows : [tableRow("No relation has so high a score.")]));
}

function show() {
  const all = passing();
  const drawn = all.filter(selected === null ? ({ kind }) => switches[kind].checked : involves(selected));
  for (const input of switches) input.disabled = selected !== null;
  $("least").value = $("threshold").valueAsNumber.toFixed(2);
  $("count").textContent = `${drawn.length.toLocaleString("en")} of ${all.length.toLocaleString("en")} relations drawn`;
  $("back").hidden = selected === null;
  if (selected === null) listObjects(all);
  else listRelations(drawn.sort((a, b) => a.kind - b.kind || b.score - a.score));
  return showScene(drawn);
}

function select(index) {
  selected = index;
  show();
  $("list").parentElement.scrollTop = 0;
}

$("threshold").oninput = $("every-label").onchange = show;
$("back").onclick = () => select(null);
show().then((scene) => {
  scene.on("plotly_clickannotation", ({ annotation }) => select(Number(annotation.name)));
  scene.on("plotly_hover", ({ points }) => (hovered = points[0].customdata ?? null));
  scene.on("plotly_unhover", () => (hovered = null));
  // Plotly's own click also fires when a drag begins.
  let pressed = null;
  scene.addEventListener("pointerdown", ({ x, y }) => (pressed = { at: [x, y], index: hovered }));
  scene.addEventListener("pointerup", ({ x, y, target }) => {
    if (target.tagName === "CANVAS" && pressed && distance(pressed.at, [x, y]) < 4) select(pressed.index);
  });
});
