// The chosen result: its verdict, diagnosis, pictures, source and log, and the test's other variants.
const knobList = (result) =>
  Object.entries(result.knobs).map(([name, value]) => {
    const className = result.responsible?.includes(name) ? "knob responsible" : "knob";
    return element("span", { className }, `${name}=${value}`);
  });

function adviceBox(result) {
  const lines = [...(result.advice ?? [])];
  if (result.where) lines.push(`to leave these failures out: where ${result.where}`);
  if (result.category === "fixed") lines.push("a failure was expected and did not come");
  return lines.length > 0 && element("div", { className: "advice" }, lines.map((line) => element("p", {}, line)));
}

function dumpLink({ dump }) {
  if (!dump) return null;
  const href = `./${dump.split("/").map(encodeURIComponent).join("/")}/REPORT.md`;
  return element("p", {}, "dump: ", element("a", { href }, dump));
}

function sourceListing({ source, line, details = [] }) {
  if (!source) return null;
  const named = new Set([...[line, ...details].join("\n").matchAll(/\bline (\d+)/g)].map((match) => +match[1]));
  const lines = source.trimEnd().split("\n");
  const listing = lines.map((text, i) => element("div", { className: named.has(i + 1) ? "named" : "" }, text));
  return [element("h3", {}, "Source"), element("pre", { id: "source", tabIndex: 0 }, listing)];
}

function variantList(chosen, variants) {
  if (variants.length < 2) return null;
  const list = element("div", { id: "variants" });
  const more = paged(list, [...variants].sort((a, b) => a.urgency - b.urgency), 50, (result) =>
    element(
      "button",
      { ariaPressed: String(result === chosen), title: result.line, onclick: () => choose(result) },
      element("span", { className: `badge ${result.category} ${result.evidence}` }, result.category),
      " ",
      knobList(result),
    ),
  );
  return [element("h3", {}, `${withCommas(variants.length)} variants`), list, more];
}

function showDetail(result) {
  const variants = result.ofTest.filter((other) => other.device === result.device);
  const parts = [
    element("h2", {}, `${result.test} on ${result.device}`),
    quiet([result.case, result.kernel && `kernel ${result.kernel}`, result.driver].filter(Boolean).join(" · ")),
    element("p", {}, knobList(result)),
    element("p", { className: "verdict" }, badge([result], false), " ", result.line !== result.category && result.line),
    (result.details ?? []).map((line) => element("p", {}, line)),
    result.tolerance && element("p", {}, `tolerance set by the case: ${result.tolerance}`),
    adviceBox(result),
    dumpLink(result),
    element("div", { className: "pictures" }, knobMap(result, variants), resourceBars(result), mismatchPicture(result)),
    sourceListing(result),
    result.log && [element("h3", {}, "Log"), element("pre", { id: "log", tabIndex: 0 }, result.log)],
    result.shortened && quiet("To keep this page small, the source or log is only in the dump and results.json."),
    variantList(result, variants),
  ];
  byId("detail").replaceChildren(element("div", {}, parts));
  byId("detail").scrollTop = 0;
  const named = document.querySelector("#source .named");
  if (named) byId("source").scrollTop = named.offsetTop - 60;
}
