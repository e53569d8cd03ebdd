/** What the page asks of the macOS window; pane/window answers. */
type HostMessage =
  "capture" | "release" | "drag" | `copy ${string}` | `share ${string}` | `${"save" | "upload"} ${string}`;

declare global {
  interface Window {
    webkit?: { messageHandlers?: { porthole?: { postMessage(message: HostMessage): void } } };
  }
}

/** Absent when the page runs in the person's own browser. */
export const nativeWindow = window.webkit?.messageHandlers?.porthole;

export const onMac = nativeWindow !== undefined || navigator.platform.startsWith("Mac");

/** Call it during the person's key press or click, even if the text comes later. Empty text changes nothing. */
export async function copyText(text: string | Promise<string>): Promise<void> {
  if (nativeWindow) {
    const copied = await text;
    if (copied) nativeWindow.postMessage(`copy ${copied}`);
    return;
  }
  const blob = Promise.resolve(text).then((copied) =>
    copied ? new Blob([copied], { type: "text/plain" }) : Promise.reject(new Error("nothing to copy")),
  );
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch (failure) {
    if (await text) throw failure;
  }
}

export const canShare = nativeWindow !== undefined || "share" in navigator;

export function share(url: string): void {
  if (nativeWindow) nativeWindow.postMessage(`share ${url}`);
  // Dismissing the share sheet rejects the promise.
  else navigator.share({ url }).catch(() => undefined);
}

/** Asks the person for files, and hands them to post. The native window posts them to url by itself. */
export function chooseFiles(url: URL, multiple: boolean, post: (url: URL, files: FormData) => void): void {
  if (nativeWindow) {
    nativeWindow.postMessage(`upload ${url.search}&multiple=${multiple}`);
    return;
  }
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  input.addEventListener("change", () => {
    const files = new FormData();
    for (const file of input.files ?? []) files.append("file", file);
    post(url, files);
  });
  input.click();
}

export function saveFile(url: URL, name: string): void {
  if (nativeWindow) nativeWindow.postMessage(`save ${url.search}`);
  else Object.assign(document.createElement("a"), { href: url.href, download: name }).click();
}
