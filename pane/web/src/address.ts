import { el, onEscape, onSubmit, redraw, whenChanged } from "./dom";
import type { Harness } from "./harness";
import { iconButton } from "./icons";
import type { PaneTab } from "./protocol";
import { keysOf } from "./shortcuts";
import { showSite } from "./site";

/** The active tab, which is also the address field. */
export class Address {
  private readonly input = el("input", {
    "aria-label": "Address",
    placeholder: "Search or enter an address",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  private readonly leading = el("span", { class: "leading" });
  private readonly security = el("span");
  private readonly action = el("span");
  private readonly progress = el("progress", { max: "1", "aria-label": "Loading" });
  readonly element = el(
    "form",
    { class: "tab active" },
    this.leading,
    this.input,
    this.security,
    this.action,
    this.progress,
  );
  private url = "";
  private edited = false;

  constructor(
    private readonly harness: Harness,
    leave: () => void,
  ) {
    const { input } = this;
    input.addEventListener("focus", () => input.select());
    input.addEventListener("input", () => {
      this.edited = true;
    });
    input.addEventListener("blur", () => this.revert());
    onEscape(input, leave);
    onSubmit(this.element, () => {
      const typed = input.value.trim();
      if (!typed) return;
      // An address that the page chose must not forward a port merely because Return was pressed on it.
      harness.send({ tab: this.edited ? { action: "navigate", typed } : { action: "navigate", link: typed } });
      leave();
    });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  show(tab: PaneTab, leading: Node[]): void {
    const url = tab.url === "about:blank" ? "" : tab.url;
    this.element.title = tab.title;
    redraw(this.leading, leading);
    this.progress.hidden = !tab.loading;
    this.progress.value = tab.progress;
    this.drawAction(tab.loading);
    this.drawSecurity(url.startsWith("https:") ? "lock" : url ? "info" : undefined);
    if (url === this.url) return;
    this.url = url;
    if (this.edited) return;
    this.revert();
    if (document.activeElement === this.input) this.input.select();
  }

  private revert(): void {
    this.edited = false;
    this.input.value = this.url;
  }

  private readonly drawAction = whenChanged((loading: boolean) => {
    const send = () => this.harness.send({ tab: { action: loading ? "stop" : "reload" } });
    this.action.replaceChildren(
      loading ? iconButton("close", "Stop", send) : iconButton("reload", "Reload", send, keysOf("reload")),
    );
  });

  private readonly drawSecurity = whenChanged((name: "lock" | "info" | undefined) => {
    const show = () => void showSite(this.harness, this.element.getBoundingClientRect());
    this.security.replaceChildren(...(name ? [iconButton(name, "Site information", show)] : []));
  });
}
