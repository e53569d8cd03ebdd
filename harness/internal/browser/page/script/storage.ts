// Nothing shows that a page waits for IndexedDB. But its requests and ours take turns on one thread,
// so after a few of ours, a short chain of the page's has ended too.

import { after } from "./tasks";

const turns = 10;
const longestMs = 300;

let inUse = false;

async function takeTurns(): Promise<void> {
  for (let turn = 0; turn < (inUse ? turns : 3); turn++) {
    const databases = await indexedDB.databases();
    inUse ||= databases.length > 0;
  }
}

/** A page that is not known to store anything is asked only on suspicion. Returns whether it was. */
export async function awaitStorage(suspected: boolean): Promise<boolean> {
  if (!inUse && !suspected) return false;
  // A document with no origin of its own is refused storage.
  await Promise.race([takeTurns().catch(() => {}), new Promise<void>((resolve) => after(longestMs, resolve))]);
  return true;
}
