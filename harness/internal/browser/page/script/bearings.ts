// Effects that leave no trace in an outline: the title, and where the view is.

import type { Point } from "./tree";
import { quote } from "./words";

let title = "";
let view: Point | undefined;

export function beforeAction(): void {
  [title, view] = [document.title, undefined];
}

/** After the scrolling that brought the target into view. */
export function beforeInput(): void {
  view = { x: scrollX, y: scrollY };
}

export function beforeKey(): void {
  if (!view) beforeInput();
}

/** A page that has changed may shift a little and take a title to match, which is then no news. */
export function newBearings(changed: boolean): string[] {
  const lines = [];
  const distance = view ? Math.hypot(scrollX - view.x, scrollY - view.y) : 0;
  if (distance > (changed ? innerHeight : 1))
    lines.push(`(The page scrolled to x ${Math.round(scrollX)}, y ${Math.round(scrollY)}.)`);
  if (!changed && title && title !== document.title) lines.push(`(The title is now ${quote(document.title, 200)}.)`);
  return lines;
}
