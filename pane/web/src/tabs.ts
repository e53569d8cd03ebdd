import { Address } from "./address";
import { button, el, redraw, whenChanged } from "./dom";
import type { Harness } from "./harness";
import { icon, iconButton } from "./icons";
import type { PaneTab } from "./protocol";
import { keysOf } from "./shortcuts";

/** The row of tabs. The address field never moves in the document, so it keeps the keyboard. */
export class Tabs {
  readonly address: Address;
  readonly element: HTMLElement;
  private readonly before = el("div", { class: "others" });
  private readonly after = el("div", { class: "others" });
  private icons: Record<string, string> = {};

  constructor(
    private readonly harness: Harness,
    focusPage: () => void,
  ) {
    this.address = new Address(harness, focusPage);
    this.element = el("nav", { class: "tabs", "aria-label": "Tabs" }, this.before, this.address.element, this.after);
    const draw = whenChanged(({ tabs, selected }: { tabs: PaneTab[]; selected: string; icons: object }) =>
      this.draw(tabs, selected),
    );
    const update = () => {
      const browser = harness.state?.browser;
      draw({ tabs: browser?.tabs ?? [], selected: browser?.selected ?? "", icons: this.icons });
    };
    harness.on("state", update);
    harness.on("icons", (icons) => {
      this.icons = icons;
      update();
    });
  }

  private draw(tabs: PaneTab[], selected: string): void {
    const at = tabs.findIndex((tab) => tab.id === selected);
    const active = tabs[at] ?? { id: "", title: "", url: "", loading: false, progress: 0 };
    redraw(
      this.before,
      tabs.slice(0, Math.max(at, 0)).map((tab) => this.inactive(tab)),
    );
    redraw(
      this.after,
      tabs.slice(at + 1).map((tab) => this.inactive(tab)),
    );
    this.address.show(active, [this.favicon(active), this.closeButton(active, "Close tab", keysOf("closeTab"))]);
    this.address.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  private inactive(tab: PaneTab): HTMLElement {
    const title = tab.url === "about:blank" ? "New Tab" : tab.title || tab.url;
    const select = () => this.harness.send({ tab: { action: "select", id: tab.id } });
    const attributes = { class: "select", title, "data-key": tab.id };
    const element = el("div", { class: "tab" }, button(attributes, select, this.favicon(tab), el("span", {}, title)));
    element.append(this.closeButton(tab, `Close ${title}`));
    element.addEventListener("auxclick", (event) => event.button === 1 && this.close(tab));
    return element;
  }

  private favicon({ id, loading }: PaneTab): Element {
    if (loading) return el("span", { class: "favicon spinner" });
    const source = this.icons[id];
    const blank = el("span", { class: "favicon" }, icon("globe"));
    if (!source) return blank;
    const image = el("img", { class: "favicon", src: source, alt: "" });
    image.addEventListener("error", () => image.replaceWith(blank));
    return image;
  }

  private closeButton(tab: PaneTab, label: string, keys = ""): HTMLElement {
    const element = iconButton("close", label, () => this.close(tab), keys);
    element.classList.add("close");
    element.dataset.key = `close ${tab.id}`;
    return element;
  }

  private close({ id }: PaneTab): void {
    this.harness.send({ tab: { action: "close", id } });
  }
}
