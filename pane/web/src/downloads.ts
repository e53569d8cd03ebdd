import { button, el, formatBytes, redraw, whenChanged } from "./dom";
import { popover } from "./floating";
import { type Harness, route } from "./harness";
import { saveFile } from "./host";
import { iconButton } from "./icons";
import type { PaneDownload } from "./protocol";

/** Downloads stay on the browser's own disk until the person saves one. */
export function downloadsButton(harness: Harness): HTMLElement {
  const list = el("ul", { class: "downloads" });
  const element = iconButton("download", "Downloads", () => {
    popover("Downloads", element.getBoundingClientRect(), el("h2", {}, "Downloads"), list);
  });
  const row = ({ name, bytes, finished, failure }: PaneDownload) => {
    const status = failure || `${formatBytes(bytes)}${finished ? "" : " so far"}`;
    const save = () => saveFile(route("download", { workspace: harness.state?.selected ?? "", name }), name);
    const saveButton = button({ class: "push", "aria-label": `Save ${name}`, "data-key": name }, save, "Save");
    saveButton.disabled = !finished;
    return el("li", { class: "row" }, el("div", { class: "grow" }, name, el("small", {}, status)), saveButton);
  };
  const draw = whenChanged((downloads: PaneDownload[]) => {
    element.hidden = downloads.length === 0;
    redraw(list, downloads.map(row).reverse());
  });
  harness.on("state", ({ browser }) => draw(browser?.downloads ?? []));
  return element;
}
