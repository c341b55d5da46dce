const LETTER = 6.7; // the width of one, in diagrams

const label = (x, y, text, style = "") => svg("text", { x, y, class: style }, text);

function figure(name, width, height, caption, ...shapes) {
  const picture = svg("svg", { width, height, role: "img", "aria-label": caption }, shapes);
  return html("figure", { class: name }, picture, html("figcaption", {}, caption));
}

// Through right-angled corners, with a head at the last point.
function arrow(style, points) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const angle = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  return svg("g", { class: style },
    svg("path", { d: "M" + points.join("L") }),
    svg("polygon", { points: "0,0 -8,-4 -8,4", transform: `translate(${x},${y}) rotate(${angle})` }));
}

// One lane for each pipe. Program order runs downwards, and a second core comes below the first.
function raceDiagram(finding) {
  const PIPES = ["S", "MTE2", "MTE1", "M", "V", "FIX", "MTE3"];
  const ROW = 26, BOX = 20, GUTTER = 36, CODE_LETTERS = 58;
  const { steps } = finding;
  const textOf = (step) => `${step.instruction} ${step.operands ?? ""}`.trim();
  const spansCore = (step) => step.pipe === "ALL";

  const lanes = new Map();
  let right = GUTTER;
  for (const pipe of new Set([...PIPES, ...steps.map((step) => step.pipe)])) {
    const texts = steps.filter((step) => step.pipe === pipe && !spansCore(step)).map(textOf);
    if (texts.length === 0) continue;
    const headings = steps.map((step) => `${step.core} ${pipe}`);
    const width = Math.max(12, ...[...texts, ...headings].map((text) => text.length)) * LETTER + 12;
    lanes.set(pipe, { left: right, right: right + width, middle: right + width / 2 });
    right += width + GUTTER;
  }

  const cores = new Map();
  let row = 0;
  const nextY = () => 18 + ROW * row++;
  const boxes = steps.map((step) => {
    if (!cores.has(step.core)) cores.set(step.core, { top: nextY() });
    if (step.skipped) nextY();
    const lane = spansCore(step) ? { left: GUTTER, right: right - GUTTER, middle: right / 2 } : lanes.get(step.pipe);
    const y = nextY();
    cores.get(step.core).bottom = y;
    return { step, ...lane, y };
  });
  const codeOf = ({ frame }) => {
    const code = frame.text ? `${String(frame.line).padStart(4)}  ${frame.text.trim()}` : placeOf(frame);
    return code.length > CODE_LETTERS ? code.slice(0, CODE_LETTERS - 1) + "…" : code;
  };
  const width = right + LETTER * Math.max(...steps.map((step) => codeOf(step).length)) + 12;

  // Sideways out of one box along its own row, then between the lanes, and into the other's side.
  const connect = (style, from, to, inset) => {
    const rightwards = from.middle < to.middle;
    const start = rightwards ? from.right : from.left;
    const end = rightwards || from.middle === to.middle ? to.left : to.right;
    const turn = end === to.left ? end - inset : end + inset;
    return arrow(style, [[start, from.y], [turn, from.y], [turn, to.y], [end, to.y]]);
  };
  const accesses = boxes.filter((box) => "site" in box.step);

  return figure("lanes", width, nextY() - 6,
    "Program order runs downwards. A solid arrow joins a flag's set to its wait. " +
      "The dashed arrow is the ordering that is missing.",
    accesses.map((box) => svg("rect", { class: "band", x: 0, y: box.y - ROW / 2, width: "100%", height: ROW })),
    [...cores].map(([core, { top, bottom }]) => [
      svg("line", { class: "guide", x1: 0, x2: "100%", y1: top - 12, y2: top - 12, opacity: top > ROW ? 1 : 0 }),
      [...lanes].map(([pipe, { middle }]) => [
        svg("line", { class: "lane", x1: middle, x2: middle, y1: top + 10, y2: bottom + BOX / 2 }),
        label(middle, top, `${core} ${pipe}`, "middle heading")])]),
    boxes.filter((box) => "releasedBy" in box.step).map((wait) => {
      const set = boxes[wait.step.releasedBy];
      return connect("flag", set, wait, set.y < wait.y ? 12 : GUTTER - 7);
    }),
    accesses.length === 2 && connect("missing", accesses[0], accesses[1], GUTTER / 2),
    boxes.map(({ step, left, right: end, middle, y }) => [
      step.skipped && label(right, y - ROW, `   ⋮  ${counted(step.skipped, "instruction")} not shown`, "faint"),
      svg("g", { class: "site" in step ? "access" : step.operands || spansCore(step) ? "sync" : "box" },
        svg("title", {}, placeOf(step.frame)),
        svg("rect", { x: left, y: y - BOX / 2, width: end - left, height: BOX, rx: 4 }),
        label(middle, y, textOf(step), "middle")),
      label(right, y, codeOf(step), "site" in step ? "error" : "faint")]));
}

// The buffer, each access and the offending bytes as bars over one address axis.
function bufferDiagram(finding) {
  const ROW = 30, BAR = 18, LEFT = 250, WIDTH = 520, LEAST = 34;
  const blame = { "out-of-bounds": "out of bounds", "uninitialized-read": "undefined" }[finding.kind];
  const bars = [
    finding.buffer && { ...finding.buffer, name: finding.buffer.description, style: "buffer" },
    ...finding.sites.filter((site) => "address" in site)
      .map((site) => ({ ...site, name: `${site.access} by ${site.instruction}`, style: "touched" })),
    { ...finding, name: blame ?? "bytes at fault", style: "offending" },
  ].filter(Boolean);

  // A short stretch is widened, so that 4 bytes can be seen beside 192 KiB.
  const edges = [...new Set(bars.flatMap((bar) => [bar.address, bar.address + bar.size]))].sort((a, b) => a - b);
  const spare = WIDTH - LEAST * (edges.length - 1);
  const xOf = (address) =>
    LEFT + LEAST * edges.indexOf(address) + (spare * (address - edges[0])) / (edges.at(-1) - edges[0] || 1);
  const origin = finding.buffer?.address ?? 0;
  const offsetOf = (address) => (finding.buffer ? (address - origin).toLocaleString("en") : hex(address));
  const bottom = ROW * bars.length + 10;

  return figure("bytes", LEFT + WIDTH + 130, bottom + 40,
    `${finding.buffer ? `Byte offsets from ${hex(origin)}` : "Addresses"} in ${finding.space}. ` +
      "Short stretches are widened, and a strided access is drawn from its first byte to its last.",
    edges.map((edge, index) => [
      svg("line", { class: "guide", x1: xOf(edge), x2: xOf(edge), y1: 8, y2: bottom + (index % 2) * 14 }),
      label(xOf(edge), bottom + 10 + (index % 2) * 14, offsetOf(edge), "middle faint")]),
    bars.map((bar, index) => {
      const y = ROW * index + 24, x = xOf(bar.address), style = bar.style === "offending" ? "error" : "";
      return [
        label(LEFT - 12, y, bar.name.slice(0, 35), `end ${style}`),
        svg("rect", { class: bar.style, x, y: y - BAR / 2, width: xOf(bar.address + bar.size) - x, height: BAR, rx: 2 }),
        label(LEFT + WIDTH + 12, y, counted(bar.size, "byte"), style)];
    }));
}
