"use client";

import { useState } from "react";
import useSWR from "swr";
import { AnswerCard } from "@/components/ask/answer-card";
import { useReviews } from "@/components/ask/marks";
import { Failure, Intro, Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { useAction, useSetup } from "@/lib/hooks";
import type { Answer, AnswerReview } from "@/lib/types";
import { counted, percent } from "@/lib/words";

const SIZE = 300;

export function SampleView() {
  const setup = useSetup().data;
  const { data: reviews, error, mutate } = useReviews();
  const drawing = useAction();
  const sample = reviews?.filter((review) => review.in_sample) ?? [];
  const isDone = sample.every((review) => review.right !== null);
  const size = SIZE * (Math.floor(sample.length / SIZE) + 1);
  const [wasAll, setWasAll] = useState(false);

  async function draw() {
    const drawn = await call<AnswerReview[]>("reviews/sample", "POST", { size });
    setWasAll(drawn.filter((review) => review.in_sample).length === sample.length);
    await mutate(drawn, { revalidate: false });
  }
  const button = (
    <button className="button primary" disabled={drawing.isBusy} onClick={() => drawing.run(draw)}>
      {sample.length ? "Draw more" : "Draw a random sample"}
    </button>
  );

  if (!sample.length)
    return (
      <Intro title="Show that the error rate holds">
        <p className="text-soft">
          Mark a random sample of earlier answers as right or wrong, and citewell can fit its threshold to your
          documents. Answers that you pick yourself guarantee nothing.
        </p>
        {button}
        <Failure error={drawing.error ?? error} />
      </Intro>
    );
  return (
    <>
      <h1 className="px-1 text-2xl font-semibold tracking-tight">Review a random sample</h1>
      <Stepper key={sample.length} sample={sample} />
      <Notice tone={isDone ? "good" : "plain"}>
        {setup?.calibrated && `This collection is calibrated for at most ${percent(setup.max_error)} wrong. `}
        {isDone ? "All are reviewed. To fit the threshold, run: " : "When they are reviewed, run: "}
        <code>citewell calibrate --collection &quot;{setup?.collection}&quot;</code>
      </Notice>
      {isDone && <div>{button}</div>}
      {wasAll && <Notice>Every question asked so far is in the sample. Ask more, then draw again.</Notice>}
      <Failure error={drawing.error ?? error} />
    </>
  );
}

function Stepper({ sample }: { sample: AnswerReview[] }) {
  const [at, setAt] = useState(() =>
    Math.max(
      sample.findIndex((review) => review.right === null),
      0,
    ),
  );
  const { data: answer, error } = useSWR<Answer, Error>(`history/${sample[at].answer_id}`);
  const done = sample.filter((review) => review.right !== null).length;
  return (
    <>
      <progress aria-label="Reviewed" value={done} max={sample.length} />
      <div className="flex items-center gap-2">
        <p className="text-soft flex-1 px-1 text-sm">
          Number {at + 1} of {counted(sample.length, "question")} · {done} reviewed
        </p>
        <button className="button" disabled={at === 0} onClick={() => setAt(at - 1)}>
          Back
        </button>
        <button className="button" disabled={at === sample.length - 1} onClick={() => setAt(at + 1)}>
          Next
        </button>
      </div>
      {answer && <AnswerCard key={answer.id} answer={answer} isLatest={false} />}
      <Failure error={error} />
    </>
  );
}
