// Words for where an element is, and for what hides or cuts it.

import { tagOf } from "./roles";
import { parentOf } from "./tree";
import { clip } from "./words";

/** The properties that explain most layouts, each with the value that goes without saying. */
const placing = {
  position: "static",
  margin: "0px",
  padding: "0px",
  "border-width": "0px",
  float: "none",
  transform: "none",
  "z-index": "auto",
  "align-self": "auto",
  flex: "0 1 auto",
  "vertical-align": "baseline",
  overflow: "visible",
  opacity: "1",
  "pointer-events": "auto",
};
const arranging = {
  "flex-direction": "row",
  "flex-wrap": "nowrap",
  "grid-template-columns": "none",
  gap: "normal",
  "align-items": "normal",
  "justify-content": "normal",
  "text-align": "start",
  padding: "0px",
};

const tenth = (value: number) => Math.round(value * 10) / 10;

/** The element and its ancestors, from the inside out. */
export function lineage(element: Element): Element[] {
  const all = [];
  for (let each: Element | undefined = element; each; each = parentOf(each)) all.push(each);
  return all;
}

export function boxOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return `${tenth(width)}×${tenth(height)} at ${tenth(x)},${tenth(y)}`;
}

export function layoutOf(element: Element, as: "item" | "container"): string {
  const style = getComputedStyle(element);
  const unusual = Object.entries(as === "item" ? placing : arranging)
    .filter(([name, usual]) => style.getPropertyValue(name) !== usual)
    .map(([name]) => `${name} ${clip(style.getPropertyValue(name), 80)}`);
  return [boxOf(element), style.display, ...unusual].join(", ");
}

export function whyHidden(element: Element): string | undefined {
  const outermostFirst = lineage(element).reverse();
  const causes: [string, string][] = [
    ["display", "none"],
    ["content-visibility", "hidden"],
    ["opacity", "0"],
  ];
  if (getComputedStyle(element).visibility === "hidden") causes.push(["visibility", "hidden"]);
  for (const [name, value] of causes) {
    const cause = outermostFirst.find((each) => getComputedStyle(each).getPropertyValue(name) === value);
    if (cause) return `Hidden: ${tagOf(cause)} has ${name}: ${value}`;
  }
  const rendered = element.checkVisibility() || getComputedStyle(element).display === "contents";
  return rendered ? undefined : "Hidden: it is not rendered, as in a closed <details>";
}

/** Such as "40px on the right", or nothing if the inner box lies within the outer. */
function beyond(inner: DOMRect, outer: DOMRect): string {
  const sides = {
    "on the left": outer.left - inner.left,
    "on the right": inner.right - outer.right,
    "at the top": outer.top - inner.top,
    "at the bottom": inner.bottom - outer.bottom,
  };
  return Object.entries(sides)
    .filter(([, by]) => by >= 1)
    .map(([side, by]) => `${tenth(by)}px ${side}`)
    .join(" and ");
}

export function overflows(element: Element): string[] {
  const found: string[] = [];
  const excess = {
    wider: element.scrollWidth - element.clientWidth,
    taller: element.scrollHeight - element.clientHeight,
  };
  for (const [way, by] of Object.entries(excess)) {
    if (by > 1 && element.clientWidth > 0) found.push(`its content is ${by}px ${way} than it`);
  }
  const box = element.getBoundingClientRect();
  const ancestors = getComputedStyle(element).position === "fixed" ? [] : lineage(element).slice(1);
  for (const outer of ancestors) {
    const { overflow, display } = getComputedStyle(outer);
    const by = display === "contents" ? "" : beyond(box, outer.getBoundingClientRect());
    // The overflow of these two belongs to the view.
    if (!by || outer === document.body || outer === document.documentElement) continue;
    if (/auto|scroll/.test(overflow)) found.push(`it is scrolled out of ${tagOf(outer)}, ${by}`);
    else if (overflow !== "visible") found.push(`it is cut off by ${tagOf(outer)}, ${by}`);
    else if (outer === ancestors[0]) found.push(`it sticks out of its parent, ${by}`);
    if (overflow !== "visible") return found;
  }
  const pastPage = box.right + scrollX - document.documentElement.clientWidth;
  if (pastPage >= 1) found.push(`it reaches ${tenth(pastPage)}px past the right edge of the view`);
  return found;
}
