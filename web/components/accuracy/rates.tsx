"use client";

import { useErrorRate } from "@/components/error-rate";
import type { SampleTally } from "@/lib/types";
import { percent, roughly } from "@/lib/words";

/** For each error rate, a bar of the questions that it would answer rightly and wrongly. */
export function Rates({ tally }: { tally: SampleTally }) {
  const [current, choose] = useErrorRate();
  return (
    <section aria-label="Stricter or looser" className="glass space-y-3 p-5 text-sm">
      <h2 className="font-semibold">What a stricter or looser rate would give</h2>
      <p className="text-soft">
        Of the questions, those answered <span className="text-good font-medium">rightly</span> and{" "}
        <span className="text-bad font-medium">wrongly</span>. The rest get “I don&apos;t know”. A pale bar is an
        estimate, which the marks do not show to hold.
        {!tally.has_calibration &&
          " All apply only once you calibrate. That asks the questions again, and may then answer fewer or more of them."}
      </p>
      {tally.rates.map(({ max_error, questions, right, wrong, holds }) => (
        <div key={max_error} className="grid grid-cols-[5rem_1fr] items-center gap-x-3 sm:grid-cols-[5rem_1fr_14rem]">
          <button className="button" aria-pressed={max_error === current} onClick={() => choose(max_error)}>
            ≤ {percent(max_error)}
          </button>
          <div className={`bg-inset flex h-5 overflow-hidden rounded ${holds ? "" : "*:opacity-40"}`}>
            <div className="bg-good" style={{ width: `${(100 * right) / questions}%` }} />
            <div className="bg-bad" style={{ width: `${(100 * wrong) / questions}%` }} />
          </div>
          <p className="text-soft text-xs max-sm:col-start-2">
            {roughly(right / questions)} rightly, {roughly(wrong / questions)} wrongly{holds ? "" : " (estimate)"}
          </p>
        </div>
      ))}
    </section>
  );
}
