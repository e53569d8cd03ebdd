// Nothing shows that a page waits for IndexedDB or reads a file. But its requests and ours take turns,
// so after a few of ours, a short chain of the page's has ended too.

import { after } from "./tasks";

const turns = 10;
const longestMs = 300;

const mostBytes = 20e6;

let inUse = false;
let chosen: File[] = [];

export function noteFiles(event: Event): void {
  const [input] = event.composedPath();
  if (input instanceof HTMLInputElement && input.files) chosen = [...input.files];
}

async function readAlong(files: File[]): Promise<void> {
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) return;
  for (let turn = 0; turn < 3; turn++) await Promise.all(files.map((file) => file.arrayBuffer()));
}

async function takeTurns(): Promise<void> {
  for (let turn = 0; turn < (inUse ? turns : 3); turn++) {
    const databases = await indexedDB.databases();
    inUse ||= databases.length > 0;
  }
}

/** A page that is not known to store anything is asked only on suspicion. Returns whether it was. */
export async function awaitStorage(suspected: boolean): Promise<boolean> {
  const files = chosen.splice(0);
  if (!inUse && !suspected && files.length === 0) return false;
  // A document with no origin of its own is refused storage.
  await Promise.race([
    Promise.allSettled([takeTurns(), readAlong(files)]),
    new Promise<void>((resolve) => after(longestMs, resolve)),
  ]);
  return true;
}
