"use client";

import { ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/parts";
import { call } from "@/lib/api";
import { useAction } from "@/lib/hooks";
import type { Answer, AnswerReview } from "@/lib/types";

const PRESSED = "aria-pressed:border-accent aria-pressed:bg-accent/10 aria-pressed:text-accent";

export function useReviews() {
  return useSWR<AnswerReview[], Error>("reviews");
}

export function Marks({ answer }: { answer: Answer }) {
  const { data: reviews, mutate } = useReviews();
  const review = reviews?.find((each) => each.answer_id === answer.id);
  const saving = useAction();
  const [typed, setTyped] = useState<string>();
  const right = review?.right ?? null;

  function mark(right: boolean | null, correction = "") {
    return saving.run(async () => {
      await call(`history/${answer.id}/review`, "PUT", { right, correction });
      await mutate();
      setTyped(undefined);
    });
  }

  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <span className="text-soft text-sm">
          {answer.claims.length ? "Is this right?" : "Is it right that the documents do not say?"}
        </span>
        {[true, false].map((value) => (
          <button
            key={String(value)}
            className={`button ${PRESSED}`}
            aria-pressed={right === value}
            disabled={saving.isBusy}
            onClick={() => mark(right === value ? null : value)}
          >
            {value ? <ThumbsUp size={15} /> : <ThumbsDown size={15} />} {value ? "Right" : "Wrong"}
          </button>
        ))}
      </div>
      {right === false && (
        <form
          className="flex gap-2"
          onSubmit={(event) => {
            event.preventDefault();
            if (typed !== undefined) mark(false, typed);
          }}
        >
          <input
            aria-label="The right answer"
            placeholder="The right answer, if the documents have one"
            value={typed ?? review?.correction ?? ""}
            onChange={(event) => setTyped(event.target.value)}
            onBlur={(event) => event.target.form?.requestSubmit()}
            className="field min-w-0 flex-1 text-sm"
          />
          <button className="button" disabled={typed === undefined}>
            {typed === undefined && review?.correction ? "Saved" : "Save"}
          </button>
        </form>
      )}
      <Failure error={saving.error} />
    </div>
  );
}
