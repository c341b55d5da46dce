// What --coverage has never seen run. It starts open if there is no finding to read first.
function coverageView({ summary, files }, open) {
  const row = ({ line, text, missed }) =>
    html("tr", {}, html("td", { class: "faint" }, `${line}`), html("td", { class: "warning" }, missed),
      html("td", {}, html("code", {}, text)));
  return html("details", { id: "coverage", ...(open && { open: "" }) }, html("summary", {}, summary),
    files.map(({ file, lines }) => html("table", {}, html("caption", {}, file), lines.map(row))));
}
