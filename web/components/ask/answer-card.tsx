"use client";

import { useEffect, useRef } from "react";
import { CopyButton, Standing, Warnings } from "@/components/parts";
import { ClosestText, Quotes } from "@/components/quotes";
import { Question, Trail } from "@/components/steps";
import type { Answer } from "@/lib/types";
import { counted, placeOf } from "@/lib/words";
import { Marks } from "./marks";

const SHORT_ANSWER = 80;
const NEXT_STEPS: Record<NonNullable<Answer["reason"]>, string> = {
  not_found: "This text does not answer the question. Try other words, or add the document that does.",
  unsupported: "This text does not settle the question. Read it, or ask in other words.",
  conflict: "Read both quotes, then correct or remove the document that is wrong.",
  partial:
    "The quotes below support a part of what you asked. Add the document that has the rest, or ask for it alone.",
  language: "The models can judge only English. Ask in English, of English documents.",
};
const NOTHING_FOUND = "Nothing was found in the documents. Try other words, or add the document that answers this.";
const ASKS_BACK = "so say which one you mean.";

function nextStep({ reason, leads, text }: Answer) {
  if (text.endsWith(ASKS_BACK)) return "Type which one below.";
  if (!leads.length && (reason === "not_found" || reason === "unsupported")) {
    return reason === "not_found" ? NOTHING_FOUND : null;
  }
  return reason && NEXT_STEPS[reason];
}

export function AnswerCard({ answer, isLatest }: { answer: Answer; isLatest: boolean }) {
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isLatest) card.current?.scrollIntoView({ block: "nearest" });
  }, [isLatest]);
  const citations = answer.claims.flatMap((claim) => claim.citations);
  const copied = [answer.text, ...citations.map((each) => `“${each.quote}” (${placeOf(each)})`)].join("\n");
  const healing = answer.attempts > 1 ? `, over ${counted(answer.attempts, "attempt")}` : ", at the first attempt";

  return (
    <article ref={card} className="scroll-mt-20 scroll-mb-28 space-y-3">
      <Question text={answer.question} readAs={answer.interpreted_as} />
      <div className="glass space-y-3 p-5">
        <div className="-mt-1 flex flex-wrap items-center gap-2 *:last:ml-auto">
          <Standing {...answer} />
          <CopyButton text={copied} what="answer" />
        </div>
        <p
          role="status"
          className={`whitespace-pre-wrap ${answer.text.length < SHORT_ANSWER ? "text-2xl font-medium" : "leading-7"}`}
        >
          {answer.text}
        </p>
        <Quotes quotes={citations} />
        {answer.reason === "conflict" ? (
          <Quotes title={answer.text.endsWith(ASKS_BACK) ? "These both fit" : "These disagree"} quotes={answer.leads} />
        ) : (
          <ClosestText title="Closest text, not confirmed" leads={answer.leads} />
        )}
        {nextStep(answer) && <p className="text-soft text-sm">{nextStep(answer)}</p>}
        {answer.reason === "unsupported" && <p className="text-soft text-sm">{answer.remarks}</p>}
        <Warnings warnings={answer.warnings} />
        <Marks answer={answer} />
        <Trail summary={`How it got here: ${counted(answer.steps.length, "step")}${healing}`} steps={answer.steps} />
      </div>
    </article>
  );
}
