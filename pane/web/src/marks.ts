import { el } from "./dom";
import type { Harness } from "./harness";
import type { Picture } from "./picture";

/** Draws over the page: the cursor, the picker's highlight, and a ring where the agent clicks. */
export function drawMarks(harness: Harness, picture: Picture): void {
  const label = el("span");
  const highlight = el("div", { class: "highlight", hidden: "" }, label);
  picture.element.append(highlight);

  harness.on("hover", (hover) => {
    // A keyword only: a cursor's url() would be fetched from the person's computer.
    picture.canvas.style.cursor = /^[a-z-]+$/.test(hover.cursor) ? hover.cursor : "default";
    highlight.hidden = !hover.box || !harness.state?.browser?.pickEnds;
    label.textContent = hover.label ?? "";
    if (!hover.box) return;
    picture.place(highlight, hover.box);
    highlight.classList.toggle("near-top", highlight.offsetTop < 28);
  });

  let seen: { workspace: string; clicks: number } | undefined;
  let ring: HTMLElement | undefined;
  harness.on("state", ({ browser, selected }) => {
    if (!browser?.pickEnds) highlight.hidden = true;
    if (browser?.mark && seen?.workspace === selected && browser.mark.count > seen.clicks) {
      ring?.remove();
      ring = picture.element.appendChild(el("div", { class: "agent-mark" }));
      picture.place(ring, { ...browser.mark.at, width: 0, height: 0 });
    }
    seen = browser && { workspace: selected, clicks: browser.mark?.count ?? 0 };
  });
}
