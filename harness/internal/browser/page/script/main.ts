// The helper that runs in an isolated world of every document. The page can neither see nor change it.

import type { Aim } from "./aim";
import { keepDraft, noteMutations } from "./changes";
import type { Field } from "./fields";
import { listenFirst } from "./guard";
import { candidates, dismissCandidates } from "./hosts";
import { adoptListened, dismissSuspicion, suspectsListeners } from "./listeners";
import { installAliases } from "./members";
import { methods } from "./methods";
import { askForWakeUp, watch, watchMutations } from "./mutations";
import { type Pulse, sampleTimers } from "./pulse";
import { elementOf, Gone, Refusal, setDocumentNumber, setOwner } from "./refs";
import { adoptClosedRoot } from "./tree";
import { quote } from "./words";

type Method = keyof typeof methods;

/** See question.go. */
interface Header {
  document: number;
  call: number;
  told: number;
  handled: number;
  walks: boolean;
}

let offered: { call: number; hosts: Element[] } | undefined;

interface Question {
  method: Method;
  args: unknown[];
}

/** The harness sends the questions that it expects to have next. They are answered while things go as it expects. */
const asExpected: Partial<Record<Method, (value: never, ...args: never[]) => boolean>> = {
  pulse: ({ timers, animating, download, blank }: Pulse) => !(timers || animating || download || blank),
  field: (found: Field | undefined, id: number) => found?.id === id && found.kind === "text" && found.type !== "number",
  aim: ({ obstacle }: Aim) => !obstacle,
};

async function answer({ method, args }: Question): Promise<{ value?: unknown; gone?: true; refusal?: string }> {
  try {
    return { value: await (methods[method] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (error instanceof Gone) return { gone: true };
    return {
      refusal: error instanceof Refusal ? error.message : `The page could not be read: ${quote(String(error), 200)}`,
    };
  }
}

/** The connection cuts a long string. */
function inPieces(text: string): string[] {
  return text.match(/.{1,30000}/gsu) ?? [];
}

/** Returns the answers as JSON, then the elements that may have closed roots if the last question walks the page. */
async function call(header: Header, questions: Question[]): Promise<string | unknown[]> {
  setDocumentNumber(header.document);
  keepDraft(header.told);
  if (offered?.call === header.handled) {
    dismissCandidates(offered.hosts);
    dismissSuspicion();
    offered = undefined;
  }
  watch();
  const answers = [];
  for (const question of questions) {
    const given = await answer(question);
    answers.push(given);
    const expects = asExpected[question.method] as ((...args: unknown[]) => boolean) | undefined;
    if (!("value" in given) || expects?.(given.value, ...question.args) === false) break;
  }
  // What stirred during the call has used up its wake-up.
  askForWakeUp();
  const surveyed = header.walks && answers.length === questions.length;
  const hosts = surveyed ? candidates() : [];
  if (surveyed) offered = { call: header.call, hosts };
  const text = JSON.stringify({ answers, listeners: surveyed && suspectsListeners() });
  // DevTools keeps a handle to a list, and sends a string twice.
  return hosts.length === 0 && text.length < 4000 ? text : [...inPieces(text), ...hosts];
}

installAliases();
listenFirst();
sampleTimers();
watchMutations(noteMutations);
Object.defineProperty(globalThis, "porthole", {
  configurable: true,
  value: { call, elementOf, adoptClosedRoot, adoptListened, setOwner },
});
