import { button, el, formatBytes, whenChanged } from "./dom";
import type { Harness } from "./harness";
import { icon } from "./icons";
import type { PaneImage, PaneState } from "./protocol";

/** The progress or the failure of the image's download. */
export function installStatus(harness: Harness): HTMLElement {
  const bar = el("progress", { "aria-label": "Download progress" });
  const words = el("small", { role: "status" });
  const draw = ({ installing, stage, done, total, failure }: PaneImage) => {
    bar.hidden = !installing;
    if (total > 0) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    words.classList.toggle("failure", !installing);
    words.ariaLive = installing ? "off" : "polite";
    words.textContent = !installing
      ? failure
      : total
        ? `${stage}: ${formatBytes(done)} of ${formatBytes(total)}`
        : "Starting…";
  };
  harness.on("state", ({ image }) => draw(image));
  return el("div", { class: "install-status" }, bar, words);
}

/** What the pane shows while it has no page: the consent card, a start, or a failure. */
export function placeholder(harness: Harness): HTMLElement {
  const install = button({ class: "push default" }, () => harness.send({ install: true }), "Download & Install");
  const consent = el(
    "section",
    { class: "card", "aria-label": "Install the browser?" },
    icon("globe"),
    el("h2", {}, "Install the browser?"),
    el("p", {}, "It runs in a disposable machine of its own. The download is about 500 MB, once for all workspaces."),
    installStatus(harness),
    el(
      "div",
      { class: "buttons" },
      button({ class: "push" }, () => harness.send({ open: false }), "Not Now"),
      install,
    ),
  );
  const failed = (failure: string) => [
    icon("warning"),
    el("h2", {}, "The browser did not start"),
    el("p", { class: "selectable" }, failure),
    button({ class: "push default" }, () => harness.send({ open: true }), "Try Again"),
  ];
  const starting = () => [el("span", { class: "spinner" }), el("p", {}, "Starting the browser…")];

  const element = el("div", { class: "placeholder" });
  const draw = whenChanged(({ needed, failure }: { needed: boolean; failure: PaneState["failure"] }) => {
    const card = () => el("section", { class: "card", role: "status" }, ...(failure ? failed(failure) : starting()));
    element.replaceChildren(needed ? consent : card());
  });
  harness.on("state", ({ browser, image, failure }) => {
    element.hidden = browser !== undefined;
    install.disabled = image.installing;
    draw({ needed: image.needed, failure });
  });
  return element;
}
