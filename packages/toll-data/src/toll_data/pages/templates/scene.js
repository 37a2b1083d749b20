// Objects in 3D. An object has a `title`, a `colour` and `points`, which are [xs, ys, zs].

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const centreOf = (object) => object.points.map(mean);
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

const EYE = { x: 0.55, y: -1.5, z: 1.3 };

// [[low, high], ...] along x, y and z.
function boundsOf(objects, margin = 0) {
  return [0, 1, 2].map((axis) => {
    const ends = objects.flatMap(({ points }) => [Math.min(...points[axis]), Math.max(...points[axis])]);
    return [Math.min(...ends) - margin, Math.max(...ends) + margin];
  });
}

// One trace for each colour: one for each object would make large rooms slow.
function clouds(objects, size = 2) {
  return [...new Set(objects.map((object) => object.colour))].map((colour) => {
    const own = objects.filter((object) => object.colour === colour);
    const [x, y, z] = [0, 1, 2].map((axis) => own.flatMap((object) => object.points[axis]));
    const each = (value) => own.flatMap((object) => Array(object.points[0].length).fill(value(object)));
    return {
      type: "scatter3d", mode: "markers", x, y, z, marker: { size, color: colour }, hoverinfo: "text",
      text: each((object) => chartText(object.title)), customdata: each((object) => object.index),
    };
  });
}

function lines(paths, colour, width) {
  const [x, y, z] = [0, 1, 2].map((axis) => paths.flatMap((path) => [...path.map((at) => at[axis]), null]));
  return { type: "scatter3d", mode: "lines", x, y, z, line: { color: colour, width }, hoverinfo: "skip" };
}

function arrows(pairs, colour, width = 4) {
  const paths = pairs.flatMap(([from, to]) => {
    const length = distance(from, to) || 1, head = Math.min(0.12, length / 3);
    const [dx, dy, dz] = to.map((value, axis) => (value - from[axis]) / length);
    const flat = Math.hypot(dx, dy), across = flat > 0.1 ? [-dy / flat, dx / flat, 0] : [1, 0, 0];
    const barb = (side) => [dx, dy, dz].map((d, axis) => to[axis] - head * (d + side * across[axis]));
    return [[from, to], [barb(0.35), to, barb(-0.35)]];
  });
  return lines(paths, colour, width);
}

function box(object, width = 3) {
  const [[x0, x1], [y0, y1], heights] = boundsOf([object]);
  const ring = [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
  const rings = heights.map((z) => ring.map((corner) => [...corner, z]));
  return lines([...rings, ...ring.map((corner) => heights.map((z) => [...corner, z]))], object.colour, width);
}

function label(object, text = object.title) {
  const [x, y, z] = centreOf(object);
  return {
    x, y, z, text: chartText(text), showarrow: false, yshift: 12, font: { size: 11 }, borderpad: 1,
    bgcolor: "rgba(255, 255, 255, 0.88)", bordercolor: object.colour, captureevents: true, name: `${object.index}`,
  };
}

// Where a place appears at first, as metres to the right and metres up.
function onScreen([x, y, z]) {
  const turn = Math.atan2(EYE.x, -EYE.y), tilt = Math.atan2(EYE.z, Math.hypot(EYE.x, EYE.y));
  const away = y * Math.cos(turn) - x * Math.sin(turn);
  return [x * Math.cos(turn) + y * Math.sin(turn), away * Math.sin(tilt) + z * Math.cos(tilt)];
}

// Seen from the front and above, to scale. The camera stays where it was put until `view` changes.
function drawScene(target, traces, labels, bounds, view = "", zoom = 1) {
  const sizes = bounds.map(([low, high]) => high - low);
  const { width, height } = target.getBoundingClientRect();
  const [x, y, z] = sizes.map((size) => (1.75 * zoom * Math.min(1, width / height) * size) / Math.hypot(...sizes));
  const axis = (index, text) => ({
    range: bounds[index], title: { text, font: { size: 11 } }, tickfont: { size: 10 }, color: "#7a8496",
    gridcolor: GRID, zeroline: false, showspikes: false, nticks: 2 + Math.round((4 * sizes[index]) / Math.max(...sizes)),
  });
  const eye = sizes[1] > 2.5 * sizes[0] ? { x: EYE.y, y: -EYE.x, z: EYE.z } : { ...EYE }; // never end on
  const scene = {
    xaxis: axis(0, "left – right (m)"), yaxis: axis(1, "front – behind (m)"), zaxis: axis(2, ""),
    aspectmode: "manual", aspectratio: { x, y, z }, annotations: labels, dragmode: "turntable",
    camera: { eye, center: { x: 0, y: 0, z: -0.18 } },
  };
  const first = target.view === undefined;
  if (target.view === view) scene.camera = target.camera;
  Object.assign(target, { view, camera: scene.camera });
  const drawn = draw(target, traces, { scene, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 } });
  if (first) target.on("plotly_relayout", (change) => (target.camera = change["scene.camera"] ?? target.camera));
  return drawn;
}
