import { button, el, toggleSwitch } from "./dom";
import type { Harness } from "./harness";
import { copyText } from "./host";
import { iconButton } from "./icons";
import { keysOf } from "./shortcuts";

const copiedTime = 1200;

function isolationOf(driver: string): string {
  return driver === "sandbox" ? "Sandbox, shares this computer’s kernel" : `Virtual machine (${driver})`;
}

export function toolbar(harness: Harness, toggleBrowser: () => void, openSettings: () => void): HTMLElement {
  const name = el("h1", {}, "Porthole");
  const isolation = el("small");
  const takeOver = toggleSwitch("Take over", (on) => harness.send({ takeOver: on }));
  const globe = iconButton("globe", "Toggle browser", toggleBrowser, keysOf("toggle"));
  harness.on("state", ({ workspaces, selected, driver, open, takenOver }) => {
    name.textContent = workspaces.find(({ id }) => id === selected)?.name ?? "Porthole";
    document.title = `${name.textContent} – Porthole`;
    isolation.textContent = driver && isolationOf(driver);
    takeOver.checked = takenOver;
    globe.ariaPressed = `${open}`;
  });
  return el(
    "header",
    { class: "toolbar title-bar" },
    el("div", { class: "grow" }, name, isolation),
    el("label", { class: "row", title: "While this is on, the agent’s actions are refused" }, "Take over", takeOver),
    addressPill(harness),
    iconButton("settings", "Browser settings", openSettings, keysOf("settings")),
    globe,
  );
}

function addressPill(harness: Harness): HTMLElement {
  const address = el("span");
  const copied = el("span", { class: "copied", role: "status" });
  const copy = async () => {
    await copyText(address.textContent ?? "");
    copied.textContent = "Copied";
    setTimeout(() => copied.replaceChildren(), copiedTime);
  };
  const press = () => copy().catch((failure) => harness.report(failure));
  const pill = button({ class: "pill", title: "Copy the workspace’s IP address" }, press, address, copied);
  harness.on("state", (state) => {
    pill.hidden = !state.address;
    pill.ariaLabel = `Copy IP address ${state.address}`;
    address.textContent = state.address;
  });
  return pill;
}
