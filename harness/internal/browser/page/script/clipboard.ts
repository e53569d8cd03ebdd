// An editor's own text goes out by a copy, and comes in by a paste without being indented or completed.

import { interceptEdits } from "./guard";

let copied: string | undefined;

function overhear(event: Event): void {
  if (event instanceof ClipboardEvent && event.defaultPrevented) copied = event.clipboardData?.getData("text/plain");
}

/** Prepares for the copy key. The page does not see a copy that is to carry text; otherwise its own is overheard. */
export function awaitCopy(text: string | null): void {
  copied = undefined;
  interceptEdits((event) => {
    if (event instanceof KeyboardEvent) event.stopImmediatePropagation();
    if (!(event instanceof ClipboardEvent)) return;
    if (text === null) {
      // Listeners added now run after the page's, wherever it stops the event.
      for (const target of event.composedPath()) target.addEventListener("copy", overhear, { once: true });
      return;
    }
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}

/** What the page copied, or null if it left that to the browser. */
export function takeCopy(): string | null {
  interceptEdits(undefined);
  return copied ?? null;
}
