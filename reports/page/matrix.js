// The filters and the matrix of tests and devices, with the most urgent tests first.
const wantedCategories = new Set();
let searchTexts;

function textOf([key, value]) {
  if (key === "knobs") return Object.entries(value).map((knob) => knob.join("=")).join(" ");
  if (key === "faults") return value.flatMap(Object.values).join(" ");
  if (key === "launch_order") return value.map((series) => series.kernel).join(" ");
  return ["source", "usage", "mismatch", "time"].includes(key) ? "" : String(value);
}

// Results share their fields, so each distinct text is searched once.
function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) searchTexts ??= fields.map((field) => textOf(field).toLowerCase());
  const hits = words.map((word) => searchTexts.map((text) => text.includes(word)));
  const [device, cause] = [byId("device").value, byId("cause").value];
  return results.filter(
    (result) =>
      (!device || result.device === device) &&
      (!cause || result.cause === cause) &&
      (wantedCategories.size === 0 || wantedCategories.has(result.category)) &&
      hits.every((hit) => result.row.some((field) => hit[field])),
  );
}

const cellOf = new WeakMap(); // From a button of the matrix to one of its results.

function choose(result, remember = true) {
  showDetail(result);
  if (remember) history.replaceState(null, "", `#${result.index}`);
  for (const button of document.querySelectorAll("#matrix .badge")) {
    const { ofTest, device } = cellOf.get(button);
    button.ariaPressed = String(ofTest === result.ofTest && device === result.device);
  }
}

function matrixLine(some, devices) {
  const cells = groupBy(some, (result) => result.device);
  const cell = (device) => {
    const button = cells.has(device) && badge(cells.get(device), false);
    if (button) cellOf.set(button, cells.get(device)[0]);
    return element("td", {}, button);
  };
  const name = element("th", { scope: "row" }, some[0].test, element("div", { className: "quiet" }, some[0].case));
  return element("tr", {}, name, devices.map(cell));
}

function showMatrix() {
  const shown = matching();
  const devices = [...new Set(shown.map((result) => result.device))].sort(inOrder);
  const tests = [...groupBy(shown, (result) => result.ofTest).values()]
    .map((some) => ({ some, first: mostUrgent(some) }))
    .sort((a, b) => a.first.urgency - b.first.urgency);
  const head = element("tr", {}, ["test", ...devices].map((name) => element("th", { scope: "col" }, name)));
  const body = element("tbody");
  const more = paged(body, tests, 100, ({ some }) => matrixLine(some, devices));
  byId("matrix").replaceChildren(element("thead", {}, head), body);
  byId("shown").replaceChildren(
    more,
    element("p", {}, `${withCommas(shown.length)} of ${withCommas(results.length)} results`),
    element("p", {}, `kcheck ${run.version}`),
  );
  if (tests.length > 0) choose(tests[0].first, false);
  else byId("detail").replaceChildren(quiet(results.length > 0 ? "No result matches." : "Nothing ran."));
}

function categoryFilter([category, some]) {
  const button = element("button", { className: `badge ${category}`, ariaPressed: "false" });
  button.textContent = `${category} ${withCommas(some.length)}`;
  button.onclick = () => {
    if (!wantedCategories.delete(category)) wantedCategories.add(category);
    button.ariaPressed = String(wantedCategories.has(category));
    showMatrix();
  };
  return button;
}

function start() {
  byId("headline").textContent = run.headline;
  document.title = `kcheck: ${run.headline}`;
  byId("incomplete").hidden = run.complete;
  for (const note of run.notes) byId("notes").append(element("li", {}, note));
  for (const key of ["device", "cause"]) {
    const names = [...new Set(results.map((result) => result[key]))].filter(Boolean).sort(inOrder);
    byId(key).append(...names.map((name) => new Option(name, name)));
    byId(key).onchange = showMatrix;
  }
  byId("search").oninput = showMatrix;
  const categories = [...groupBy(results, (result) => result.category)];
  byId("categories").append(...categories.sort((a, b) => a[1][0].urgency - b[1][0].urgency).map(categoryFilter));
  showMatrix();
  if (/^#\d+$/.test(location.hash) && results[location.hash.slice(1)]) choose(results[location.hash.slice(1)]);
}

start();
