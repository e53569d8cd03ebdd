// Tells the harness what is typed as a password, so that it is masked wherever the page repeats it.

import { tellHarness } from "./binding";
import { idOf } from "./refs";
import { isSecret } from "./roles";
import { focused } from "./tree";

export function noteSecret(event: Event): void {
  const [origin] = event.composedPath();
  const field = origin instanceof HTMLInputElement ? origin : focused();
  if (field instanceof HTMLInputElement && isSecret(field))
    tellHarness({ field: idOf(field), secret: field.value.slice(0, 200), entered: event.type === "change" });
}
