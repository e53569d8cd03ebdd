// Says why an element looks as it does. The harness adds the CSS rules.

import { contrast } from "./contrast";
import { choice } from "./find";
import { boxOf, layoutOf, overflows, whyHidden } from "./layout";
import { marker } from "./refs";
import { isField, tagOf } from "./roles";
import { contains, elementAt, isVisible, parentOf } from "./tree";

const siblingsEachSide = 3;

function siblings(element: Element, way: "previousElementSibling" | "nextElementSibling"): string[] {
  const lines = [];
  for (let each = element[way]; each && lines.length < siblingsEachSide; each = each[way]) {
    if (isVisible(each)) lines.push(`${tagOf(each)} ${marker(each)} ${boxOf(each)}`);
  }
  return lines;
}

function cover(element: Element): string | undefined {
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = elementAt({ x: x + width / 2, y: y + height / 2 });
  return top && !contains(element, top) && !contains(top, element)
    ? `Its centre is covered by ${choice(top)}`
    : undefined;
}

export function inspect(element: Element): string {
  const hidden = whyHidden(element);
  const title = `${choice(element)}${window === top ? "" : " (measured within its frame)"}`;
  if (hidden && !element.checkVisibility()) return `${title}\n${hidden}`;

  const parent = parentOf(element);
  const before = siblings(element, "previousElementSibling").reverse();
  const after = siblings(element, "nextElementSibling");
  const overflow = overflows(element);
  return [
    title,
    hidden,
    `Box: ${layoutOf(element, "item")}`,
    parent && `Parent: ${tagOf(parent)} ${marker(parent)} ${layoutOf(parent, "container")}`,
    before.length > 0 && `Before it: ${before.join("; ")}`,
    after.length > 0 && `After it: ${after.join("; ")}`,
    overflow.length > 0 && `Overflow: ${overflow.join("; ")}`,
    cover(element),
    (element.textContent?.trim() || isField(element)) && contrast(element),
  ]
    .filter(Boolean)
    .join("\n");
}
