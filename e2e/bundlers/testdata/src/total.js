import { createElement } from "react";

// The bundler rewrites the import above, which shifts these lines.
export function total(cart) {
  return createElement("b", null, cart.items.length);
}

document.querySelector("button").onclick = () => total({});
