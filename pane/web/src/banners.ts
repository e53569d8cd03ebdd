import { button, el, whenChanged } from "./dom";
import type { Harness } from "./harness";
import { type IconName, icon, iconButton } from "./icons";

function banner(kind: string, name: IconName, ...children: (Node | string)[]): HTMLElement {
  return el("div", { class: `banner ${kind}` }, icon(name), ...children);
}

const message = (text: string) => el("span", { class: "message" }, text);

/** The lines over the top of the page: the picker, the agent's question, and refusals. */
export function banners(harness: Harness): HTMLElement {
  const [pick, question, notice] = [el("div"), el("div"), el("div")];
  const cancelPick = () => harness.send({ cancelPick: true });
  let countdown: number | undefined;

  const drawPick = whenChanged((ends: number) => {
    clearInterval(countdown);
    if (!ends) return pick.replaceChildren();
    const left = el("span", { class: "countdown", role: "timer", "aria-live": "off" });
    const tick = () => left.replaceChildren(`${Math.max(0, Math.ceil((ends - Date.now()) / 1000))} s`);
    tick();
    countdown = window.setInterval(tick, 250);
    const cancel = button({ class: "push", title: "Cancel (Escape)" }, cancelPick, "Cancel");
    pick.replaceChildren(banner("accent", "pointer", message("Click an element"), left, cancel));
  });
  const drawQuestion = whenChanged((text: string) => {
    const done = button({ class: "push default" }, () => harness.send({ done: true }), "Done");
    const words = el("span", { class: "message" }, el("b", {}, "The agent asks"), el("br"), text);
    question.replaceChildren(...(text ? [banner("question", "person", words, done)] : []));
  });
  const drawNotice = whenChanged((text: string) => {
    const dismiss = iconButton("close", "Dismiss", () => notice.replaceChildren());
    notice.replaceChildren(...(text ? [banner("warning", "warning", message(text), dismiss)] : []));
  });

  harness.on("state", (state) => {
    drawPick(state.browser?.pickEnds ?? 0);
    drawQuestion(state.question);
    drawNotice(state.browser?.notice ?? "");
  });
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape" || !harness.state?.open || !harness.state.browser?.pickEnds) return;
      // In the terminal, Escape would also interrupt the agent.
      event.stopPropagation();
      cancelPick();
    },
    { capture: true },
  );
  return el("div", { class: "banners", role: "status" }, pick, question, notice);
}

const toastTime = 6000;

/** Short messages for the whole window: failures, a harness that has gone, and an agent behind a closed browser. */
export function toasts(harness: Harness): HTMLElement {
  const start = button({ class: "push" }, () => void harness.post("start"), "Start");
  const gone = banner("warning", "warning", message("Porthole is not running. Waiting for it…"), start);
  const failures = el("div");
  const element = el("div", { class: "toasts", role: "alert" }, failures);
  let timer: number | undefined;
  harness.on("connected", (connected) => (connected ? gone.remove() : gone.isConnected || element.append(gone)));
  const show = button({ class: "push default" }, () => harness.send({ open: true }), "Show Browser");
  const waiting = banner("question", "person", message("The agent is waiting for you."), show);
  const drawWaiting = whenChanged((shown: boolean) => (shown ? element.append(waiting) : waiting.remove()));
  harness.on("state", ({ open, workspaces, selected }) => {
    drawWaiting(!open && workspaces.some(({ id, waiting }) => id === selected && waiting));
  });
  harness.on("failure", (text) => {
    failures.replaceChildren(banner("warning", "warning", message(text)));
    clearTimeout(timer);
    timer = window.setTimeout(() => failures.replaceChildren(), toastTime);
  });
  return element;
}
