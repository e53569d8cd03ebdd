// What has changed on the page since the agent last saw it.
// A small page is compared whole. On a large one, only the action's surroundings and what was mutated are.

import { activity } from "./mutations";
import { indented, type Line, outline } from "./outline";
import { marker, markerIn } from "./refs";
import { closest, contains, exceeds, isLarge, isVisible, parentOf, topElement } from "./tree";
import { clip, fitting, quote, squeeze } from "./words";

export interface Changes {
  lines: string[];
  /** The DOM changed, whether or not its text and controls did. */
  mutated: boolean;
}

interface Difference {
  shown: string[];
  removed: string[];
}

const nearby = 150;

let seen: { area: Element; lines: Line[] } | undefined;
let known = false;
/** The control whose new value the reply gives in its own words. */
let subject: Element | undefined;

export function remember(lines: Line[] | undefined): void {
  const area = topElement();
  seen = area && lines && !isLarge() ? { area, lines } : undefined;
  known = true;
  activity.records = [];
}

/** Called before input lands on element. */
export function attendTo(element: Element, written: boolean): void {
  subject = written ? element : undefined;
  if (seen) return;
  const area = closest(element, (e) => exceeds(parentOf(e) ?? document, nearby));
  if (area && !exceeds(area, nearby)) seen = { area, lines: outline(area) };
}

function tally(lines: Line[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { words } of lines) counts.set(words, (counts.get(words) ?? 0) + 1);
  return counts;
}

/** Splits lines into those that the other side has too, and the rest. */
function split(lines: Line[], other: Line[]): { shared: Line[]; own: Line[] } {
  const left = tally(other);
  const { shared = [], own = [] } = Object.groupBy(lines, ({ words }) => {
    const count = left.get(words) ?? 0;
    left.set(words, count - 1);
    return count > 0 ? "shared" : "own";
  });
  return { shared, own };
}

function compare(before: Line[], after: Line[]): Difference {
  let head = 0;
  while (head < before.length && before[head]?.words === after[head]?.words) head++;
  let tail = 0;
  while (
    head + tail < Math.min(before.length, after.length) &&
    before.at(-tail - 1)?.words === after.at(-tail - 1)?.words
  )
    tail++;
  const [old, fresh] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const [lost, gained] = [split(old, fresh), split(fresh, old)];
  const reordered = lost.shared.some((line, index) => line.words !== gained.shared[index]?.words);
  const lostLines = new Map(lost.own.map((line) => [markerIn(line.words), line.words]));
  const kept = new Set(gained.own.map((line) => markerIn(line.words)));
  const added = new Set(gained.own);
  const ownMarker = subject && marker(subject);
  const listed = (reordered ? fresh : gained.own).filter(({ words }) => {
    return !ownMarker || markerIn(words) !== ownMarker || / invalid| disabled/.test(words) || words.includes("|");
  });
  const depth = listed.reduce((least, line) => Math.min(least, line.depth), 99);
  return {
    shown: listed.map((line) => {
      const ref = markerIn(line.words);
      const sign = added.has(line) && !(ref && lostLines.has(ref)) ? "+" : "~";
      return `${sign} ${indented({ ...line, depth: line.depth - depth })}`;
    }),
    removed: lost.own.flatMap(({ words, text }) => {
      const ref = markerIn(words);
      if (ref && kept.has(ref)) return [];
      return text === undefined ? words.replace(` ${ref}`, "") : quote(text, 60);
    }),
  };
}

function isBlock(element: Element): boolean {
  return !/^(inline|contents|table-cell)$/.test(getComputedStyle(element).display);
}

/** Describes the mutated parts of a page that has no earlier outline. */
function describeMutations(outside: Element | undefined, into: Difference): void {
  const areas = new Map<Element, string>();
  for (const { target, type, attributeName, addedNodes, removedNodes } of activity.records) {
    if (!target.isConnected || (outside && contains(outside, target))) continue;
    if (type === "attributes" && /^(class|style|hidden|open|disabled|aria-.*)$/.test(attributeName ?? "")) {
      if (!exceeds(target as Element, nearby) && !areas.has(target as Element)) areas.set(target as Element, "~");
    }
    for (const node of type === "characterData" ? [target] : addedNodes) {
      const area = node instanceof Element ? node : closest(node, isBlock);
      if (area?.isConnected) areas.set(area, "+");
    }
    for (const node of removedNodes) {
      const text = node.isConnected || node instanceof Comment ? "" : squeeze(node.textContent?.slice(0, 200) ?? "");
      if (text && !/^(SCRIPT|STYLE)$/.test(node.nodeName)) into.removed.push(quote(text, 60));
    }
  }
  if (outside && !outside.isConnected && into.removed.length === 0) into.removed.push("the element that was acted on");
  for (const [area, sign] of areas) {
    const parent = parentOf(area);
    if (into.shown.length > 100 || !parent || closest(parent, (e) => areas.get(e) === "+" || areas.get(e) === sign))
      continue;
    if (isVisible(area))
      into.shown.push(
        ...outline(area, { mostLines: 100 })
          .slice(0, 100)
          .map((line) => `${sign} ${indented(line)}`),
      );
    else if (sign === "~" && area.textContent?.trim())
      into.shown.push(`~ hidden: ${quote(squeeze(area.textContent), 60)}`);
  }
}

function word({ shown, removed }: Difference, bytes: number): string[] {
  const lines = shown
    .slice(0, Math.max(fitting(shown, bytes), 1))
    .map((line) => (line.length > bytes ? `${clip(line, bytes / 3)}"` : line));
  if (lines.length < shown.length)
    lines.push(`(${shown.length - lines.length} more lines changed; browser_snapshot shows them.)`);
  const gone = removed.slice(0, removed.length > 3 ? 2 : 3).map((words) => `- ${clip(words, 100)}`);
  if (removed.length > 3) gone.push(`- and ${removed.length - 2} more lines`);
  return [...lines, ...gone];
}

/** With allIsNew, a document that the agent has not seen is reported whole. */
export function changes(bytes: number, allIsNew: boolean): Changes {
  const top = topElement();
  const mutated = activity.records.length > 0;
  let difference: Difference = { shown: [], removed: [] };
  const whole = top && (!isLarge() || seen?.area === top) ? outline(top) : undefined;
  if (!known) {
    if (allIsNew && whole) difference = compare([], whole);
  } else if (seen && whole && (seen.area === top || seen.area.localName === "body")) {
    difference = compare(seen.lines, whole);
  } else {
    if (seen?.area.isConnected) difference = compare(seen.lines, outline(seen.area));
    describeMutations(seen?.area, difference);
  }
  remember(whole);
  subject = undefined;
  return { lines: innerWidth > 1 ? word(difference, bytes) : [], mutated };
}
