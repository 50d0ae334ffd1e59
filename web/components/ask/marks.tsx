"use client";

import { ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { call } from "@/lib/api";
import { refresh, useAction } from "@/lib/hooks";
import type { Answer, AnswerReview } from "@/lib/types";

// Marks are sent one after another, so that the last one made is the one that stays.
let sending: Promise<unknown> = Promise.resolve();

export function useReviews() {
  return useSWR<AnswerReview[], Error>("reviews");
}

/** A mark shows at once. */
export function useMarking() {
  const { mutate } = useReviews();
  const { run, error } = useAction();
  function mark(answer_id: string, right: boolean | null, correction = "") {
    const marked = (all: AnswerReview[] = []) =>
      all.map((each) => (each.answer_id === answer_id ? { ...each, right, correction } : each));
    mutate(marked, { revalidate: false });
    const sent = (sending = sending
      .catch(() => {})
      .then(() => call(`history/${answer_id}/review`, "PUT", { right, correction })));
    return run(() => sent.finally(() => sending === sent && refresh("reviews", "calibration")));
  }
  return { mark, error };
}

export function Marks({ answer }: { answer: Answer }) {
  const review = useReviews().data?.find((each) => each.answer_id === answer.id);
  const { mark, error } = useMarking();
  return (
    <>
      {[true, false].map((right) => (
        <button
          key={String(right)}
          className="button plain"
          aria-label={right ? "Right" : "Wrong"}
          title={
            answer.status === "answered"
              ? `This is ${right ? "right" : "wrong"}`
              : `It is ${right ? "right" : "wrong"} not to answer`
          }
          aria-pressed={review?.right === right}
          onClick={() => mark(answer.id, review?.right === right ? null : right)}
        >
          {right ? <ThumbsUp size={15} /> : <ThumbsDown size={15} />}
        </button>
      ))}
      {review?.right === false && <Correction review={review} />}
      <div className="w-full empty:hidden">
        <Failure error={error} />
      </div>
    </>
  );
}

export function Correction({ review }: { review: AnswerReview }) {
  const [typed, setTyped] = useState(review.correction);
  const { mark, error } = useMarking();
  const isSaved = typed.trim() === review.correction;
  return (
    <form
      className="mt-2 flex w-full flex-wrap gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSaved) mark(review.answer_id, false, typed.trim());
      }}
    >
      <input
        aria-label="The right answer"
        placeholder="The right answer, if the documents have one"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={(event) => event.target.form?.requestSubmit()}
        className="field min-w-0 flex-1 text-sm"
      />
      <button className="button" disabled={isSaved}>
        {isSaved && review.correction ? "Saved" : "Save"}
      </button>
      <Failure error={error} />
    </form>
  );
}
