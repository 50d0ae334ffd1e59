import { lazy, Suspense } from "react";
import { piecesOf, type Piece } from "@/lib/math";

// Most pages have no formula.
const Katex = lazy(() => import("./katex"));

export function Formula({ piece }: { piece: Piece }) {
  return (
    <Suspense fallback={piece.source}>
      <Katex piece={piece} />
    </Suspense>
  );
}

/** The lines of a fenced block, or undefined for code within a line. */
export function linesIn({ source }: Piece) {
  return /^(?:```|~~~)[^\n]*\n([\s\S]*?)\n?[ \t]*(?:```|~~~)?$/.exec(source)?.[1];
}

export const CODE_BLOCK =
  "bg-inset my-2 block overflow-x-auto rounded-lg p-3 font-mono text-xs leading-5 whitespace-pre";

export function Shown({ piece }: { piece: Piece }) {
  if (piece.kind === "formula") return <Formula piece={piece} />;
  if (piece.kind === "text") return piece.source;
  const lines = linesIn(piece);
  return lines === undefined ? (
    <code className="bg-inset rounded px-1 text-[0.9em]">{piece.source.replace(/^`+|`+$/g, "")}</code>
  ) : (
    <code tabIndex={0} className={CODE_BLOCK}>
      {lines}
    </code>
  );
}

/** Plain text, in which only formulas and code are rendered. */
export function Inline({ text }: { text: string }) {
  return piecesOf(text).map((piece, index) => <Shown key={index} piece={piece} />);
}
