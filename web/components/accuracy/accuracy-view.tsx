"use client";

import Link from "next/link";
import { useState } from "react";
import useSWR from "swr";
import { useReviews } from "@/components/ask/marks";
import { ErrorRate, useErrorRate } from "@/components/error-rate";
import { Failure } from "@/components/messages";
import { Intro, Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { refresh, useAction, useSetup } from "@/lib/hooks";
import type { AnswerReview, SampleTally } from "@/lib/types";
import { counted, percent, roughly } from "@/lib/words";
import { Marker } from "./marker";
import { Rates } from "./rates";

const SIZE = 300;

export function AccuracyView() {
  const [rate] = useErrorRate();
  const path = `calibration?max_error=${rate}`;
  const { data: tally, error } = useSWR<SampleTally, Error>(path, { keepPreviousData: true });
  const { data: reviews, mutate } = useReviews();
  const isCalibrating = useSetup().data?.work.some(({ kind, error }) => kind === "calibration" && !error);
  const action = useAction();
  const [wasAll, setWasAll] = useState(false);
  if (!tally || !reviews) return <Failure error={error} />;
  const sample = reviews.filter((review) => review.in_sample);

  async function draw() {
    const drawn = await call<AnswerReview[]>("reviews/sample", "POST", { size: sample.length + SIZE });
    setWasAll(drawn.filter((review) => review.in_sample).length === sample.length);
    await mutate(drawn, { revalidate: false });
    await refresh("calibration");
  }
  const button = (label: string, work: () => Promise<unknown>, isMain = false, isOff = false) => (
    <button
      className={`button ${isMain ? "primary" : ""}`}
      disabled={action.isBusy || isOff}
      onClick={() => action.run(work)}
    >
      {label}
    </button>
  );
  const change = (method: string) => call(path, method).then(() => refresh("workspace", "calibration", "reviews"));

  if (!sample.length && !tally.has_calibration)
    return (
      <Intro title="How often is it wrong on your documents?">
        <p className="text-soft">
          Mark a random sample of earlier answers as right or wrong, with one key each. citewell then fits its threshold
          to your documents. Answers that you pick yourself guarantee nothing.
        </p>
        {button("Draw a random sample", draw, true)}
        <Failure error={action.error} />
      </Intro>
    );
  const { wrong_share: wrong, needed, marked } = tally;
  const hasEnough = needed === 0;
  return (
    <>
      <header className="flex items-center justify-between gap-2 px-1">
        <h1 className="text-2xl font-semibold tracking-tight">Accuracy</h1>
        <ErrorRate />
      </header>
      <section aria-label="So far" className="glass flex flex-wrap items-center gap-x-8 gap-y-3 px-5 py-3">
        <Figure value={wrong.value === null ? "–" : `${roughly(wrong.value)} wrong`}>
          {wrong.of
            ? `${wrong.count} of ${counted(wrong.of, "answer")}; likely ${roughly(wrong.low!)} to ${roughly(wrong.high!)}`
            : "No answer is marked yet"}
        </Figure>
        <Figure
          value={
            needed === null ? "Not on course" : hasEnough ? "Enough marks" : `About ${counted(needed, "more mark")}`
          }
        >
          {needed === null
            ? `At this share, no number of marks shows ${percent(tally.max_error)}`
            : `to show at most ${percent(tally.max_error)} wrong; ${marked} made`}
        </Figure>
        <div className="ml-auto flex gap-2">
          {button(
            isCalibrating ? "Calibrating…" : "Calibrate",
            () => change("POST"),
            hasEnough,
            isCalibrating || !tally.can_calibrate,
          )}
          {tally.has_calibration &&
            button(
              "Reset",
              async () =>
                confirm("Go back to the default threshold, and drop the sample? The marks stay.") && change("DELETE"),
            )}
        </div>
      </section>
      {tally.calibrated && (
        <Notice tone="good">This collection is calibrated for at most {percent(tally.max_error)} wrong.</Notice>
      )}
      <Failure error={action.error ?? error} />
      {sample.length > 0 && <Marker key={sample.length} sample={sample} />}
      {sample.every((review) => review.right !== null) && (
        <div className="flex flex-wrap items-center gap-2 px-1 text-sm">
          {button(sample.length ? "Draw more" : "Draw a random sample", draw, !hasEnough)}
          {wasAll && (
            <p>
              Every question asked so far is in the sample. Ask more, or{" "}
              <Link href="/questionnaires/" className="text-accent underline">
                fill a list of them
              </Link>
              , and draw again.
            </p>
          )}
        </div>
      )}
      {tally.rates.length > 0 && <Rates tally={tally} />}
    </>
  );
}

function Figure({ value, children }: { value: string; children: string }) {
  return (
    <p>
      <span className="block text-lg font-semibold">{value}</span>
      <span className="text-soft text-xs">{children}</span>
    </p>
  );
}
