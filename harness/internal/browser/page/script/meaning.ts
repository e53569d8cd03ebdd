// What the place or the look of a text adds to its words.

import type { Look } from "./look";
import { duringOneWalk } from "./memo";

function countGaps(section: Element): Map<Element, number> {
  const counted = new Map<Element, number>();
  if (!section.querySelector("[rowspan]")) return counted;
  const takenUntil: number[] = [];
  [...section.children].forEach((row, index) => {
    let column = 0;
    for (const cell of row instanceof HTMLTableRowElement ? row.cells : []) {
      const first = column;
      while ((takenUntil[column] ?? 0) > index) column++;
      counted.set(cell, column - first);
      for (const end = column + cell.colSpan; column < end; column++)
        takenUntil[column] = index + (cell.rowSpan || Number.POSITIVE_INFINITY);
    }
  });
  return counted;
}

const gapsIn = duringOneWalk(countGaps);

/** How many columns before and after a cell have no cell of their own in its row. */
export function spannedColumns(cell: Element): { before: number; after: number } {
  const section = cell instanceof HTMLTableCellElement && cell.parentElement?.parentElement;
  if (!section) return { before: 0, after: 0 };
  return { before: gapsIn(section).get(cell) ?? 0, after: cell.nextElementSibling ? cell.colSpan - 1 : 0 };
}

/** The marks around inline text that would mislead without them: a price that is struck out, or a raised digit. */
export function marksOf(element: Element, { display, style }: Look): [string, string] {
  if (element.localName === "sup" && /\d$/.test(element.previousSibling?.textContent ?? ""))
    return [/^\d/.test(element.textContent ?? "") ? "^" : "", ""];
  const struck = display === "inline" && style.textDecorationLine.includes("line-through");
  return struck && element.textContent?.trim() ? ["~~", "~~"] : ["", ""];
}

/** Whether a margin parts an inline element from a neighbour that no space does, as JSX leaves none. */
export function isSetOff(element: Element, { style }: Look, side: "before" | "after"): boolean {
  const neighbour = side === "before" ? element.previousSibling : element.nextSibling;
  if (!neighbour) return false;
  if (neighbour instanceof Text && /\s/.test(neighbour.data.at(side === "before" ? -1 : 0) ?? "")) return false;
  return Number.parseFloat(side === "before" ? style.marginInlineStart : style.marginInlineEnd) >= 3;
}
