"use client";

import Link from "next/link";
import { useState } from "react";
import { Failure } from "@/components/messages";
import { Notice } from "@/components/parts";
import { Quotes } from "@/components/quotes";
import { call } from "@/lib/api";
import { useAction, refresh, useSetup } from "@/lib/hooks";
import type { ApprovedAnswer } from "@/lib/types";
import { capitalised, counted, when } from "@/lib/words";

/** `seen` is the version that it began from. */
export interface Draft {
  question: string;
  text: string;
  seen: string;
}

interface Props {
  answer: ApprovedAnswer;
  draft?: Draft;
  onDraft: (draft?: Draft) => void;
}

export function ApprovedCard({ answer, draft, onDraft }: Props) {
  const { id, version, flag, uses, citations, withdrawn_at } = answer;
  const path = `approvals/${id}`;
  const action = useAction();
  // A draft that comes back into view must not take the focus from the search.
  const [hadDraft, setHadDraft] = useState(Boolean(draft));
  if (hadDraft && !draft) setHadDraft(false);
  const isShared = useSetup().data?.is_shared;
  const by = (name: string | null) => (isShared && name ? ` by ${name}` : "");

  const type = (text: string) => onDraft({ question: answer.question, text, seen: draft?.seen ?? version });

  const button = (label: string, change: () => Promise<unknown>, look = "") => (
    <button
      className={`button ${look}`}
      disabled={action.isBusy}
      onClick={() => action.run(() => change().finally(() => refresh("approvals", "workspace")))}
    >
      {label}
    </button>
  );
  const approve = (text: string) => call(path, "PUT", { answer: text, seen: version }).then(() => onDraft());
  const isOvertaken = draft && draft.seen !== version;
  const forget = async () =>
    confirm("Delete it for good? An older questionnaire could then approve it again.") &&
    call(`${path}?forget=true&seen=${version}`, "DELETE");

  return (
    <article aria-label={answer.question} className="glass space-y-3 p-5 text-sm">
      <h2 className="text-base font-medium">{answer.question}</h2>
      {!draft ? (
        <p className="whitespace-pre-line">{answer.answer}</p>
      ) : (
        <textarea
          aria-label="Answer"
          autoFocus={!hadDraft}
          value={draft.text}
          onChange={(event) => type(event.target.value)}
          className="field block field-sizing-content min-h-16 w-full"
        />
      )}
      {isOvertaken && (
        <Notice tone="warn">
          {withdrawn_at
            ? `It was withdrawn${by(answer.withdrawn_by)} meanwhile.`
            : `It was changed${by(answer.approved_by)} meanwhile, to: ${answer.answer}`}
        </Notice>
      )}
      {flag && !withdrawn_at && (
        <Notice tone={flag.is_still_reused ? "warn" : "bad"}>
          {flag.is_still_reused ? `${capitalised(flag.cause)}.` : `Not reused, since ${flag.cause}.`}
          {flag.change?.new && `\nIt now says: “${flag.change.new}”`}
        </Notice>
      )}
      <p className="text-soft text-xs">
        Approved {when(answer.approved_at)}
        {by(answer.approved_by)}, from {answer.source.replace(/ \(approved\)$/, "")}.
        {withdrawn_at && ` Withdrawn ${when(withdrawn_at)}${by(answer.withdrawn_by)}.`}
        {!citations.length && " It rests on no quote."}
        {!uses.length && " Not reused so far."}
      </p>
      <Quotes quotes={citations} />
      {uses.length > 0 && (
        <details>
          <summary className="text-soft rounded text-xs font-medium">Reused {counted(uses.length, "time")}</summary>
          <ul className="space-y-1 pt-2">
            {uses.map((use, at) => (
              <li key={at}>
                {use.question}
                {use.answer !== answer.answer && ` It then said: ${use.answer}`}{" "}
                <span className="text-soft text-xs">
                  {when(use.asked_at)}{" "}
                  {use.questionnaire_id && (
                    <Link href={`/questionnaires/?id=${use.questionnaire_id}`} className="text-accent underline">
                      {use.questionnaire}
                    </Link>
                  )}
                </span>
              </li>
            ))}
          </ul>
        </details>
      )}
      <div className="flex flex-wrap gap-2">
        {draft &&
          button(isOvertaken ? "Approve mine all the same" : "Approve this", () => approve(draft.text), "primary")}
        {!draft && flag && !withdrawn_at && button("It still holds", () => approve(answer.answer))}
        <button className="button" onClick={() => (draft ? onDraft() : type(answer.answer))}>
          {draft ? "Cancel" : "Edit"}
        </button>
        {!withdrawn_at && button("Withdraw", () => call(`${path}?seen=${version}`, "DELETE"))}
        {withdrawn_at && button("Restore", () => call(`${path}/restore?seen=${version}`, "POST"))}
        {withdrawn_at && button("Delete", forget)}
      </div>
      <Failure error={action.error} />
    </article>
  );
}
