// Prints a value for browser_evaluate. This alone runs in the page's own world, where the value lives,
// so it is a function that leaves nothing behind and leans on few built-ins that a page may have replaced.

/** The harness declares this in the function that it wraps around the bundle. */
declare const job: { value: unknown; limit: number; text?: string };

function printed(root: unknown, limit: number): string {
  const ancestors: object[] = [];
  let size = 0;
  let cut = false;

  const quote = (text: string): string => {
    const kept = text.length > limit ? text.slice(0, limit) : text;
    const escaped = kept.replace(/["\\\p{Cc}]/gu, (sign) => {
      if (sign === '"' || sign === "\\") return `\\${sign}`;
      return sign === "\n" ? "\\n" : `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
    });
    return `"${escaped}"`;
  };

  const list = (open: string, count: number, item: (index: number) => string, close: string): string => {
    let text = open;
    for (let index = 0; index < count; index++) {
      if (size > limit) {
        cut = true;
        return `${text},…${count - index} more of ${count}${close}`;
      }
      size++;
      text += (index ? "," : "") + item(index);
    }
    return text + close;
  };

  const node = (value: Node): string => {
    if (!(value instanceof Element)) return `${value.nodeName} ${quote((value.nodeValue ?? "").slice(0, 200))}`;
    let tag = `<${value.localName}`;
    for (const { name, value: text } of value.attributes) {
      tag += ` ${name}=${name === "value" && value.matches("[type=password i]") ? '"***"' : quote(text.slice(0, 100))}`;
    }
    const text = (value.textContent ?? "").slice(0, 1000).replace(/\s+/g, " ").trim();
    return `${tag}>${text.length > 100 ? `${text.slice(0, 100)}…` : text}</${value.localName}>`;
  };

  const leaf = (value: unknown): string | undefined => {
    if (typeof value === "string") {
      if (value.length <= limit - size) return quote(value);
      cut = true;
      return `${quote(value.slice(0, limit > size ? limit - size : 0))}…of ${value.length} characters`;
    }
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value === null) return String(value);
    if (value instanceof Node) return node(value);
    if (value instanceof Window) return "[Window]";
    if ("then" in value && typeof value.then === "function") return "[Promise]";
    if (value instanceof Error) return `[${value.name}: ${quote(value.message)}]`;
    if (value instanceof RegExp) return String(value);
    for (const ancestor of ancestors) if (ancestor === value) return "[circular]";
    return ancestors.length > 40 ? "[nested too deep]" : undefined;
  };

  const composite = (value: object): string => {
    if ("toJSON" in value && typeof value.toJSON === "function" && !("length" in value)) return show(value.toJSON());
    if (Symbol.iterator in value && !("next" in value)) {
      const items = "length" in value ? (value as ArrayLike<unknown>) : [...(value as Iterable<unknown>)];
      const tag = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
      const kind = tag === "Map" || tag === "Set" ? tag : "";
      return list(`${kind}[`, items.length, (index) => show(items[index]), "]");
    }
    // Platform objects keep their fields on the prototype.
    const keys: string[] = [];
    for (const key in value) keys[keys.length] = key;
    const field = (index: number): string => {
      const key = keys[index] as keyof typeof value;
      size += String(key).length;
      try {
        return `${quote(key)}:${show(value[key])}`;
      } catch {
        return `${quote(key)}:[its getter throws]`;
      }
    };
    return list("{", keys.length, field, "}");
  };

  const show = (value: unknown): string => {
    const depth = ancestors.length;
    try {
      const text = leaf(value);
      size += text?.length ?? 2;
      if (text !== undefined) return text;
      ancestors[depth] = value as object;
      return composite(value as object);
    } catch {
      return "[unreadable]";
    } finally {
      ancestors.length = depth;
    }
  };

  const text = show(root);
  return cut ? `${text}\n(The value was cut. Evaluate a slice of it for the rest.)` : text;
}

job.text = printed(job.value, job.limit);
