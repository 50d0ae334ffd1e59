"use client";

import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import type { Unanswered } from "@/lib/types";
import { counted, when } from "@/lib/words";

const REASONS: Record<string, string> = {
  not_found: "nothing bears on it",
  unsupported: "no answer passed the check",
  conflict: "several answers fit",
  partial: "only a part is answered",
  language: "its language cannot be judged",
};

/** It is fetched only once it is opened, since it takes a model to group the questions. */
export function UnansweredQuestions() {
  const [isOpen, setOpen] = useState(false);
  const { data: questions, error } = useSWR<Unanswered[], Error>(isOpen ? "unanswered" : null);
  return (
    <details className="glass px-5 py-3" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="rounded py-1 font-semibold">What the documents leave unanswered</summary>
      <Failure error={error} />
      {!error && !questions?.length && (
        <p className="text-soft py-2 text-sm">{questions ? "No question is waiting for an answer." : "Looking…"}</p>
      )}
      <ol className="divide-line divide-y">
        {questions?.map(({ question, count, other_wordings, reason, asked_at }) => (
          <li key={question} className="py-2.5">
            <p className="text-sm font-medium">{question}</p>
            <p className="text-soft text-xs">
              Asked {counted(count, "time")} · {REASONS[reason]} · {when(asked_at)}
            </p>
            {other_wordings.length > 0 && <p className="text-soft text-xs">Also as: {other_wordings.join(" · ")}</p>}
          </li>
        ))}
      </ol>
    </details>
  );
}
