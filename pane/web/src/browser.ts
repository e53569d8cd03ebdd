import { banners } from "./banners";
import { el, whenChanged } from "./dom";
import { downloadsButton } from "./downloads";
import { FindBar } from "./find";
import { type MenuRow, showMenu } from "./floating";
import type { Harness } from "./harness";
import { canShare, copyText, share } from "./host";
import { iconButton } from "./icons";
import { drawMarks } from "./marks";
import { forwardMouse } from "./mouse";
import { showChoosers, showContextMenus } from "./page-menus";
import { devToolsSurface, Picture, pageSurface } from "./picture";
import { placeholder } from "./placeholder";
import { prompts } from "./prompts";
import type { TabAction } from "./protocol";
import { showShortcuts } from "./settings";
import { keysOf, type ShortcutName } from "./shortcuts";
import { Tabs } from "./tabs";

/** The browser's side of the split: the tab bar, the page, and DevTools below it. */
export class Browser {
  readonly page: Picture;
  readonly devTools: Picture;
  readonly element: HTMLElement;
  /** What the keys do while the browser has the keyboard. */
  readonly actions: Partial<Record<ShortcutName, () => void>>;

  constructor(private readonly harness: Harness) {
    const page = new Picture(harness, pageSurface, "Browser view");
    const devTools = new Picture(harness, devToolsSurface, "Developer tools");
    const tabs = new Tabs(harness, () => page.keyboard.focus());
    const find = new FindBar(harness, () => page.keyboard.focus());
    const tab = (action: TabAction) => () => harness.send({ tab: { action } });
    this.page = page;
    this.devTools = devTools;
    this.actions = {
      address: () => tabs.address.focus(),
      newTab: () => {
        tab("new")();
        tabs.address.focus();
      },
      closeTab: tab("close"),
      reload: tab("reload"),
      back: tab("back"),
      forward: tab("forward"),
      find: () => find.open(),
      zoomIn: () => harness.send({ zoom: 1 }),
      zoomOut: () => harness.send({ zoom: -1 }),
      actualSize: () => harness.send({ zoom: 0 }),
      devTools: () => harness.send({ devTools: !harness.state?.browser?.devTools }),
    };

    forwardMouse(harness, page);
    forwardMouse(harness, devTools);
    drawMarks(harness, page);
    showChoosers(harness, page);
    showContextMenus(harness, page);
    devTools.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    devTools.element.classList.add("devtools");
    devTools.element.hidden = true;
    page.element.append(placeholder(harness), prompts(harness, page), banners(harness), find.element);
    this.element = el(
      "section",
      { class: "browser", "aria-label": "Browser" },
      this.bar(tabs),
      page.element,
      devTools.element,
    );

    const clear = whenChanged((_showing: unknown) => page.clear());
    harness.on("state", ({ browser, selected }) => {
      clear([selected, browser === undefined]);
      page.setZoom(browser?.zoom ?? 1);
      if (!browser?.devTools && devTools.element.contains(document.activeElement)) page.keyboard.focus();
      devTools.element.hidden = !browser?.devTools;
    });
  }

  private bar(tabs: Tabs): HTMLElement {
    const shortcut = (name: ShortcutName) => () => this.actions[name]?.();
    const back = iconButton("back", "Back", shortcut("back"), keysOf("back"));
    const forward = iconButton("forward", "Forward", shortcut("forward"), keysOf("forward"));
    const newTab = iconButton("plus", "New tab", shortcut("newTab"), keysOf("newTab"));
    const sharing = iconButton("share", "Share", () =>
      showMenu("Share", sharing.getBoundingClientRect(), this.shareRows()),
    );
    const more = iconButton("more", "More", () => showMenu("More", more.getBoundingClientRect(), this.moreRows()));
    sharing.classList.add("roomy");
    const downloads = downloadsButton(this.harness);
    const bar = el("div", { class: "tab-bar" }, back, forward, tabs.element, downloads, sharing, newTab, more);
    this.harness.on("state", ({ browser }) => {
      bar.inert = browser === undefined;
      back.disabled = !browser?.canGoBack;
      forward.disabled = !browser?.canGoForward;
    });
    return bar;
  }

  private shareRows(): MenuRow[] {
    const browser = this.harness.state?.browser;
    const url = browser?.tabs.find((tab) => tab.id === browser.selected)?.url ?? "";
    const copy = {
      label: "Copy Address",
      choose: () => copyText(url).catch((failure) => this.harness.report(failure)),
    };
    return canShare ? [copy, { label: "Share…", choose: () => share(url) }] : [copy];
  }

  private moreRows(): MenuRow[] {
    const row = (label: string, name: ShortcutName) => ({
      label,
      keys: keysOf(name),
      choose: () => this.actions[name]?.(),
    });
    const zoom = Math.round((this.harness.state?.browser?.zoom ?? 1) * 100);
    return [
      row("Find…", "find"),
      ...this.shareRows(),
      "",
      `Zoom ${zoom}%`,
      row("Zoom In", "zoomIn"),
      row("Zoom Out", "zoomOut"),
      row("Actual Size", "actualSize"),
      "",
      row("Developer Tools", "devTools"),
      { label: "Keyboard Shortcuts", choose: showShortcuts },
    ];
  }
}
