// The results as objects, and the helpers that every view uses. Users' text only ever becomes text nodes.
const { run, fields, rows } = JSON.parse(document.getElementById("data").textContent);

const results = rows.map((row, index) => {
  const result = { index, row };
  for (const field of row) result[fields[field][0]] = fields[field][1];
  result.urgency = run.categories.indexOf(result.category);
  return result;
});

const byId = (id) => document.getElementById(id);
const withCommas = (number) => number.toLocaleString("en-US");
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const quiet = (text) => element("p", { className: "quiet" }, text);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// A time whose numbers were checked comes before any whose numbers were not.
const byTime = (a, b) =>
  a.time && b.time ? isUnchecked(a) - isUnchecked(b) || a.time[0] - b.time[0] : !a.time - !b.time;
const byUrgency = (a, b) => a.urgency - b.urgency || byTime(a, b);
const mostUrgent = (some) => some.reduce((a, b) => (byUrgency(b, a) < 0 ? b : a));
const isUnchecked = (result) => ["pass", "built"].includes(result.status) && result.numerics === "unchecked";

for (const ofCase of groupBy(results, (result) => result.case).values()) {
  for (const ofTest of groupBy(ofCase, (result) => result.test).values()) {
    for (const result of ofTest) result.ofTest = ofTest;
  }
}

// Stands for several results by the most urgent of them, which a click shows, with its cause or its time.
function badge(some, pressed) {
  const first = mostUrgent(some);
  const alike = some.filter((result) => result.category === first.category);
  const count = alike.length === some.length ? `×${some.length}` : `${alike.length}/${some.length}`;
  const label = first.category + (alike.some(isUnchecked) ? "*" : "") + (some.length > 1 ? ` ${count}` : "");
  const className = `badge ${first.category} ${first.evidence}`;
  const onclick = () => choose(first);
  const causes = [...new Set(alike.map((result) => result.cause))].filter(Boolean);
  const more = causes.length > 1 ? ` +${causes.length - 1}` : "";
  const reason = first.cause ? first.cause + more : first.time?.[1];
  const properties = { className, title: first.line, ariaPressed: String(pressed), onclick };
  return element("button", properties, label, reason && element("small", {}, ` ${reason}`));
}

// Adds a page of items to `parent` at a time, so that a long list costs nothing until it is asked for.
function paged(parent, items, size, render) {
  let shown = 0;
  const more = element("button", { className: "more" });
  more.onclick = () => {
    parent.append(...items.slice(shown, (shown += size)).map(render));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${withCommas(items.length - shown)} left)`;
  };
  more.onclick();
  return more;
}
