import { el, onSubmit } from "./dom";
import { type MenuRow, popover, showMenu } from "./floating";
import type { Harness } from "./harness";
import { copyText } from "./host";
import type { Picture } from "./picture";
import type { Described, Popup } from "./protocol";
import { keysOf } from "./shortcuts";

/** Draws the lists and choosers that the page's picture lacks. */
export function showChoosers(harness: Harness, picture: Picture): void {
  harness.on("popup", (popup) => {
    const anchor = picture.toWindow(popup.box);
    const choose = (value: string) => harness.send({ choose: value });
    if (popup.type === "select") showMenu("Options", anchor, optionRows(popup, choose));
    else showValueChooser(popup, anchor, choose);
  });
}

function optionRows({ options, value }: Popup, choose: (value: string) => void): MenuRow[] {
  return options.flatMap((option, index) => {
    const { label, disabled, group } = option;
    const item = { label, disabled, checked: option.value === value, choose: () => choose(option.value) };
    return group === (options[index - 1]?.group ?? "") ? [item] : [group, item];
  });
}

function showValueChooser({ type, value, min, max }: Popup, anchor: DOMRect, choose: (value: string) => void): void {
  const label = type === "color" ? "Colour" : "Date and time";
  const input = el("input", { type, value, min, max, step: "any", class: "field", "aria-label": label });
  const form = el("form", { class: "row" }, input, el("button", { class: "push default" }, "Done"));
  const chooser = popover(`Choose: ${label}`, anchor, form);
  input.addEventListener("change", () => input.validity.valid && choose(input.value));
  onSubmit(form, chooser.close);
  input.focus();
  if (navigator.userActivation.isActive) input.showPicker();
}

export function showContextMenus(harness: Harness, picture: Picture): void {
  picture.canvas.addEventListener("contextmenu", async (event) => {
    event.preventDefault();
    // Where the menu opens on the press, the release would dismiss it.
    const released = new Promise((resolve) =>
      event.buttons ? addEventListener("pointerup", resolve, { once: true }) : resolve(undefined),
    );
    const { target } = await harness.ask({ describe: picture.toPage(event) });
    await released;
    if (!target || target.handled) return;
    showMenu("Page", new DOMRect(event.clientX, event.clientY), contextRows(harness, picture, target));
  });
}

function contextRows(harness: Harness, { keyboard }: Picture, { link, image, editable }: Described): MenuRow[] {
  const report = (failure: unknown) => harness.report(failure);
  const addressRows = (noun: string, address: string): MenuRow[] => [
    { label: `Open ${noun} in New Tab`, choose: () => harness.send({ tab: { action: "new", link: address } }) },
    { label: `Copy ${noun} Address`, choose: () => copyText(address).catch(report) },
    "",
  ];
  const go = (label: string, action: "back" | "forward" | "reload", enabled = true): MenuRow => ({
    label,
    keys: keysOf(action),
    disabled: !enabled,
    choose: () => harness.send({ tab: { action } }),
  });
  const paste = () => navigator.clipboard.readText().then((text) => keyboard.paste(text), report);
  return [
    ...(link ? addressRows("Link", link) : []),
    ...(image ? addressRows("Image", image) : []),
    { label: "Cut", disabled: !editable, choose: () => keyboard.copy("cut") },
    { label: "Copy", choose: () => keyboard.copy("copy") },
    { label: "Paste", disabled: !editable, choose: paste },
    "",
    go("Back", "back", harness.state?.browser?.canGoBack),
    go("Forward", "forward", harness.state?.browser?.canGoForward),
    go("Reload", "reload"),
    "",
    { label: "Developer Tools", keys: keysOf("devTools"), choose: () => harness.send({ devTools: true }) },
  ];
}
