// What has changed on the page since the agent last saw it.
// A small page is outlined anew. On a large one, only the action's surroundings and what was mutated are.

import { compare, word } from "./difference";
import { activity, mostRecords } from "./mutations";
import { type Line, outline } from "./outline";
import { isControl, roleOf } from "./roles";
import { closest, eachChild, exceeds, isLarge, parentOf, topElement } from "./tree";

export interface Changes {
  lines: string[];
  /** The DOM changed, whether or not its text and controls did. */
  mutated: boolean;
}

/** How many elements around an action's target are always compared. */
const nearby = 150;
const invisibleAttributes = /^(id|tabindex|data-(?!state|open|active|selected).*)$/;

/** The last outline in its order, while the page is small. */
let whole: Line[] | undefined;
/** The last outline by element, so that a part of a large page can be compared by itself. */
let byOwner: WeakMap<Element, Line[]> | undefined;
let target: Element | undefined;
let written = false;

function file(lines: Line[]): void {
  for (const line of lines) {
    if (!line.owner) continue;
    const filed = byOwner?.get(line.owner);
    if (filed) filed.push(line);
    else byOwner?.set(line.owner, [line]);
  }
}

export function remember(lines: Line[]): void {
  whole = isLarge() ? undefined : lines.filter((line) => line.owner);
  byOwner = new WeakMap();
  file(lines);
  activity.records = [];
}

/** Called before input lands on element. */
export function attendTo(element: Element, writes: boolean): void {
  [target, written] = [element, writes];
}

/** Takes out the lines that were last seen in and below a node. */
function takeSeen(node: Node, into: Line[]): void {
  if (!(node instanceof Element)) return;
  for (const line of byOwner?.get(node) ?? []) into.push(line);
  byOwner?.delete(node);
  eachChild(node, (child) => takeSeen(child, into));
}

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

function mutatedAreas(): Element[] {
  const touched = new Set<Node>();
  const around = target?.isConnected && closest(target, (e) => exceeds(parentOf(e) ?? document, nearby));
  if (around && !exceeds(around, nearby)) touched.add(around);
  for (const { target: changed, type, attributeName, addedNodes } of activity.records) {
    const parent = changed instanceof ShadowRoot ? changed.host : changed;
    // A row that is added to a long table is outlined without the table.
    const byChild = type === "childList" && parent instanceof Element && exceeds(parent, nearby);
    if (byChild) for (const node of addedNodes) touched.add(node);
    else if (!invisibleAttributes.test(attributeName ?? "")) touched.add(parent);
  }
  const isShown = (node: Node) =>
    node.isConnected && !(node instanceof Text && !node.data.trim()) && !(node instanceof Comment);
  const areas = new Set([...touched].filter(isShown).flatMap((node) => areaOf(node) ?? []));
  return [...areas]
    .filter((area) => !closest(area, (e) => e !== area && areas.has(e)))
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1));
}

function outlineMutations(top: Element): { before: Line[]; after: Line[] } {
  const areas = activity.records.length < mostRecords ? mutatedAreas() : [top];
  const before: Line[] = [];
  for (const { removedNodes } of activity.records) {
    // What was only moved is forgotten, so that it shows as added in its new place.
    for (const node of removedNodes) takeSeen(node, node.isConnected ? [] : before);
  }
  for (const area of areas) takeSeen(area, before);
  const after = areas.flatMap((area) => outline(area, { inPlace: true }));
  file(after);
  activity.records = [];
  return { before, after };
}

/** With allIsNew, a document that the agent has not seen is reported whole. */
export function changes(bytes: number, allIsNew: boolean): Changes {
  const top = topElement();
  const mutated = activity.records.length > 0;
  const ordered = whole !== undefined;
  let [before, after]: [Line[], Line[]] = [[], []];
  if (top && byOwner && !whole) {
    ({ before, after } = outlineMutations(top));
    if (!isLarge()) remember(outline(top));
  } else if (top) {
    after = outline(top);
    before = whole ?? (allIsNew ? [] : after);
    remember(after);
  }
  const difference = compare(before, after, ordered, written ? target : undefined);
  target = undefined;
  return { lines: innerWidth > 1 ? word(difference, bytes) : [], mutated };
}
