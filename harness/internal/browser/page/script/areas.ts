// The parts of a page that can be outlined by themselves.

import { isControl, roleOf } from "./roles";
import { closest, exceeds, parentOf } from "./tree";

/** An area has at most this many elements, unless it is the very one that was mutated. */
export const nearby = 150;

function shapesLines(element: Element): boolean {
  if (isControl(element) || element.localName === "label" || /^(row|listitem|heading)$/.test(roleOf(element)))
    return true;
  return /pointer|grab|move/.test(getComputedStyle(element).cursor);
}

/** The block, row or control around a node, whose lines do not depend on what lies outside it. */
function areaOf(node: Node): Element | undefined {
  let area = closest(node, () => true);
  for (let outer = area && parentOf(area); area && outer && !exceeds(outer, nearby); outer = parentOf(outer)) {
    if (shapesLines(outer) || /^(inline|contents)/.test(getComputedStyle(area).display)) area = outer;
  }
  return area;
}

export function touchedBy({ target, type, attributeName, addedNodes }: MutationRecord): Iterable<Node> {
  const parent = target instanceof ShadowRoot ? target.host : target;
  // A row that is added to a long table is outlined without the table.
  if (type === "childList" && parent instanceof Element && exceeds(parent, nearby)) return addedNodes;
  return attributeName === "tabindex" ? [] : [parent];
}

/** The areas that hold the nodes, in the page's order, and none inside another. */
export function areasOf(touched: Iterable<Node>): Element[] {
  const isShown = (node: Node) =>
    node.isConnected && !(node instanceof Text && !node.data.trim()) && !(node instanceof Comment);
  const areas = new Set([...touched].filter(isShown).flatMap((node) => areaOf(node) ?? []));
  return [...areas]
    .filter((area) => !closest(area, (e) => e !== area && areas.has(e)))
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1));
}
