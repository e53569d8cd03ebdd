import { button, el, onEscape, onSubmit, whenChanged } from "./dom";
import { type Harness, route } from "./harness";
import { chooseFiles } from "./host";
import type { Picture } from "./picture";
import type { Prompt, PromptKind } from "./protocol";

const wording: Record<PromptKind, { title: (origin: string) => string; accept: string }> = {
  alert: { title: (origin) => `${origin} says`, accept: "OK" },
  confirm: { title: (origin) => `${origin} asks`, accept: "OK" },
  prompt: { title: (origin) => `${origin} asks`, accept: "OK" },
  beforeunload: { title: () => "Leave this page? Changes may not be saved.", accept: "Leave" },
  signin: { title: (origin) => `Sign in to ${origin}`, accept: "Sign In" },
  file: { title: (origin) => `${origin} asks for a file`, accept: "Choose File…" },
  files: { title: (origin) => `${origin} asks for files`, accept: "Choose Files…" },
};

/** What a page waits for, as a sheet over that page alone: a page cannot block the terminal, or take its keyboard. */
export function prompts(harness: Harness, picture: Picture): HTMLElement {
  const element = el("div", { class: "scrim", hidden: "" });
  const draw = whenChanged(({ prompt, tab }: { prompt: Prompt | undefined; tab: string }) => {
    const hadFocus = picture.element.contains(document.activeElement);
    element.hidden = !prompt;
    element.replaceChildren(...(prompt ? [sheet(harness, prompt, tab)] : []));
    if (!hadFocus) return;
    element.querySelector("input")?.select();
    (element.querySelector<HTMLElement>("input, .default") ?? picture.keyboard).focus();
  });
  harness.on("state", ({ browser }) => draw({ prompt: browser?.prompt, tab: browser?.selected ?? "" }));
  return element;
}

function sheet(harness: Harness, { kind, origin, message, default: value }: Prompt, tab: string): HTMLElement {
  const title = wording[kind].title(origin || "This page");
  const text = el("input", { class: "field", value, "aria-label": "Answer", autocomplete: "off" });
  const password = el("input", { class: "field", type: "password", "aria-label": "Password", placeholder: "Password" });
  const answer = (accept: boolean) =>
    harness.send({ answer: { tab, accept, text: text.value, password: password.value } });
  const form = el(
    "form",
    { class: "sheet", role: "alertdialog", "aria-label": title, "aria-describedby": "prompt-message" },
    el("h2", {}, title),
    el("p", { id: "prompt-message" }, message),
  );
  let accept = () => answer(true);

  if (kind === "prompt") form.append(text);
  if (kind === "signin")
    form.append(Object.assign(text, { ariaLabel: "User name", placeholder: "User name" }), password);
  if (kind === "file" || kind === "files") {
    const url = route("upload", { workspace: harness.state?.selected ?? "", tab });
    accept = () => chooseFiles(url, kind === "files", (to, files) => void harness.post(to, files));
  }
  const buttons = form.appendChild(el("div", { class: "buttons" }));
  if (kind !== "alert") buttons.append(button({ class: "push" }, () => answer(false), "Cancel"));
  buttons.append(el("button", { class: "push default" }, wording[kind].accept));
  onEscape(form, () => answer(false));
  return onSubmit(form, accept);
}
