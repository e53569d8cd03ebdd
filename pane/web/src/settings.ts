import { button, el, toggleSwitch } from "./dom";
import type { Harness } from "./harness";
import { installStatus } from "./placeholder";
import { keysOf, type ShortcutName, shortcuts } from "./shortcuts";

const staySignedIn = "stay_signed_in";
const switches = [
  [staySignedIn, "Stay signed in to websites", "Keeps this workspace’s cookies and logins, encrypted."],
  ["uploads", "Allow uploads", "Files can be sent to pages."],
  ["downloads", "Allow downloads", "Pages can save files to the browser’s own disk."],
] as const;

const risk =
  "Saved cookies and logins are what a prompt-injected agent would try to steal. " +
  "Keep this off in a workspace that runs untrusted code or visits sites you do not trust. ";
const restart = "Changing this restarts the workspace’s browser and closes its tabs.";

function showModal(attributes: Record<string, string>, content: (close: () => void) => Node[]): void {
  const dialog = el("dialog", { class: "sheet", ...attributes });
  dialog.append(...content(() => dialog.close()));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}

function confirmRestart(on: boolean, proceed: () => void): void {
  const title = on ? "Stay signed in to websites?" : "Stop staying signed in?";
  showModal({ role: "alertdialog", "aria-label": title }, (close) => {
    const confirm = button({ class: "push default" }, proceed, "Restart Browser");
    confirm.addEventListener("click", close);
    const buttons = el("div", { class: "buttons" }, button({ class: "push" }, close, "Cancel"), confirm);
    return [el("h2", {}, title), el("p", {}, on ? risk + restart : restart), buttons];
  });
}

function row(title: string, detail: Node | string, control: Node): HTMLElement {
  return el("div", { class: "row" }, el("div", { class: "grow" }, title, el("small", {}, detail)), control);
}

/** Returns the function that opens Browser settings. */
export function settings(harness: Harness): () => void {
  const switchRows = switches.map(([key, title, detail]) => {
    const input = toggleSwitch(title, (on) => {
      const save = () => harness.send({ setting: { key, on } });
      if (key === staySignedIn) confirmRestart(on, save);
      else save();
    });
    harness.on("state", (state) => {
      input.checked = state.switches[key] ?? false;
    });
    return row(title, detail, input);
  });

  const installed = el("span");
  const download = button({ class: "push" }, () => harness.send({ install: true }));
  const imageRows = [row("Browser image", installed, download), installStatus(harness)];
  harness.on("state", ({ image }) => {
    installed.textContent = image.installed ? "Installed, for every workspace." : "Not installed. About 500 MB.";
    download.textContent = image.installed ? "Re-download" : "Download Now";
    download.disabled = image.installing;
  });

  return () =>
    showModal({ class: "sheet settings", "aria-label": "Browser settings" }, (close) => [
      el("h2", {}, "Browser settings"),
      el("div", { class: "group" }, ...switchRows),
      el("div", { class: "group" }, ...imageRows),
      el("div", { class: "buttons" }, button({ class: "push default", autofocus: "" }, close, "Done")),
    ]);
}

export function showShortcuts(): void {
  const names = Object.keys(shortcuts) as ShortcutName[];
  const rows = names.flatMap((name) => [
    el("dt", {}, shortcuts[name].label),
    el("dd", {}, el("kbd", {}, keysOf(name))),
  ]);
  showModal({ "aria-label": "Keyboard shortcuts" }, (close) => [
    el("h2", {}, "Keyboard shortcuts"),
    el("dl", { class: "shortcuts" }, ...rows),
    el("div", { class: "buttons" }, button({ class: "push default" }, close, "Done")),
  ]);
}
