"use client";

import { useEffect, useRef } from "react";
import { CopyButton, Standing, Warnings } from "@/components/parts";
import { Quotes } from "@/components/quotes";
import { Question, Trail } from "@/components/steps";
import type { Answer } from "@/lib/types";
import { counted, placeOf } from "@/lib/words";
import { Marks } from "./marks";

const SHORT_ANSWER = 80;
const NEXT_STEPS: Record<NonNullable<Answer["reason"]>, string> = {
  not_found: "Nothing in the documents answers this. Try other words, or add the document that does.",
  unsupported: "The closest text does not support an answer. Read it below, or ask in other words.",
  conflict: "Read both quotes, then correct or remove the document that is wrong.",
  partial:
    "The quotes below support a part of what you asked. Add the document that has the rest, or ask for it alone.",
  language: "The models can judge only English. Ask in English, of English documents.",
};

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
          className={`whitespace-pre-line ${answer.text.length < SHORT_ANSWER ? "text-2xl font-medium" : "leading-7"}`}
        >
          {answer.text}
        </p>
        {answer.reason && <p className="text-soft text-sm">{NEXT_STEPS[answer.reason]}</p>}
        {answer.reason === "unsupported" && <p className="text-soft text-sm">{answer.remarks}</p>}
        <Quotes quotes={citations} />
        <Quotes
          title={answer.reason === "conflict" ? "These disagree" : "Closest text, not confirmed"}
          quotes={answer.leads}
        />
        <Warnings warnings={answer.warnings} />
        <Marks answer={answer} />
        <Trail summary={`How it got here: ${counted(answer.steps.length, "step")}${healing}`} steps={answer.steps} />
      </div>
    </article>
  );
}
