import { button } from "./dom";

const circle = "M1.5 8a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0";
const paths = {
  back: "M10.2 2.8 5 8l5.2 5.2",
  forward: "M5.8 2.8 11 8l-5.2 5.2",
  up: "M3.5 10.2 8 5.7l4.5 4.5",
  down: "M3.5 5.8 8 10.3l4.5-4.5",
  reload: "M13 8.7A5 5 0 1 1 8 3.7h2M8.2 1.4l2.3 2.3L8.2 6",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 2.5v11M2.5 8h11",
  globe: `${circle}M8 1.5c-3.9 3.3-3.9 9.7 0 13M8 1.5c3.9 3.3 3.9 9.7 0 13M1.5 8h13`,
  more: `${circle}M5 8h.1M7.95 8h.1M10.9 8h.1`,
  info: `${circle}M8 7.5V11M8 5v.1`,
  download: `${circle}M8 4.7v6.3M5.4 8.5 8 11.1l2.6-2.6`,
  lock: "M4 7.2h8v6.3H4zM5.6 7.2V5a2.4 2.4 0 0 1 4.8 0v2.2",
  share: "M5.5 6H3.2v8.3h9.6V6h-2.3M8 10V1.7M5.7 3.8 8 1.5l2.3 2.3",
  folder: "M1.7 4a1 1 0 0 1 1-1h3l1.5 1.6h6.1a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H2.7a1 1 0 0 1-1-1zM1.7 7h12.6",
  settings:
    "M2 4.5h6.5M12.5 4.5H14M2 11.5h1.5M7.5 11.5H14M8.5 4.5a2 2 0 1 0 4 0a2 2 0 1 0-4 0M3.5 11.5a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  pointer: "M3.5 2.2 13 7.5l-4.2 1.3L7 13z",
  person: "M5.2 5a2.8 2.8 0 1 0 5.6 0a2.8 2.8 0 1 0-5.6 0M2.7 14c.5-5.2 10.1-5.2 10.6 0z",
  warning: "M8 2 14.5 13.5h-13zM8 6.5v3.2M8 11.6v.1",
  check: "M3.2 8.6 6.5 12l6.3-8",
};

export type IconName = keyof typeof paths;

export function icon(name: IconName): SVGSVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}

export function iconButton(name: IconName, label: string, press: () => void, keys = ""): HTMLButtonElement {
  const title = keys ? `${label} (${keys})` : label;
  return button({ class: "tool", "aria-label": label, title }, press, icon(name));
}
