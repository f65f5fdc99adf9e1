// A whole program: its findings by file and line, and its launches in order.
const faultTag = (fault) => element("span", { className: `badge ${fault.category} ${fault.evidence}` }, fault.cause);

function faultEntry(fault, index) {
  const times = fault.of_host ? `${withCommas(fault.count)} times` : `in ${withCommas(fault.count)} launches`;
  const facts = [
    fault.category !== "new" && fault.category,
    fault.evidence === "predicted" && "predicted",
    fault.kernel && `kernel ${fault.kernel}`,
    fault.count > 1 && times,
  ].filter(Boolean);
  const place = fault.place && element("code", { className: "place" }, fault.place);
  const heading = element("summary", {}, place, " ", faultTag(fault), ` ${fault.summary} `);
  heading.append(element("span", { className: "quiet" }, facts.join(" · ")));
  return element("details", { id: `fault${index}` }, heading, fault.lines.map(detailLine), dumpLink(fault));
}

// Each is closed but the first new one, so that the whole list is in sight.
function faultList({ faults }) {
  if (!faults) return null;
  const entries = faults.map(faultEntry);
  entries[Math.max(0, faults.findIndex((fault) => fault.category === "new"))].open = true;
  return [element("h3", {}, "Findings"), element("div", { id: "faults" }, entries)];
}

function launchList({ launch_order: order, launch_count: total, faults = [] }) {
  if (!order) return null;
  const processes = order.filter((series) => series.first === 1).length;
  let process = 0;
  const link = (fault) => {
    const onclick = () => Object.assign(byId(`fault${faults.indexOf(fault)}`), { open: true }).scrollIntoView();
    const className = `badge ${fault.category} ${fault.evidence}`;
    return element("button", { className, onclick }, `${fault.cause} ${fault.place}`.trim());
  };
  const line = ({ kernel, first, count }) => {
    const last = first + count - 1;
    const own = faults.filter((fault) => fault.kernel === kernel && fault.launch >= first && fault.launch <= last);
    // A finding does not say which process it is of, so with several the launch may be another's.
    const twins = order.filter((other) => own.length > 0 && other.kernel === kernel);
    const isCertain = (fault) =>
      twins.filter((other) => fault.launch >= other.first && fault.launch < other.first + other.count).length === 1;
    const numbers = withCommas(first) + (count > 1 ? `–${withCommas(last)}` : "");
    const cells = [processes > 1 && first === 1 && `process ${++process}`, numbers, kernel, own.filter(isCertain).map(link)];
    return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
  };
  const table = element("table", { id: "launches" });
  const more = paged(table, order, 100, line);
  const listed = order.reduce((sum, series) => sum + series.count, 0);
  return [
    element("h3", {}, "Launches"),
    element("div", { className: "scrolls", tabIndex: 0 }, table, more),
    listed < total && quiet(`${withCommas(listed)} of ${withCommas(total)} launches are listed: the first of each process.`),
  ];
}
