// The pictures: verdicts or times over two knobs, resource use against limits, and where a tensor is wrong.
const MOST_MAP_VALUES = 32;

// The knobs that the diagnosis blames come first, then those that best tell the categories apart.
function knobsByInterest(chosen, variants) {
  const interest = (name) => {
    const groups = [...groupBy(variants, (result) => result.knobs[name]).values()];
    const purity = (group) => group.filter((result) => result.urgency === chosen.urgency).length ** 2 / group.length;
    const blamed = chosen.responsible?.includes(name) ? 2 * variants.length : 0;
    return groups.length < 2 ? -1 : groups.reduce((sum, group) => sum + purity(group), blamed);
  };
  const scored = Object.keys(chosen.knobs).map((name) => [name, interest(name)]);
  return scored.filter(([, score]) => score >= 0).sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

// The fastest of a cell's variants, the paler the slower it is than `best`.
function timeBadge(some, best, pressed) {
  const first = some.reduce((a, b) => (byTime(b, a) < 0 ? b : a));
  if (!first.time) return badge(some, pressed);
  const ratio = first.time[0] / best.time[0];
  const className = first.fastest ? "badge timed fastest" : "badge timed";
  const properties = { className, title: first.line, ariaPressed: String(pressed), onclick: () => choose(first) };
  const label = first.time[1] + (isUnchecked(first) ? "*" : "");
  const button = element("button", properties, label, element("small", {}, ` ${ratio.toFixed(2)}×`));
  button.style.setProperty("--heat", `${Math.min(45, 45 / ratio ** 2)}%`);
  return button;
}

function knobTable(chosen, variants, down, across, fastest) {
  const valuesOf = (name) => {
    const all = [...new Set(variants.map((result) => result.knobs[name]))].sort((a, b) => a - b || inOrder(a, b));
    const start = Math.min(all.indexOf(chosen.knobs[name]) - MOST_MAP_VALUES / 2, all.length - MOST_MAP_VALUES);
    return all.slice(Math.max(0, start)).slice(0, MOST_MAP_VALUES);
  };
  const columns = valuesOf(across);
  const lines = groupBy(variants, (result) => result.knobs[down]);
  const line = (value) => {
    const cells = groupBy(lines.get(value), (result) => result.knobs[across]);
    const show = (some, pressed) => (fastest ? timeBadge(some, fastest, pressed) : badge(some, pressed));
    const cell = (some) => element("td", {}, some && show(some, some.includes(chosen)));
    return element("tr", {}, element("th", {}, value), columns.map((column) => cell(cells.get(column))));
  };
  const head = element("tr", {}, element("td"), columns.map((column) => element("th", {}, column)));
  return element("table", { id: "map" }, head, valuesOf(down).map(line));
}

const mapAxes = new Map(); // By test, so that the map holds still while its cells are clicked.
const mapShowsTimes = new Map();

function knobMap(chosen, variants) {
  const names = knobsByInterest(chosen, variants);
  if (names.length === 0) return null;
  if (!mapAxes.get(chosen.ofTest)?.every((name) => names.includes(name))) {
    mapAxes.set(chosen.ofTest, names.slice(0, 2));
  }
  const axes = mapAxes.get(chosen.ofTest);
  const fastest = variants.find((result) => result.fastest);
  if (!mapShowsTimes.has(chosen.ofTest) && fastest) mapShowsTimes.set(chosen.ofTest, chosen.category === "pass");
  const table = () => knobTable(chosen, variants, axes[1], axes[0], mapShowsTimes.get(chosen.ofTest) && fastest);
  const picker = (label, axis) => {
    const options = names.map((name) => new Option(name, name, false, name === axes[axis]));
    const onchange = (event) => {
      axes[axis] = event.target.value;
      byId("map").replaceWith(table());
    };
    return element("label", { className: "quiet" }, label, element("select", { id: `axis${axis}`, onchange }, options));
  };
  const pickers = [picker("across ", 0), axes.length > 1 && picker(" down ", 1)];
  if (fastest) {
    const onchange = (event) => {
      mapShowsTimes.set(chosen.ofTest, event.target.checked);
      byId("map").replaceWith(table());
    };
    const box = element("input", { id: "times", type: "checkbox", checked: mapShowsTimes.get(chosen.ofTest), onchange });
    pickers.push(element("label", { className: "quiet" }, " ", box, " fastest time in each cell"));
  }
  return element("div", {}, element("h3", {}, "Sweep"), pickers, table());
}

function usageOf(result) {
  const usage = result.usage ?? [];
  if (result.needed === undefined || !result.cause) return usage;
  const ranOut = { resource: result.cause, needed: result.needed, limit: result.limit };
  return [ranOut, ...usage.filter((entry) => entry.resource !== result.cause)];
}

// The same variant on every device. A mark shows each device's limit.
function resourceBars(chosen) {
  const entries = chosen.ofTest
    .filter((result) => result.knobs === chosen.knobs)
    .flatMap((result) => usageOf(result).map((usage) => ({ ...usage, device: result.device })))
    .filter((usage) => usage.needed > 0);
  if (entries.length === 0) return null;
  const linesOf = ([resource, some]) => {
    const line = ({ device, needed, limit }) => {
      const scale = Math.max(needed, limit ?? 0);
      const used = element("div", { className: needed > limit ? "used over" : "used", hidden: limit === undefined });
      used.style.width = `${(100 * needed) / scale}%`;
      const mark = limit !== undefined && element("div", { className: "limit" });
      if (mark) mark.style.left = `${(100 * limit) / scale}%`;
      const figures = withCommas(needed) + (limit === undefined ? ", limit unknown" : ` of ${withCommas(limit)}`);
      const cells = [device, element("div", { className: "bar" }, used, mark), figures];
      return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
    };
    return [element("tr", {}, element("th", { colSpan: 3 }, resource)), some.map(line)];
  };
  const share = ([, some]) => Math.max(...some.map((usage) => usage.needed / (usage.limit ?? Infinity)));
  const tightestFirst = [...groupBy(entries, (usage) => usage.resource)].sort((a, b) => share(b) - share(a));
  const table = element("table", { id: "resources" });
  const more = paged(table, tightestFirst, 2, (entry) => element("tbody", {}, linesOf(entry)));
  return element("div", {}, element("h3", {}, "Resources"), table, more);
}

function mismatchPicture({ mismatch }) {
  if (!mismatch || mismatch.cells.length !== mismatch.width * mismatch.height) return null;
  const { buffer, shape, width, height, cells } = mismatch;
  const caption = `${buffer}[${shape.join(", ")}]: red is wrong, the darker the more`;
  const canvas = element("canvas", { id: "mismatch", width, height, role: "img", ariaLabel: caption });
  const zoom = 256 / Math.max(width, height);
  canvas.style.width = `${Math.max(24, width * zoom)}px`;
  canvas.style.height = `${Math.max(24, height * zoom)}px`;
  const context = canvas.getContext("2d");
  [...cells].forEach((cell, i) => {
    context.fillStyle = cell === "0" ? "#e2f4e7" : `hsl(357 70% ${72 - 3.5 * cell}%)`;
    context.fillRect(i % width, Math.floor(i / width), 1, 1);
  });
  return element("div", {}, element("h3", {}, "Wrong elements"), canvas, quiet(caption));
}
