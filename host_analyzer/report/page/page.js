// The list and its filters. The address holds all that the reader has chosen, as in #kind=race&finding=FINGERPRINT.
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);

const SEVERITIES = ["error", "warning", "note"];
const STATES = { findings: "new", baselined: "in the baseline", suppressed: "suppressed" };
const MENUS = { severity: "Any severity", kernel: "Any kernel", state: "New and known" };
const FIELDS = ["kind", ...Object.keys(MENUS)];

const findings = Object.entries(STATES).flatMap(([list, state]) => SEVERITIES.flatMap((severity) =>
  (report[list] ?? []).filter((finding) => finding.severity === severity).map((finding) => ({ ...finding, state }))));
const twins = Map.groupBy(findings, (finding) => finding.fingerprint);
const exactIdOf = (finding) => `${finding.fingerprint}-${finding.position}`;
const idOf = (finding) => (twins.get(finding.fingerprint).length > 1 ? exactIdOf(finding) : finding.fingerprint);

for (const finding of findings) {
  const { kind, severity, kernel, message, sites } = finding;
  const frames = [...sites, finding.buffer].flatMap((place) => place?.stack ?? []);
  finding.words = [...FIELDS.map((field) => finding[field]), message, finding.fingerprint, finding.tests,
    sites.map((site) => site.heading),
    frames.map((frame) => [`${placeOf(frame)}:${frame.column}`, frame.function, frame.text])].join(" ").toLowerCase();
  finding.row = html("li", { id: `row-${exactIdOf(finding)}`, role: "option", "aria-selected": false },
    html("div", {}, html("b", { class: finding.state === "new" ? severity : "faint" }, kind),
      html("span", { class: "faint" }, ` ${severity}`, kernel && ` in ${kernel}`)),
    html("div", {}, html("code", {}, sites[0]?.frame && shortPlaceOf(sites[0].frame))),
    html("div", { class: "faint" }, stateBadge(finding), message));
  finding.row.addEventListener("click", () => {
    select(finding);
    byId("detail").scrollIntoView();
  });
}

const verdict = SEVERITIES.map((severity) => [report.findings.filter((each) => each.severity === severity).length, severity])
  .filter(([count]) => count > 0).map(([count, severity]) => counted(count, severity)).join(", ") ||
  (findings.length > 0 ? "No new findings" : "No findings");
const caveat = !report.complete ? "the check is incomplete" : report.program_status ? "the program failed" : "";

let visible = [];
let selected;

function show(finding, otherwise) {
  selected?.row.setAttribute("aria-selected", false);
  selected = finding;
  byId("detail").replaceChildren(html("article", {}, finding ? detailView(finding, report) : html("h2", {}, otherwise)));
  byId("detail").scrollTop = 0;
  byId("list").setAttribute("aria-activedescendant", finding?.row.id ?? "");
  if (!finding) return;
  finding.row.setAttribute("aria-selected", true);
  // scrollIntoView would move the whole page too.
  const row = finding.row.getBoundingClientRect(), list = byId("list").getBoundingClientRect();
  byId("list").scrollTop += Math.min(row.top - list.top, Math.max(0, row.bottom - list.bottom));
}

function select(finding) {
  const chosen = [...new FormData(byId("filters"))].filter(([, value]) => value);
  show(finding, chosen.length > 0 ? "No finding matches the filters." : `${verdict}${caveat && `, but ${caveat}`}.`);
  history.replaceState(null, "", `#${new URLSearchParams(finding ? [...chosen, ["finding", idOf(finding)]] : chosen)}`);
}

// Lists what matches, and gives the finding to show. If none is new, the verdict is shown first.
function applyFilters() {
  const form = new FormData(byId("filters"));
  // A place that is pasted from a log has the build's folders.
  const words = form.get("search").toLowerCase().split(/\s+/).map((word) => word.replace(/.*\/(?=[^/]+:\d)|:$/g, ""));
  const chosen = [...form].filter(([field, value]) => value && FIELDS.includes(field));
  visible = findings.filter((finding) => words.every((word) => finding.words.includes(word)) &&
    chosen.every(([field, value]) => finding[field] === value));
  const rows = document.createDocumentFragment();
  for (const finding of visible) rows.append(finding.row);
  byId("list").replaceChildren(rows);
  byId("count").textContent = `${number(visible.length)} of ${counted(findings.length, "finding")}`;
  if (visible.includes(selected)) return selected;
  return report.findings.length > 0 || [...form.values()].some(Boolean) ? visible[0] : undefined;
}

// Each value of a field with its count. A link from another report may ask for one that this report lacks.
function choicesOf(field, wanted) {
  const groups = Map.groupBy(findings, (finding) => finding[field]);
  const values = [...new Set([...groups.keys(), wanted])].filter(Boolean).sort();
  return values.map((value) => [value, number(groups.get(value)?.length ?? 0)]);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  byId("kind").replaceChildren(...[["", number(findings.length)], ...choicesOf("kind", address.get("kind"))].map(
    ([value, count]) => html("label", {}, html("input", { type: "radio", name: "kind", value }),
      `${value || "all"} `, html("b", {}, count))));
  for (const [field, any] of Object.entries(MENUS)) {
    byId(field).replaceChildren(new Option(any, ""),
      ...choicesOf(field, address.get(field)).map(([value, count]) => new Option(`${value} (${count})`, value)));
  }
  byId("state").hidden = findings.length === report.findings.length && !address.get("state");
  for (const radio of byId("kind").querySelectorAll("input")) radio.checked = radio.value === (address.get("kind") ?? "");
  for (const name of ["search", ...Object.keys(MENUS)]) byId(name).value = address.get(name) ?? "";
  for (const name of ["search", ...FIELDS]) address.delete(name);
  const first = applyFilters();
  const id = address.get("finding");
  const linked = findings.find((finding) => id === idOf(finding) || id === exactIdOf(finding));
  if (linked || address.size === 0) select(linked ?? first);
  else show(undefined, "This link names a finding that is not in this report. It may have been fixed, or its lines edited.");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("#search, select");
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
  } else if (event.key === "Enter" && (onList || event.target.matches("input"))) {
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

document.title = `${verdict}${caveat && `; ${caveat}`} · npusan`;
byId("summary").textContent = report.summary;
for (const [key, style, heading] of [["incomplete", "error", "Incomplete: "], ["warnings", "warning", "Warning: "]]) {
  for (const text of report[key] ?? []) byId("notices").append(html("li", {}, html("b", { class: style }, heading), text));
}
for (const text of report.reach) byId("notices").append(html("li", { class: "faint" }, text));
if (report.coverage) byId("panes").before(coverageView(report.coverage, findings.length === 0));
document.querySelector("nav").hidden = findings.length === 0;

// The search box has its change as it loses the focus, which would replace what is being clicked.
for (const id of ["search", ...FIELDS])
  byId(id).addEventListener(id === "search" ? "input" : "change", () => select(applyFilters()));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
followAddress();
