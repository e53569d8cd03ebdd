import { button, el, redraw, whenChanged } from "./dom";
import type { Harness } from "./harness";
import { icon } from "./icons";
import type { Activity, PaneWorkspace } from "./protocol";

/** The workspaces, and below them what the selected one's agent has been doing. */
export function sidebar(harness: Harness, select: (id: string) => void): HTMLElement {
  const workspaces = el("ul", { class: "workspaces" });
  const calls = el("ol", { class: "calls" });
  const activity = el("section", { "aria-label": "Agent activity" }, el("h2", {}, "Agent activity"), calls);

  const drawWorkspaces = whenChanged(({ all, selected }: { all: PaneWorkspace[]; selected: string }) => {
    redraw(
      workspaces,
      all.map((workspace) => workspaceRow(workspace, workspace.id === selected, select)),
    );
  });
  const drawActivity = whenChanged((recent: Activity[]) => {
    activity.hidden = recent.length === 0;
    calls.replaceChildren(...recent.map(callRow));
  });
  harness.on("state", (state) => {
    drawWorkspaces({ all: state.workspaces, selected: state.selected });
    drawActivity(state.activity);
  });

  const list = el("nav", { "aria-label": "Workspaces" }, el("h2", {}, "Workspaces"), workspaces);
  return el("aside", { class: "sidebar", tabindex: "-1" }, el("div", { class: "title-bar" }), list, activity);
}

function workspaceRow(workspace: PaneWorkspace, current: boolean, select: (id: string) => void): HTMLElement {
  const { id, name, folder, working, waiting } = workspace;
  const attributes = { title: folder, "aria-current": `${current}`, "data-key": id };
  const row = button(attributes, () => select(id), icon("folder"), el("span", { class: "grow" }, name));
  if (waiting) row.append(el("span", { class: "dot waiting", role: "img", "aria-label": "waiting for you" }));
  else if (working) row.append(el("span", { class: "dot", role: "img", "aria-label": "working" }));
  return el("li", {}, row);
}

function callRow({ tool, subject, running, failed }: Activity): HTMLElement {
  const words = tool.replace(/^browser_/, "").replaceAll("_", " ");
  const status = el(
    "span",
    { class: failed ? "failure" : "", role: "img", "aria-label": running ? "running" : failed ? "failed" : "done" },
    running ? el("span", { class: "spinner" }) : icon(failed ? "close" : "check"),
  );
  return el("li", { title: subject }, status, el("b", {}, words), el("span", { class: "grow" }, subject));
}
