// What the harness can ask of a document.

import { aim, type Need, passTo } from "./aim";
import { beforeAction, beforeKey } from "./bearings";
import { attendTo, catchUp, changes } from "./changes";
import { awaitCopy, takeCopy } from "./clipboard";
import * as fields from "./fields";
import { choice, find, meetRoots } from "./find";
import { pointerReached, takeVerdict } from "./guard";
import { consider, doubtHosts } from "./hosts";
import { identify } from "./identify";
import { inspect } from "./inspect";
import { offer, showsChoice } from "./listbox";
import { markdown } from "./markdown";
import { nextFrame, pulse, resetPulse } from "./pulse";
import { type Request, read } from "./read";
import { elementOf, frameIn, idOf, ownerOf } from "./refs";
import { describe, isControl, tagOf } from "./roles";
import { expose, scene, unshown } from "./scene";
import { scrollBy } from "./scroll";
import { isInSight } from "./sight";
import { runsScripts } from "./tasks";
import { closest, elementAt, focused, isVisible, type Point, parentOf, topElement } from "./tree";
import { fold } from "./words";

/** An element for the harness, or the child frame in which to look further. */
function found(element: Element | undefined): { id: number; frame?: string; line: string } | undefined {
  if (!element) return undefined;
  consider(element);
  return { id: idOf(element), frame: frameIn(element), line: choice(element) };
}

function isShown(element: Element): boolean {
  return isVisible(element) && isInSight(element);
}

export const methods = {
  find,
  passTo: (frameId: string, point: Point, guarded: boolean) => passTo(ownerOf(frameId), point, guarded),
  aim: (id: number, need: Need) => aim(elementOf(id), need),
  verdict: () => ({ ...takeVerdict(), blind: !runsScripts() }),
  reached: () => pointerReached() || !runsScripts(),
  pulse,
  nextFrame,
  /** Gives only the next batch of suspected hosts. */
  moreHosts: () => null,
  changes,
  begin(bytes: number) {
    const late = catchUp(bytes);
    resetPulse();
    beforeAction();
    return late;
  },
  read: (ids: number[] | null, request: Request) => ({
    ...read(ids?.map(elementOf), { ...request, frames: request.frames ?? {} }),
    title: document.title.slice(0, 1000),
  }),
  check: (id: number) => ({ ...found(elementOf(id)), visible: isVisible(elementOf(id)) }),
  isShown: (id: number) => isShown(elementOf(id)),
  showsFrame: (frameId: string) => isShown(ownerOf(frameId)),
  at: (point: Point) => found(elementAt(point)),
  focused() {
    const element = focused();
    beforeKey();
    if (element && element !== document.body) attendTo(element, false);
    return element === document.body ? undefined : found(element);
  },
  whereabouts(id: number) {
    const element = elementOf(id);
    const parent = parentOf(element) ?? element;
    return { parent: idOf(parent), name: tagOf(parent), place: [...parent.children].indexOf(element) + 1 };
  },
  view: () => ({ x: innerWidth, y: innerHeight }),
  shows(text: string) {
    const top = topElement();
    const shown = top !== undefined && innerWidth > 1 && fold(markdown(top, {}, true)).includes(fold(text));
    if (!shown) doubtHosts(document);
    return shown;
  },
  root: () => idOf(document.documentElement),
  corners(id: number) {
    const { left, top, right, bottom } = elementOf(id).getBoundingClientRect();
    return [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y })));
  },
  reveal(id: number) {
    elementOf(id).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return describe(elementOf(id));
  },
  scrollBy: (id: number, by: Point | null) => scrollBy(id ? elementOf(id) : undefined, by ?? undefined),
  identify(id: number) {
    meetRoots(false);
    const element = elementOf(id);
    // Nobody means one stroke of an icon.
    return identify(element instanceof SVGElement ? (closest(element, isControl) ?? element) : element);
  },
  field: (id: number) => fields.field(elementOf(id)),
  focus: (id: number, caret: "all" | "end" | "keep") => fields.focus(elementOf(id), caret),
  held: (id: number) => fields.held(elementOf(id)).slice(0, 1_100_000),
  radio: (id: number, wanted: string) => found(fields.radio(elementOf(id), wanted)),
  segments: (id: number) => fields.segments(elementOf(id)),
  stage: (id: number, wanted: string) => fields.stage(elementOf(id) as HTMLInputElement, wanted),
  commit: fields.commit,
  awaitCopy,
  takeCopy,
  scene,
  unshown: (id: number) => unshown(elementOf(id)),
  expose: (id: number) => expose(elementOf(id)),
  inspect: (id: number) => inspect(elementOf(id)),
  offer: (id: number, wanted: string, partial: boolean) => offer(elementOf(id), wanted, partial),
  showsChoice: (id: number, label: string) => showsChoice(elementOf(id), label),
  takesMany: (id: number) => elementOf(id).matches("[multiple], [aria-multiselectable=true] *"),
  limits(id: number) {
    const [least, most] = ["min", "max"].map((end) =>
      Number.parseFloat(elementOf(id).getAttribute(`aria-value${end}`) ?? ""),
    );
    return { least, most };
  },
};
