import { toasts } from "./banners";
import { Browser } from "./browser";
import { el } from "./dom";
import { Harness } from "./harness";
import { nativeWindow } from "./host";
import { settings } from "./settings";
import { type ShortcutName, shortcutOf } from "./shortcuts";
import { reportShow } from "./show";
import { sidebar } from "./sidebar";
import { Split } from "./split";
import { Terminal } from "./terminal";
import { toolbar } from "./toolbar";

const harness = new Harness();
const terminal = new Terminal(harness);
const browser = new Browser(harness);
const split = new Split(terminal.element, browser.element, () => harness.send({ open: false }));
const openSettings = settings(harness);
const side = sidebar(harness, reportShow(harness, browser));
const top = toolbar(harness, toggleBrowser, openSettings);
document.body.append(side, el("main", {}, top, split.element), toasts(harness));
document.body.classList.toggle("native", nativeWindow !== undefined);

// Only the person moves the keyboard: a pane that the agent reveals leaves it where it is.
let openedByPerson = false;

function toggleBrowser(): void {
  openedByPerson = !harness.state?.open;
  harness.send({ open: openedByPerson });
}

harness.on("state", ({ open }) => {
  const focused = document.activeElement;
  split.setOpen(open);
  if (open && openedByPerson) browser.page.keyboard.focus();
  else if (!open && (focused === document.body || browser.element.contains(focused))) terminal.focus();
  if (open) openedByPerson = false;
});

/** The terminal and the page both keep Tab for themselves. */
function focusNextArea(): void {
  const firstControl = (area: HTMLElement) => () => area.querySelector<HTMLElement>("button, input")?.focus();
  const areas: [HTMLElement, () => void][] = [
    [side, firstControl(side)],
    [top, firstControl(top)],
    [terminal.element, () => terminal.focus()],
  ];
  if (harness.state?.open) areas.push([browser.element, () => browser.page.keyboard.focus()]);
  const shown = areas.filter(([area]) => area.offsetWidth > 0);
  const at = shown.findIndex(([area]) => area.contains(document.activeElement));
  shown[(at + 1) % shown.length]?.[1]();
}

const everywhere: Partial<Record<ShortcutName, () => void>> = {
  toggle: toggleBrowser,
  settings: openSettings,
  nextArea: focusNextArea,
};

addEventListener(
  "keydown",
  (event) => {
    const name = shortcutOf(event);
    if (!name || document.querySelector("dialog[open]")) return;
    // A shell has its own uses for Alt and Control, but none for Command.
    const forBrowser = harness.state?.open && (event.metaKey || !terminal.element.contains(document.activeElement));
    const action = everywhere[name] ?? (forBrowser ? browser.actions[name] : undefined);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  },
  { capture: true },
);

addEventListener("mousedown", ({ target }) => {
  if (target instanceof Element && target.closest(".title-bar") && !target.closest("button, label")) {
    nativeWindow?.postMessage("drag");
  }
});
