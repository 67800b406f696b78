// Loads datasette-vega when a chart is wanted, and makes its chart readable.
window.evalsCharts = (() => {
  const COLOURS = [
    ...["#276890", "#d9730d", "#2f8f5b", "#b8365a", "#7a5cc0", "#8a6d3b", "#1aa3b0", "#666666"],
    ...["#7fb2e5", "#e6b800", "#8cc63f", "#f08bb0", "#c2a5f0", "#c9a77c", "#0b3d3a", "#b0b0b0"],
  ];
  const VEGA_FOLDER = new URL("../datasette_vega/", document.currentScript.src);
  // datasette-vega 0.6.2 has no settings, so three places in its script are changed as it loads.
  const EDITS = [
    // Start at once: the document has loaded already.
    ['document.addEventListener("DOMContentLoaded",', "setTimeout("],
    // Draw a single row too.
    ["if(e.length>1){var n=Object.keys", "if(e.length>0){var n=Object.keys"],
    [
      '(this.chartRef.current,a,{theme:"quartz",tooltip:!0})',
      "(...evalsCharts.embedArguments(this.chartRef.current,a))",
    ],
  ];
  const hasChart = () => /[#&]g\./.test(location.hash);

  async function draw(bundle, fragment) {
    if (!hasChart()) history.replaceState(history.state, "", `${location.href.split("#")[0]}#${fragment}`);
    const source = await (await fetch(new URL(bundle, VEGA_FOLDER))).text();
    const script = document.createElement("script");
    script.text = EDITS.reduce((text, [theirs, ours]) => text.replace(theirs, ours), source);
    document.head.append(script);
  }

  function start({ bundle, preset }) {
    const table = document.querySelector("table.rows-and-columns");
    if (!table) return;
    if (preset || hasChart()) return draw(bundle, preset);
    const button = document.createElement("button");
    button.className = "show-chart";
    button.textContent = "Show charting options";
    button.onclick = () => {
      button.remove();
      draw(bundle, "g.x_type=ordinal"); // Any setting opens the options.
    };
    table.parentNode.before(button);
  }

  function embedArguments(element, spec) {
    const { x, y, color } = spec.encoding;
    const width = Math.min(element.closest(".table-wrapper").clientWidth, 1000) - 20;
    const isNarrow = width < 600;
    let size = { height: 300 };
    // Names are easier to read beside a bar than under it.
    if (spec.mark === "bar" && x.type === "ordinal" && !x.bin && y.type === "quantitative") {
      spec.encoding = { ...spec.encoding, x: y, y: { ...x, sort: null } };
      size = {};
    }
    if (spec.mark === "line") {
      // A trend is about change, and a line must not join the runs of different suites.
      y.scale = { zero: false };
      spec.encoding.detail = { field: "suite", type: "nominal" };
    }
    if (x.type === "temporal") x.scale = { type: "utc" };
    if (color) color.legend = { orient: isNarrow ? "bottom" : "right", direction: "vertical" };
    const finished = {
      ...spec,
      ...size,
      width,
      autosize: { type: "fit-x", contains: "padding" },
      mark: spec.mark === "line" ? { type: "line", point: true } : spec.mark,
      config: {
        mark: { color: COLOURS[0] },
        range: { category: COLOURS },
        scale: { rangeStep: 26 },
        axis: { labelFontSize: 12, titleFontSize: 13, labelLimit: isNarrow ? 120 : 260, gridColor: "#e5e5e5" },
        legend: { labelFontSize: 12, titleFontSize: 13, labelLimit: 240 },
      },
    };
    // Without the actions, since one of them sends the chart to another site.
    return [element, finished, { renderer: "svg", tooltip: true, actions: false }];
  }

  return { start, embedArguments };
})();
