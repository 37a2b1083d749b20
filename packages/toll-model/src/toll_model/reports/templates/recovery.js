const views = [$("truth"), $("recovered")], step = $("step");
let example = 0, playing = null;

function objectsWith(points) {
  return DATA.examples[example].objects.map((object, index) => ({
    ...object, points: points(object), colour: object.hops ? colourAt(index) : INK,
  }));
}

function showLayout(target, objects, caption) {
  const truth = objectsWith((object) => object.truth), last = objectsWith((object) => object.frames.at(-1));
  const anchor = truth.find((object) => !object.hops);
  const labels = objects.map((object) => label(object, object.hops ? caption(object) : `anchor: ${object.title}`));
  const traces = [...clouds(objects, 2.6), box(anchor, 5), ...objects.filter(({ hops }) => hops).map((o) => box(o, 1.5))];
  return drawScene(target, traces, labels, boundsOf([...truth, ...last], 0.1), example);
}

function showStep() {
  $("done").value = `${DATA.steps[step.value]} of ${DATA.steps.at(-1)}`;
  const objects = objectsWith((object) => object.frames[step.value]);
  return showLayout(views[1], objects, ({ error }) => `${error.toFixed(2)} m off`);
}

$("play").onclick = () => {
  clearInterval(playing);
  step.value = 0;
  showStep();
  playing = setInterval(() => {
    step.stepUp();
    showStep();
    if (step.value === step.max) clearInterval(playing);
  }, 150);
};
step.oninput = () => {
  clearInterval(playing);
  showStep();
};
step.value = step.max = DATA.steps.length - 1;

chooser(DATA.examples.map(({ scene, objects }) => `${scene}, ${objects.length} objects`), (number) => {
  example = number;
  showLayout(views[0], objectsWith((object) => object.truth), ({ title }) => title);
  showStep();
});

views.forEach((view, index) => {
  view.on("plotly_relayout", ({ "scene.camera": camera }) => {
    if (!camera) return;
    views[1 - index].camera = camera;
    Plotly.update(views[1 - index], {}, { "scene.camera": camera });
  });
});
