// Horizontal places are percentages and all labels are HTML, so that a picture fits any width.
function figure(name, heading, caption, picture) {
  return [html("h3", {}, heading), html("figure", { class: name }, picture, html("figcaption", {}, caption))];
}

// A listing with a dot for each step on its lane. A step without a lane is on all. Its group is headed by its `file`.
// `site` marks the two accesses, and `releasedBy` is the index of the step that ends a wait.
function laneListing(lanes, steps) {
  const ROW = 22;
  const rows = [];
  const dots = steps.map((step, index) => {
    const { frame, file } = step;
    if (step.group !== steps[index - 1]?.group) {
      rows.push(html("li", { class: "heading" },
        html("span", { class: "names" }, lanes.map((lane) => html("b", {}, lane))),
        html("span", { class: "wide" }, html("b", {}, step.group), ` ${file?.split("/").at(-1) ?? ""}`)));
    }
    if (step.skipped) {
      rows.push(html("li", {}, html("span", { class: "wide" }, `⋮ ${counted(step.skipped, "instruction")} not shown`)));
    }
    const style = "site" in step ? "access" : step.orders ? "sync" : "plain";
    const place = frame && (file && frame.file === file ? `${frame.line}`.padStart(3) : shortPlaceOf(frame));
    rows.push(html("li", { class: style, title: frame ? placeOf(frame) : "" },
      html("span", { class: "label" }, step.label),
      html("span", {}, html("span", { class: "place" }, place), frame?.text?.trim())));
    return { ...step, style, y: ROW * (rows.length - 0.5) };
  });

  const xOf = (lane) => `${(100 * (lane + 0.5)) / lanes.length}%`;
  const line = (from, y1, to, y2) => svg("line", { x1: xOf(from), y1, x2: xOf(to), y2 });
  // Sideways out of one dot, down between the lanes, and into the other dot's side.
  const arrow = (style, from, to, inset) => {
    const [start, end] = [from.lane ?? 0, to.lane ?? 0];
    const side = start < end ? -1 : 1;
    const turn = end + side * inset;
    return svg("g", { class: style },
      line(start, from.y, turn, from.y), line(turn, from.y, turn, to.y), line(turn, to.y, end, to.y),
      svg("svg", { x: xOf(end), y: to.y }, svg("polygon", { points: "5,0 12,-4 12,4", transform: `scale(${side},1)` })));
  };
  return html("div", { style: `--row: ${ROW}px; --lanes: ${lanes.length}` }, html("ol", {}, rows),
    svg("svg", { height: ROW * rows.length, "aria-hidden": true },
      svg("g", { class: "lane" }, [...Map.groupBy(dots, (dot) => dot.group).values()].map((own) =>
        lanes.map((_, lane) => line(lane, own[0].y - ROW / 2, lane, own.at(-1).y + ROW / 2)))),
      dots.map((wait, index) => "releasedBy" in wait &&
        arrow("flag", dots[wait.releasedBy], wait, wait.releasedBy < index ? 0.36 : 0.26)),
      arrow("missing", ...dots.filter((dot) => "site" in dot), 0.5),
      dots.map((dot) => lanes.map((_, lane) =>
        (dot.lane ?? lane) === lane && svg("circle", { class: dot.style, cx: xOf(lane), cy: dot.y, r: 5 })))));
}

function pipesDiagram({ steps }) {
  const PIPES = ["S", "MTE2", "MTE1", "M", "V", "FIX", "MTE3"];
  const used = steps.map((step) => step.pipe).filter((pipe) => pipe !== "ALL");
  const lanes = [...new Set([...PIPES, ...used])].filter((pipe) => used.includes(pipe));
  return figure("lanes pipes", "Pipes",
    "Program order runs downwards. A solid arrow joins a flag's set to its wait. " +
      "The dashed arrow is the ordering that is missing.",
    laneListing(lanes, steps.map((step) => ({
      ...step, group: step.core, lane: step.pipe === "ALL" ? undefined : lanes.indexOf(step.pipe),
      file: steps.find((each) => each.core === step.core && "site" in each).frame.file,
      orders: step.operands || step.pipe === "ALL",
      label: `${step.instruction} ${step.operands ?? ""}`.trim() }))));
}

