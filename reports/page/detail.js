// The chosen result: its verdict, diagnosis, pictures, source and log, and the test's other variants.
const knobList = (result) =>
  Object.entries(result.knobs).map(([name, value]) => {
    const className = result.responsible?.includes(name) ? "knob responsible" : "knob";
    return element("span", { className }, `${name}=${value}`);
  });

function adviceBox(result) {
  const lines = [...(result.advice ?? [])];
  if (result.where) lines.push(`to leave these failures out: where ${result.where}`);
  return lines.length > 0 && element("div", { className: "advice" }, lines.map((line) => element("p", {}, line)));
}

// A finding quotes each of its places as "a.cl:7: source" or "line 7: source", and then says what happened there.
function detailLine(line) {
  const quote = line.match(/^ *((?:.+?, )?line \d+|\S+:\d+): (.*)$/);
  const dump = line.match(/^ *dump {2}(dumps\/.*)$/);
  if (dump) return dumpLink({ dump: dump[1] });
  if (!quote) return element("p", { className: line.startsWith("  ") ? "under" : "" }, line);
  return element("p", { className: "site" }, element("span", { className: "quiet" }, `${quote[1]}: `), element("code", {}, quote[2]));
}

function fastestLine(variants) {
  const fastest = variants.find((result) => result.fastest);
  return fastest && element("button", { id: "fastest", className: "more", onclick: () => choose(fastest) }, fastest.fastest);
}

function dumpLink({ dump, dump_of: other }) {
  if (!dump) return null;
  const href = `./${dump.split("/").map(encodeURIComponent).join("/")}/REPORT.md`;
  return element("p", {}, "dump: ", element("a", { href }, dump), other && `, of ${other}, which fails alike`);
}

// Messages count lines as the compiler does, after #line; with no file named, they mean the outermost one.
function sourceListing({ source, line, details = [], quoted, dump_of: other }) {
  if (!source) return null;
  const places = [...[line, ...details].join("\n").matchAll(/(?:(\S+\.\w+), )?\bline (\d+)|([\w.-]+\.\w+):(\d+):/g)];
  const directive = /^#line (\d+) "(.*)"/m;
  const outermost = source.match(directive)?.[2];
  let [number, file] = [1, undefined];
  const listing = source.trimEnd().split("\n").map((text) => {
    const jump = text.match(directive);
    const counts = !jump && (file !== undefined || outermost === undefined);
    const isHere = (place) => +(place[2] ?? place[4]) === number && (place[1] ?? place[3] ?? outermost) === file;
    const named = quoted ? quoted.includes(text.trim()) : !other && counts && places.some(isHere);
    const node = element("div", { className: named ? "named" : "" }, text);
    if (counts) node.dataset.line = number++;
    if (jump) [number, file] = [+jump[1], jump[2]];
    return node;
  });
  return [element("h3", {}, "Source"), other && quiet(`That of ${other}, from the dump.`), element("pre", { id: "source", tabIndex: 0 }, listing)];
}

function variantList(chosen, variants) {
  if (variants.length < 2) return null;
  const list = element("div", { id: "variants" });
  const more = paged(list, [...variants].sort(byUrgency), 50, (result) =>
    element(
      "button",
      { ariaPressed: String(result === chosen), title: result.line, onclick: () => choose(result) },
      element("span", { className: `badge ${result.category} ${result.evidence}` }, result.category),
      " ",
      knobList(result),
      element("span", { className: "quiet" }, result.cause ?? result.time?.[1]),
    ),
  );
  return [element("h3", {}, `${withCommas(variants.length)} variants`), list, more];
}

function showDetail(result) {
  const variants = result.ofTest.filter((other) => other.device === result.device);
  const pictures = (...some) => element("div", { className: "pictures" }, some);
  const parts = [
    element("h2", {}, `${result.test} on ${result.device}`),
    quiet([result.case, result.kernel && `kernel ${result.kernel}`, result.driver].filter(Boolean).join(" · ")),
    element("p", {}, knobList(result)),
    element("p", { className: "verdict" }, badge([result], false), " ", result.line),
    faultList(result),
    (result.details ?? []).map(detailLine),
    adviceBox(result),
    fastestLine(variants),
    !result.faults?.some((fault) => fault.dump === result.dump) && dumpLink(result),
    pictures(knobMap(result, variants), mismatchPicture(result)),
    sourceListing(result),
    launchList(result),
    pictures(magnitudePlot(result), resourceBars(result)),
    result.printed && [element("h3", {}, "Printed"), element("pre", { id: "printed", tabIndex: 0 }, result.printed)],
    result.log && [element("h3", {}, "Log"), element("pre", { id: "log", tabIndex: 0 }, result.log)],
    result.shortened && quiet("To keep this page small, the source or log is only in the dump and results.json."),
    variantList(result, variants),
  ];
  byId("detail").replaceChildren(element("div", {}, parts));
  byId("detail").scrollTop = 0;
  const named = document.querySelector("#source .named");
  if (named) byId("source").scrollTop = named.offsetTop - 60;
}
