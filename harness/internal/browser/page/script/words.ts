// Text from the page, made safe to show as data.

export function squeeze(text: string): string {
  return text.replace(/[\s\u200b]{2,}|[^\S ]|\u200b/g, " ").trim();
}

export function fold(text: string): string {
  return squeeze(text).normalize().toLowerCase();
}

export function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;
}

const lookalike = /(?<!\w)@(?=e\d)|[\u0085\u2028\u2029]/g;

/** Nothing in the result can close the quotes, start a line or pass for a ref. */
export function quote(text: string, limit = Number.POSITIVE_INFINITY): string {
  return JSON.stringify(clip(text, limit)).replace(
    lookalike,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function quoteList(items: string[], most: number): string {
  const shown = items.slice(0, most).map((item) => quote(item, 60));
  return shown.join(",") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** An id, a class or a role: left bare when it is plainly a name. */
export function token(text: string): string {
  return /^[\w-]{1,60}$/.test(text) ? text : quote(text, 60);
}

function bytesIn(text: string): number {
  return /\P{ASCII}/u.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** How many of the lines fit in a number of bytes, once their markers have become refs. */
export function fitting(lines: string[], bytes: number): number {
  let room = bytes;
  let count = 0;
  for (const line of lines) {
    room -= bytesIn(line) + (line.includes("\x01") ? 3 : 1);
    if (room < 0) break;
    count++;
  }
  return count;
}
