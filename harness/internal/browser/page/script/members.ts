// A form's field hides the member of the form that it is named after, in this world too.
// So the bundler gives the helper's uses of these members another name, which no page can know.

/** Each member's other name, as JSON. */
declare const ALIASES: string;

export function installAliases(): void {
  const aliases = Object.entries<string>(JSON.parse(ALIASES));
  const nodes = [Node, CharacterData, Element, HTMLElement, Document, DocumentFragment, ShadowRoot];
  for (const { prototype } of [...nodes, Range, MediaQueryList]) {
    for (const [member, alias] of aliases) {
      const descriptor = Object.getOwnPropertyDescriptor(prototype, member);
      if (descriptor) Object.defineProperty(prototype, alias, descriptor);
    }
  }
}