// Needs only the two sites. Each has a lane: its stream, or else its core or the host.
function sidesDiagram({ kind, sites }) {
  // A race names its later side first, unless that is the host's own use of pinned memory.
  const sides = kind === "race" && (sites[0].task || sites[0].core !== "host") ? sites.toReversed() : sites;
  const steps = sides.flatMap((site, index) => {
    const { task } = site;
    const inKernel = task && "launch" in site;
    const place = { lane: index, file: (task ?? site).frame?.file,
      group: (task?.place ?? site.core) + (inKernel ? `, launch ${site.launch}` : "") };
    return [
      inKernel && { ...place, label: `launch ${task.call}`, frame: task.frame },
      { ...place, label: site.instruction, frame: site.frame, site: index },
      task?.record && { ...place, label: "record event", frame: task.record, orders: true }];
  });
  return figure("lanes sides", "Order", "The dashed arrow is the ordering that is missing.",
    laneListing(sides.map((site) => (site.stream ? `stream ${site.stream}` : site.core)), steps.filter(Boolean)));
}

// Bars over one axis. Each has a name, a style, an address and a size. Offsets count from `origin`, if given.
function barChart(bars, origin) {
  const LEAST = 4; // percent, so that 4 bytes can be seen beside 192 KiB
  const edges = [...new Set(bars.flatMap((bar) => [bar.address, bar.address + bar.size]))].sort((a, b) => a - b);
  const spare = 100 - LEAST * (edges.length - 1);
  const xOf = (edge) => LEAST * edges.indexOf(edge) + (spare * (edge - edges[0])) / (edges.at(-1) - edges[0] || 1);
  const offsetOf = (edge) => (origin === undefined ? hex(edge) : edge - origin);
  return bars.map(({ name, style, address, size }) => html("div", { class: style },
    html("p", {}, html("span", {}, name),
      html("span", { class: "faint" }, `${counted(size, "byte")} at [${offsetOf(address)}, ${offsetOf(address + size)})`)),
    html("div", { class: "track" },
      html("div", { class: "bar", style: `left: ${xOf(address)}%; right: ${100 - xOf(address + size)}%` }))));
}

const accessBars = ({ sites }) =>
  sites.filter((site) => "address" in site).map((site) => ({ ...site, name: site.heading, style: "touched" }));

function bytesDiagram(finding) {
  const { buffer } = finding;
  const blame = { "out-of-bounds": "out of bounds", "uninitialized-read": "undefined" }[finding.kind];
  return figure("bytes", "Bytes",
    `${buffer ? `Byte offsets from ${hex(buffer.address)}` : "Addresses"} in ${finding.space}. ` +
      "Short stretches are widened, and a strided access is drawn from its first byte to its last.",
    barChart([
      ...(buffer ? [{ ...buffer, name: buffer.description, style: "buffer" }] : []),
      ...accessBars(finding),
      { ...finding, name: blame ?? "bytes at fault", style: "offending" }], buffer?.address));
}

const CACHE_LINE = 64; // bytes. A hazard in the ND-DMA cache names the bytes that were read instead.

// The line, and the part of it that each side touches.
function cacheDiagram(finding) {
  const { address, size } = finding;
  const inLine = accessBars(finding).map((bar) => {
    const begin = Math.max(bar.address, address);
    return { ...bar, address: begin, size: Math.min(bar.address + bar.size, address + size) - begin };
  }).filter((bar) => bar.size > 0);
  return figure("bytes", "Cache line",
    `Byte offsets from ${hex(address)} in GM. A core's cache reads and writes back whole lines.`,
    barChart([{ address, size, name: "the cache line", style: "buffer" }, ...inLine], address));
}

function diagramsOf(finding) {
  const { kind, sites, steps, space } = finding;
  const unordered = kind === "race" ? sites[0].task || !steps : kind === "use-after-free" && sites[0].task;
  return [
    unordered && sites.length === 2 && sidesDiagram(finding),
    steps && pipesDiagram(finding),
    kind === "cache-hazard" && finding.size === CACHE_LINE ? cacheDiagram(finding)
      : space && space !== "Stack" && bytesDiagram(finding)];
}
