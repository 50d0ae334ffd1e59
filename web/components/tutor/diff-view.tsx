"use client";

import { useState } from "react";
import { CODE_BLOCK, linesIn, Shown } from "@/components/inline";
import { piecesOf, type Piece } from "@/lib/math";
import type { Diff } from "@/lib/types";
import { counted } from "@/lib/words";

const WORDS_AROUND = 8;
const CHANGES = {
  removed: { Tag: "del", colour: "bg-red-500/20 [&_.base]:line-through" },
  added: { Tag: "ins", colour: "bg-green-500/25 no-underline" },
} as const;

/** A formula or a piece of code is one word. Markdown's bold is left out. */
function wordsIn(text: string): Piece[] {
  return piecesOf(text).flatMap((piece) =>
    piece.kind === "text"
      ? (piece.source.replace(/(?<![\w)])\*\*|\*\*(?![\w(])/g, "").match(/\s*\S+\s*|\s+/g) ?? []).map((source) => ({
          ...piece,
          source,
        }))
      : piece,
  );
}

const shown = (words: Piece[]) => words.map((piece, index) => <Shown key={index} piece={piece} />);

/** The text as it now stands, with each old word beside the new one. */
export function DiffView({ diff: { runs }, title, id }: { diff: Diff; title: string; id?: string }) {
  if (runs.every((run) => run.kind === "kept")) return null;
  return (
    <details id={id} className="border-line scroll-mt-20 border-t pt-2">
      <summary className="text-soft rounded py-1 text-sm">{title}</summary>
      <div className="pt-2 text-sm leading-7 whitespace-pre-wrap">
        {runs.map(({ kind, text }, index) => {
          if (kind === "kept") return <Kept key={index} words={wordsIn(text)} />;
          const other = runs[kind === "removed" ? index + 1 : index - 1];
          return (
            <Changed key={index} kind={kind} text={text} other={other?.kind === "kept" ? "" : (other?.text ?? "")} />
          );
        })}
      </div>
    </details>
  );
}

function Kept({ words }: { words: Piece[] }) {
  const [isOpen, setOpen] = useState(words.length <= 3 * WORDS_AROUND);
  if (isOpen) return shown(words);
  return (
    <>
      {shown(words.slice(0, WORDS_AROUND))}
      <button className="bg-inset text-soft mr-1 rounded-full px-2 text-xs leading-6" onClick={() => setOpen(true)}>
        {counted(words.length - 2 * WORDS_AROUND, "word")} unchanged
      </button>
      {shown(words.slice(-WORDS_AROUND))}
    </>
  );
}

/** In a block of code, only the lines that the `other` text lacks are marked. */
function Changed({ kind, text, other }: { kind: keyof typeof CHANGES; text: string; other: string }) {
  const { Tag, colour } = CHANGES[kind];
  const same = new Set(other.split("\n"));
  return piecesOf(text).map((piece, index) => {
    const lines = piece.kind === "code" ? linesIn(piece)?.split("\n") : undefined;
    if (!lines) {
      return piece.source.trim() ? (
        <Tag
          key={index}
          className={`rounded-sm ${colour} ${piece.isDisplayed ? "block" : "has-[.katex]:inline-block"}`}
        >
          {shown(wordsIn(piece.source))}
        </Tag>
      ) : (
        piece.source
      );
    }
    return (
      <code key={index} tabIndex={0} className={CODE_BLOCK}>
        {lines.map((line, at) =>
          same.has(line) ? (
            `  ${line}\n`
          ) : (
            <Tag key={at} className={`block w-max min-w-full no-underline ${colour}`}>
              {kind === "added" ? "+" : "−"} {line}
            </Tag>
          ),
        )}
      </code>
    );
  });
}
