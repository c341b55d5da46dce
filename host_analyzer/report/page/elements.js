// Everything from the report enters the page as a text node, never as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const hex = (address) => (address < 0 ? "-0x" : "0x") + Math.abs(address).toString(16);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const placeOf = (frame) => (frame.file ? `${frame.file}:${frame.line}`
  : frame.module ? `${frame.module}+${hex(frame.pc)}` : `pc ${hex(frame.pc)}`);
const shortPlaceOf = (frame) => placeOf(frame).split("/").at(-1);
