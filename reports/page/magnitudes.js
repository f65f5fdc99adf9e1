// The largest half that each launch of a program stored, against the type's limit, on a scale of powers of two.
function drawing(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function magnitudePlot({ magnitudes }) {
  if (!magnitudes?.points.length) return null;
  const { type, limit, points, launches_per_point: perPoint } = magnitudes;
  const [left, right, top, bottom] = [56, 510, 10, 150];
  const [floor, nearShare] = [2 ** -4, 1 / 4];
  const last = points.at(-1).launch;
  const x = (launch) => left + ((right - left) * launch) / (last + 1);
  const y = (value) => bottom - ((bottom - top) * Math.log2(Math.max(value, floor) / floor)) / Math.log2(limit / floor);
  const figure = (value) => (value < 100 ? String(+value.toPrecision(3)) : withCommas(Math.round(value)));
  const words = ({ launch, kernel, largest }) => `${figure(largest)} in launch ${withCommas(launch)}, kernel ${kernel}`;
  const label = (text, at, height, anchor) => drawing("text", { x: at, y: height, "text-anchor": anchor }, text);
  const rule = (value) => [
    drawing("line", { class: value === limit ? "edge" : "", x1: left, x2: right, y1: y(value), y2: y(value) }),
    label(figure(value), left - 6, y(value) + 4, "end"),
  ];
  const dot = (point) => {
    const kind = point.largest >= nearShare * limit ? "near" : "";
    const place = { cx: x(point.launch), cy: y(point.largest) };
    return drawing("circle", { class: kind, r: 2.5, ...place }, drawing("title", {}, words(point)));
  };
  const highest = points.reduce((a, b) => (b.largest > a.largest ? b : a));
  const share = +((100 * highest.largest) / limit).toPrecision(2);
  const grouping = perPoint > 1 ? `; a dot is the largest of ${withCommas(perPoint)} launches` : "";
  const caption = `at most ${share}% of the limit: ${words(highest)}${grouping}`;
  const plot = drawing(
    "svg",
    { id: "magnitudes", viewBox: "0 0 520 172", role: "img", "aria-label": caption },
    ...[1, 16, 256, 4096, limit].flatMap(rule),
    label("launch 1", left, bottom + 18, "start"),
    label(withCommas(last), right, bottom + 18, "end"),
    ...points.map(dot),
  );
  return element("div", {}, element("h3", {}, `Largest ${type} stored`), plot, quiet(caption));
}
