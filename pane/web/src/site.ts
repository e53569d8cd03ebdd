import { el } from "./dom";
import { popover } from "./floating";
import type { Harness } from "./harness";
import { icon } from "./icons";
import type { Certificate, Site } from "./protocol";

export async function showSite(harness: Harness, anchor: DOMRect): Promise<void> {
  const { site } = await harness.ask({ site: true });
  if (!site) return;
  const title = el("h2", { class: "row" }, icon(site.trusted ? "lock" : "info"), site.origin || "This page");
  const chain = el("ol", { class: "chain", "aria-label": "Certificate chain" }, ...site.certificates.map(certificate));
  popover("Site information", anchor, title, el("p", { class: "secondary" }, verdict(site)), chain);
}

function verdict({ trusted, certificates }: Site): string {
  if (certificates.length === 0) return "The connection is not encrypted.";
  if (trusted) return "The connection is encrypted, and the certificate is valid.";
  return "The connection is encrypted, but no trusted authority vouches for the certificate.";
}

function certificate({ subject, issuer, names, expires, sha256 }: Certificate): HTMLElement {
  const facts = { "Issued by": issuer, Names: names.join(", "), Expires: expires, "SHA-256": sha256 };
  const rows = Object.entries(facts).flatMap(([name, fact]) => (fact ? [el("dt", {}, name), el("dd", {}, fact)] : []));
  return el("li", {}, el("b", {}, subject), el("dl", {}, ...rows));
}
