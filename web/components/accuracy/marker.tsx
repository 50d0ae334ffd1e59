"use client";

import { useEffect, useRef, useState } from "react";
import useSWR from "swr";
import { AnswerCard } from "@/components/ask/answer-card";
import { Correction, useMarking } from "@/components/ask/marks";
import { useKeys } from "@/components/keys";
import { Failure } from "@/components/messages";
import type { Answer, AnswerReview } from "@/lib/types";

/** One key marks the answer that is shown, and brings the next. */
export function Marker({ sample }: { sample: AnswerReview[] }) {
  const firstOpen = sample.findIndex((review) => review.right === null);
  const [at, setAt] = useState(firstOpen < 0 ? sample.length : firstOpen);
  const top = useRef<HTMLDivElement>(null);
  const { mark, error } = useMarking();
  const review: AnswerReview | undefined = sample[at];
  const shown = useSWR<Answer, Error>(review && `history/${review.answer_id}`);
  useSWR(sample[at + 1] && `history/${sample[at + 1].answer_id}`);
  const answer = shown.data;

  useEffect(() => {
    if (top.current!.getBoundingClientRect().top < 0) top.current!.scrollIntoView();
  }, [at]);

  function go(to: number) {
    setAt(Math.min(Math.max(to, 0), sample.length));
  }
  function say(right: boolean) {
    if (!answer) return;
    mark(answer.id, right, right ? "" : review?.correction);
    go(at + 1);
  }
  useKeys({ r: () => say(true), w: () => say(false), arrowleft: () => go(at - 1), arrowright: () => go(at + 1) });

  const open = sample.filter((each) => each.right === null).length;
  return (
    <div ref={top} className="scroll-mt-16 space-y-3 md:scroll-mt-3">
      <div className="glass bg-paper sticky top-17 z-5 flex flex-wrap items-center gap-2 p-2 pl-4 md:top-3">
        <p className="mr-auto text-sm max-sm:w-full">
          {!review
            ? open
              ? `${open} passed over, which count as wrong.`
              : `All ${sample.length} are marked.`
            : `${at + 1} of ${sample.length}. ${answer?.status === "no_answer" ? "Is it right not to answer?" : "Is this right?"}`}
        </p>
        {review &&
          [true, false].map((right) => (
            <button
              key={String(right)}
              className="button"
              aria-pressed={review.right === right}
              disabled={!answer}
              onClick={() => say(right)}
            >
              {right ? "Right" : "Wrong"} <kbd aria-hidden>{right ? "R" : "W"}</kbd>
            </button>
          ))}
        {!review && open > 0 && (
          <button className="button" onClick={() => go(firstOpen)}>
            Mark them
          </button>
        )}
        <button className="button plain" aria-label="Back" disabled={!at} onClick={() => go(at - 1)}>
          ←
        </button>
        <button className="button plain" aria-label="Next" disabled={!review} onClick={() => go(at + 1)}>
          →
        </button>
      </div>
      <Failure error={error ?? shown.error} />
      {answer && (
        <AnswerCard key={answer.id} answer={answer}>
          {review?.right === false && <Correction review={review} />}
        </AnswerCard>
      )}
    </div>
  );
}
