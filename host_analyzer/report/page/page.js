const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);

function frameView(frame) {
  return html("div", { class: "frame" },
    html("code", {}, placeOf(frame)),
    frame.function && html("span", { class: "faint" }, ` in ${frame.function}`),
    frame.text && html("pre", {}, html("span", {}, String(frame.line)), frame.text.trim()));
}

// Each run of library frames is folded under the call that entered it.
function stackView(stack) {
  const runs = [];
  for (const frame of stack) {
    if (frame.library && runs.at(-1)?.[0].library) runs.at(-1).push(frame);
    else runs.push([frame]);
  }
  return runs.map((run) => run[0].library
    ? html("details", {}, html("summary", {}, `${run.at(-1).function} (${counted(run.length, "library frame")})`),
        run.map(frameView))
    : frameView(run[0]));
}

function siteView(site) {
  const place = site.core === "host" ? "the host" : site.core + (site.pipe ? `, pipe ${site.pipe}` : "");
  const thread = site.threadIdx ? `, thread (${site.threadIdx})` : "";
  const block = site.blockIdx ? ` of block (${site.blockIdx})` : "";
  return [html("h3", {}, `${site.access} by ${site.instruction} on ${place}${thread}${block}`), stackView(site.stack)];
}

function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

function testsView(tests) {
  const lines = tests.map((test) => html("div", {}, html("code", {}, test)));
  const more = lines.splice(3);
  return [html("h3", {}, tests.length === 1 ? "Test" : "Tests"), lines,
    more.length > 0 && html("details", {}, html("summary", {}, counted(more.length, "more test")), more)];
}

function detailView(finding) {
  const launch = finding.sites[0]?.launch;
  const facts = [finding.kernel && `kernel ${finding.kernel}`, launch !== undefined && `launch ${launch}`,
    `seen ${counted(finding.count, "time")}`];
  return [
    html("p", {}, html("b", { class: finding.severity }, `${finding.severity}: ${finding.kind}`),
      html("span", { class: "faint" }, facts.filter(Boolean).map((fact) => ` · ${fact}`))),
    html("h2", {}, finding.message),
    finding.fix && html("p", { class: "fix" }, html("b", {}, "Fix: "), withCode(finding.fix)),
    finding.confirmation && html("p", {},
      html("b", {}, finding.confirmation.changed ? "Confirmed: " : "Not confirmed: "),
      withCode(finding.confirmation.message)),
    finding.assumption && html("p", {}, html("b", {}, "Assumes: "), finding.assumption),
    finding.repeat && [html("h3", {}, "Smallest case"), html("div", {}, finding.case), html("code", {}, finding.repeat)],
    finding.tests && testsView(finding.tests),
    finding.steps && [html("h3", {}, "Pipes"), raceDiagram(finding)],
    finding.space && finding.space !== "Stack" && [html("h3", {}, "Bytes"), bufferDiagram(finding)],
    finding.sites.map(siteView),
    finding.buffer?.stack && [html("h3", {}, "The buffer is allocated"), stackView(finding.buffer.stack)],
    html("h3", {}, `About ${finding.kind}`),
    html("p", { class: "faint" }, report.help[finding.kind]),
    html("p", { class: "faint" }, `Fingerprint ${finding.fingerprint}, npusan ${report.version}`),
  ];
}

const STATES = { findings: "New", baselined: "In the baseline", suppressed: "Suppressed" };
const entries = Object.keys(STATES).flatMap((state) => (report[state] ?? []).map((finding) => ({ state, finding })));
entries.forEach((entry, index) => {
  const { finding } = entry;
  const frames = finding.sites.flatMap((site) => site.stack);
  const frame = userFrameOf(finding.sites[0]?.stack ?? []);
  entry.words = [finding.kind, finding.kernel, finding.message, finding.fingerprint, ...finding.tests ?? [],
    ...frames.flatMap((each) => [placeOf(each), each.function, each.text])].join(" ").toLowerCase();
  entry.row = html("li", { id: `finding-${index + 1}`, role: "option", "aria-selected": false },
    html("div", {}, html("b", { class: finding.severity }, finding.kind),
      html("span", { class: "faint" }, ` ${finding.severity}`, finding.kernel && ` in ${finding.kernel}`)),
    html("div", {}, html("code", {}, frame && placeOf(frame).split("/").at(-1))),
    html("div", { class: "faint" }, finding.message));
  entry.row.addEventListener("click", () => select(entry));
});

let visible = [];
let selected;

function select(entry) {
  selected?.row.setAttribute("aria-selected", false);
  selected = entry;
  const nothing = report.findings.length > 0 || byId("state").value !== "findings" ? "No finding matches the filters."
    : report.complete ? "No findings." : "No findings, but the check is incomplete.";
  byId("detail").replaceChildren(html("article", {}, entry ? detailView(entry.finding) : html("h2", {}, nothing)));
  byId("detail").scrollTop = 0;
  byId("list").setAttribute("aria-activedescendant", entry?.row.id ?? "");
  if (!entry) return;
  entry.row.setAttribute("aria-selected", true);
  entry.row.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${entry.row.id}`);
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = ["kind", "severity", "kernel"].filter((field) => byId(field).value);
  const inState = entries.filter((entry) => entry.state === byId("state").value);
  visible = inState.filter((entry) => words.every((word) => entry.words.includes(word)) &&
    chosen.every((field) => entry.finding[field] === byId(field).value));
  const rows = document.createDocumentFragment();
  for (const entry of visible) rows.append(entry.row);
  byId("list").replaceChildren(rows);
  byId("count").textContent = `${visible.length.toLocaleString("en")} of ${counted(inState.length, "finding")}`;
  select(visible.includes(selected) ? selected : visible[0]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select");
  const onList = event.target.matches("#list, body");
  const moves = {
    ...(!typing && { j: 1, k: -1 }),
    ...((onList || event.target.id === "search") && { ArrowDown: 1, ArrowUp: -1 }),
    ...(onList && { PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }),
  };
  if (event.key in moves) {
    select(visible[Math.max(0, Math.min(visible.length - 1, visible.indexOf(selected) + moves[event.key]))]);
  } else if (event.key === "/" && !typing) {
    byId("search").focus();
  } else if (event.key === "Enter" && onList) {
    byId("detail").focus();
  } else if (event.key === "Escape") {
    byId("list").focus();
  } else {
    return;
  }
  event.preventDefault();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
}

byId("summary").textContent = report.summary;
for (const [key, style, heading] of [["incomplete", "error", "Incomplete: "], ["warnings", "warning", "Warning: "]]) {
  for (const text of report[key] ?? []) byId("notices").append(html("li", {}, html("b", { class: style }, heading), text));
}
for (const text of report.reach) byId("notices").append(html("li", { class: "faint" }, text));
for (const field of ["kind", "severity", "kernel"]) {
  const values = new Set(entries.map((entry) => entry.finding[field]).filter(Boolean));
  for (const value of [...values].sort()) byId(field).append(html("option", { value }, value));
}
for (const [state, name] of Object.entries(STATES)) {
  if (report[state]) byId("state").append(html("option", { value: state }, `${name} (${report[state].length})`));
}
byId("state").hidden = byId("state").length === 1;
selected = entries.find((entry) => `#${entry.row.id}` === location.hash);
byId("state").value = selected?.state ?? "findings";

byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("change", applyFilters);
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("keydown", onKey);
applyFilters();
