import { button, el, onEscape } from "./dom";
import type { Harness } from "./harness";
import { iconButton } from "./icons";

export class FindBar {
  private readonly input = el("input", { class: "field", "aria-label": "Find in page", placeholder: "Find" });
  private readonly count = el("output", { class: "secondary" });
  readonly element = el(
    "div",
    { class: "find", role: "search", hidden: "" },
    this.input,
    this.count,
    iconButton("up", "Previous match", () => this.search(-1)),
    iconButton("down", "Next match", () => this.search(1)),
    button({ class: "push" }, () => this.close(), "Done"),
  );

  constructor(
    private readonly harness: Harness,
    private readonly closed: () => void,
  ) {
    this.input.addEventListener("input", () => this.search(0));
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) void this.search(event.shiftKey ? -1 : 1);
    });
    onEscape(this.element, () => this.close());
  }

  open(): void {
    this.element.hidden = false;
    this.input.focus();
    this.input.select();
    if (this.input.value) void this.search(0);
  }

  private close(): void {
    this.element.hidden = true;
    this.harness.send({ find: { query: "", step: 0 } });
    this.closed();
  }

  private async search(step: number): Promise<void> {
    const query = this.input.value;
    const { matches } = await this.harness.ask({ find: { query, step } });
    if (query !== this.input.value) return;
    this.count.value = !query ? "" : !matches ? "Not found" : matches === 1 ? "1 match" : `${matches} matches`;
  }
}
