// Draws each figure at the width of its box, and again whenever that changes.
"use strict";

const crowdlens = (() => {
  const NARROW = 520;
  const PADDING = { left: 2, top: 4, right: 14, bottom: 4 };
  const charts = new WeakMap();
  // The interpreter ("ast") spares the page from allowing eval.
  const OPTIONS = { actions: false, renderer: "svg", ast: true, defaultStyle: false };

  async function embed(box, original, width) {
    const spec = structuredClone(original);
    if (width < NARROW) spec.config.legend.columns = 2;
    if (!spec.facet) {
      const autosize = { type: "fit-x", contains: "padding" };
      return vegaEmbed(box, { ...spec, width, autosize, padding: PADDING }, OPTIONS);
    }
    // Vega cannot fit small multiples, so measure them once and share out the difference.
    if (width < NARROW) spec.columns = Math.max(1, Math.floor(spec.columns / 2));
    const trial = await vegaEmbed(box, structuredClone(spec), OPTIONS);
    const spare = width - box.querySelector("svg").width.baseVal.value;
    trial.finalize();
    spec.spec.width = Math.max(40, Math.floor(spec.spec.width + spare / spec.columns));
    return vegaEmbed(box, spec, OPTIONS);
  }

  function render(box) {
    const chart = charts.get(box);
    const width = box.clientWidth;
    if (!width || width === chart.width) return;
    chart.width = width;
    box.removeAttribute("data-drawn");
    // Each drawing waits for the one before it, and is dropped if another has been asked for.
    const isCurrent = () => charts.get(box) === chart && chart.width === width;
    chart.drawing = Promise.resolve(chart.drawing).then(async (previous) => {
      if (!isCurrent()) return previous;
      previous?.finalize();
      const drawn = await embed(box, chart.spec, width);
      if (isCurrent()) box.dataset.drawn = width;
      return drawn;
    });
  }

  const resized = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach((entry) => render(entry.target))),
  );

  /** Draw a Vega-Lite specification in a box, in place of what it shows now. */
  function draw(box, spec) {
    charts.set(box, { spec, drawing: charts.get(box)?.drawing });
    box.removeAttribute("data-drawn");
    resized.unobserve(box);
    resized.observe(box);
  }

  /** Draw the figures under an element, as the "figure" macro wrote them. */
  function drawAll(root) {
    for (const source of root.querySelectorAll("figure > script[type='application/json']")) {
      draw(source.previousElementSibling, JSON.parse(source.textContent));
    }
  }

  drawAll(document);
  return { draw, drawAll };
})();
