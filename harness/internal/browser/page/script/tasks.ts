// Waits that use none of the page's timer ids.

type TaskOptions = { priority?: "background"; delay?: number };
const tasks = (globalThis as unknown as { scheduler: { postTask(run: () => void, options: TaskOptions): void } })
  .scheduler;

export function after(delay: number, run: () => void): void {
  tasks.postTask(run, { delay });
}

/** Resolves once the tasks that are already queued have run. */
export function queuedTasks(): Promise<void> {
  return new Promise((resolve) => {
    tasks.postTask(resolve, { priority: "background" });
    after(50, resolve);
  });
}

let scripted: boolean | undefined;

/** Callbacks never run in a frame that is sandboxed without scripts. */
export function runsScripts(): boolean {
  scripted ??= !matchMedia("(scripting: none)").matches;
  return scripted;
}
