// One finding, in full.
const folded = (summary, content) => html("details", {}, html("summary", {}, summary), content);

function frameView(frame) {
  return html("div", { class: frame.library ? "frame faint" : "frame" },
    html("code", {}, placeOf(frame) + (frame.column ? `:${frame.column}` : "")),
    frame.function && html("span", { class: "faint" }, ` in ${frame.function}`),
    frame.text && html("pre", {}, html("span", {}, String(frame.line)), frame.text.trim()));
}

// The user's own line, with the whole stack folded under it.
function placeView(heading, { frame, stack }) {
  return html("section", {}, html("h3", {}, heading), frame && frameView(frame),
    stack.length > 1 && folded(`Stack of ${stack.length} frames`, stack.map(frameView)));
}

function copyButton(code) {
  const button = html("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    // Only a file or https has the clipboard, and a frame may be refused it.
    getSelection().selectAllChildren(code);
    const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  return button;
}

function withCode(text) {
  return text.split("`").map((part, index) => {
    if (index % 2 === 0) return part;
    const code = html("code", {}, part);
    return [code, copyButton(code)];
  });
}

function testsView(tests) {
  const lines = tests.map((test) => html("div", {}, html("code", {}, test)));
  const more = lines.splice(3);
  return [html("h3", {}, tests.length === 1 ? "Test" : "Tests"), lines,
    more.length > 0 && folded(counted(more.length, "more test"), more)];
}

const stateBadge = ({ state }) => state !== "new" && html("span", { class: "badge" }, state);

function detailView(finding, report) {
  const launch = finding.sites[0]?.launch;
  const facts = [finding.kernel && `kernel ${finding.kernel}`, launch !== undefined && `launch ${launch}`,
    `seen ${counted(finding.count, "time")}`];
  return [
    html("p", {}, stateBadge(finding), html("b", { class: finding.severity }, `${finding.severity}: ${finding.kind}`),
      html("span", { class: "faint" }, facts.filter(Boolean).map((fact) => ` · ${fact}`))),
    html("h2", {}, finding.message),
    finding.fix && html("p", { class: "fix" }, html("b", {}, "Fix: "), withCode(finding.fix)),
    finding.alsoCures && html("p", {}, html("b", {}, "Also cures: "), finding.alsoCures.join("; ")),
    finding.confirmation && html("p", {},
      html("b", {}, finding.confirmation.changed ? "Confirmed: " : "Not confirmed: "),
      withCode(finding.confirmation.message)),
    finding.assumption && html("p", {}, html("b", {}, "Assumes: "), finding.assumption),
    html("div", { class: "sites" }, finding.sites.map((site) => placeView(site.heading, site))),
    diagramsOf(finding),
    finding.buffer?.stack && placeView("The buffer is allocated", finding.buffer),
    finding.repeat && [html("h3", {}, "Smallest case"), html("div", {}, finding.case), html("code", {}, finding.repeat)],
    finding.tests && testsView(finding.tests),
    html("h3", {}, `About ${finding.kind}`),
    html("p", { class: "faint" }, report.help[finding.kind]),
    html("p", { class: "faint" }, `Fingerprint ${finding.fingerprint}, npusan ${report.version}`),
  ];
}
