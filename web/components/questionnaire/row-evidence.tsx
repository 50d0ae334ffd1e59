"use client";

import { Message } from "@/components/messages";
import { Quotes } from "@/components/quotes";
import { useOpenSource } from "@/components/source/source-panel";
import { Standing } from "@/components/standing";
import type { Claim } from "@/lib/types";
import { placeOf } from "@/lib/words";
import { hasAnswer, knownOf } from "./answers";
import { textOf, type DeskRow } from "./desk";

interface Props {
  row: DeskRow;
  onUse: (sentence: Claim) => void;
}

export function RowEvidence({ row, onUse }: Props) {
  const { citations } = textOf(row);
  const known = knownOf(row);
  const isUsed = ({ citations: own }: Claim) =>
    own.every((quote) => citations.some((each) => each.version === quote.version && each.start === quote.start));
  const offered = row.closest.map((sentence, at) =>
    isUsed(sentence) && !known ? null : <Sentence key={at} number={at + 1} sentence={sentence} onUse={onUse} />,
  );
  const heading = row.status === "conflict" ? "These disagree" : "Closest text, not confirmed";
  return (
    <div className="space-y-3 text-sm">
      {row.confidence && row.confidence !== "LOW" && !row.draft && !row.flag && (
        <Standing {...row} confidence={row.confidence} />
      )}
      {known && (
        <>
          <h3 className="text-soft text-xs font-medium">Known</h3>
          <Sentence number={0} sentence={known} onUse={onUse} />
        </>
      )}
      {row.missing.length > 0 && (
        <p>
          <span className="text-warn font-medium">Missing: </span>
          {row.missing.join("; ")}
        </p>
      )}
      {!row.missing.length && (
        <p className="text-soft text-xs">
          <Message text={summaryOf(row)} />
        </p>
      )}
      {!known && <Quotes title="Evidence" quotes={citations} />}
      {offered.some(Boolean) && (
        <div className="space-y-2">
          <h3 className="text-soft text-xs font-medium">{hasAnswer(row) ? "Other close text" : heading}</h3>
          {offered}
        </div>
      )}
    </div>
  );
}

function summaryOf(row: DeskRow) {
  if (row.status !== "no answer" || !/^No (passage answers|answer passed)/.test(row.remarks)) return row.remarks;
  return row.closest.length
    ? "Nothing is confirmed. If a sentence below settles it, use it."
    : "Nothing in the documents bears on this. It needs someone who knows.";
}

function Sentence({ number, sentence, onUse }: { number: number; sentence: Claim } & Pick<Props, "onUse">) {
  const open = useOpenSource();
  const quote = sentence.citations.at(-1);
  return (
    <div className="border-soft flex items-start gap-2 rounded-xl border border-dashed p-3">
      <button className="min-w-0 flex-1 rounded text-left" onClick={() => quote && open(quote)}>
        {sentence.text}
        {quote && <span className="text-accent mt-1.5 block text-xs font-medium">{placeOf(quote)}</span>}
      </button>
      <button
        className="button shrink-0"
        aria-label={number ? `Use ${number}: this sentence` : "Use 0: what is known"}
        onClick={() => onUse(sentence)}
      >
        Use <kbd aria-hidden>{number}</kbd>
      </button>
    </div>
  );
}
