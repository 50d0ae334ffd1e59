import katex from "katex";
import "katex/contrib/mhchem";
import "katex/dist/katex.min.css";
import type { Piece } from "@/lib/math";

function typeset({ tex, isDisplayed }: Piece) {
  try {
    return katex.renderToString(tex!, { displayMode: isDisplayed, maxSize: 10, strict: false });
  } catch {
    return undefined;
  }
}

/** What is no LaTeX after all is shown as it was written. KaTeX's own HTML runs and loads nothing. */
export default function Katex({ piece }: { piece: Piece }) {
  const html = typeset(piece);
  if (!html) return piece.source;
  const scrolls = piece.isDisplayed ? { tabIndex: 0, className: "block overflow-x-auto overflow-y-hidden" } : {};
  return <span {...scrolls} dangerouslySetInnerHTML={{ __html: html }} />;
}
