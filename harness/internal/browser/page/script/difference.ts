// Compares two outlines, and words how they differ.

import { indented, type Line } from "./outline";
import { marker, markerIn } from "./refs";
import { clip, fitting, quote } from "./words";

interface Difference {
  shown: string[];
  removed: string[];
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

/** The subject is a control whose new value the reply gives in its own words. Only ordered outlines can show a move. */
export function compare(before: Line[], after: Line[], ordered: boolean, subject?: Element): Difference {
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
  const reordered = ordered && lost.shared.some((line, index) => line.words !== gained.shared[index]?.words);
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

export function word({ shown, removed }: Difference, bytes: number): string[] {
  const lines = shown
    .slice(0, Math.max(fitting(shown, bytes), 1))
    .map((line) => (line.length > bytes ? `${clip(line, bytes / 3)}"` : line));
  if (lines.length < shown.length)
    lines.push(`(${shown.length - lines.length} more lines changed; browser_snapshot shows them.)`);
  const gone = removed.slice(0, removed.length > 3 ? 2 : 3).map((words) => `- ${clip(words, 100)}`);
  if (removed.length > 3) gone.push(`- and ${removed.length - 2} more lines`);
  return [...lines, ...gone];
}
