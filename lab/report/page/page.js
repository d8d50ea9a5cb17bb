// Draws the charts. Text from the data only ever becomes a text node.
(() => {
  const { config, specs, variants } = JSON.parse(document.getElementById("data").textContent);
  const tip = document.getElementById("tip");
  const views = [];
  const hidden = new Set();

  // A line that starts with a number and a tab is that variant's.
  function tipLine(line) {
    const row = document.createElement("div");
    const [number, value] = line.split("\t");
    if (value === undefined) {
      row.append(line);
      return row;
    }
    const dot = document.createElement("i");
    const figure = document.createElement("span");
    dot.style.background = variants[number].colour;
    figure.append(value);
    row.append(dot, variants[number].label, figure);
    return row;
  }

  function showTip(_handler, event, item, value) {
    const text = value && (item.datum.datum ?? item.datum).tip; // a line chart's cursor wraps its row
    tip.hidden = !text;
    if (!text) return;
    tip.replaceChildren(...String(text).split("\n").map(tipLine));
    tip.style.left = "0";
    const beside = (at, size, room) => Math.max(4, at + 14 + size < room ? at + 14 : at - 14 - size);
    tip.style.left = `${beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
    tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
  }

  async function draw(place) {
    const sized = { width: place.clientWidth, autosize: { type: "fit-x", contains: "padding" }, background: null };
    const options = { mode: "vega-lite", renderer: "svg", actions: false, defaultStyle: false, tooltip: showTip };
    const { view, vgSpec } = await vegaEmbed(place, { ...specs[place.dataset.spec], ...sized, config }, options);
    new ResizeObserver(() => requestAnimationFrame(() => view.width(place.clientWidth).runAsync())).observe(place);
    if (vgSpec.signals.some((signal) => signal.name === "hidden")) views.push(view);
  }

  function toggle(number) {
    if (!hidden.delete(number)) hidden.add(number);
    for (const button of document.querySelectorAll(`[data-variant="${number}"]`)) {
      button.setAttribute("aria-pressed", !hidden.has(number));
    }
    for (const view of views) view.signal("hidden", [...hidden]).runAsync();
  }

  for (const button of document.querySelectorAll("[data-variant]")) {
    button.addEventListener("click", () => toggle(Number(button.dataset.variant)));
  }
  addEventListener("scroll", () => (tip.hidden = true), { passive: true });
  (async () => {
    for (const place of document.querySelectorAll(".chart")) {
      await new Promise((next) => setTimeout(next)); // the conclusion is read while the charts come
      await draw(place);
    }
    document.body.dataset.drawn = "true";
  })();
})();
