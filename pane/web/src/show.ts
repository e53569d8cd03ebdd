import type { Browser } from "./browser";
import { whenChanged } from "./dom";
import type { Harness } from "./harness";
import type { Show } from "./protocol";

/** Keeps the harness told of this pane's workspace, visibility and room. Returns what selects a workspace. */
export function reportShow(harness: Harness, { page, devTools }: Browser): (workspace: string) => void {
  const send = whenChanged((show: Show | undefined) => show && harness.send({ show }));
  const report = () =>
    send({
      workspace: sessionStorage.getItem("workspace") ?? "",
      visible: document.visibilityState === "visible",
      page: page.room,
      devTools: devTools.room,
      scale: devicePixelRatio,
    });
  const watchScale = () => {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchScale, { once: true });
    report();
  };

  const sizes = new ResizeObserver(report);
  sizes.observe(page.element);
  sizes.observe(devTools.element);
  document.addEventListener("visibilitychange", report);
  watchScale();
  harness.on("connected", () => {
    send(undefined);
    report();
  });
  return (workspace) => {
    sessionStorage.setItem("workspace", workspace);
    report();
  };
}
