"use client";

import Link from "next/link";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { Intro, Notice } from "@/components/parts";
import { POLL_MS } from "@/lib/hooks";
import { kept, LIBRARY_DRAFTS, useKept } from "@/lib/tab";
import type { ApprovedAnswer } from "@/lib/types";
import { counted } from "@/lib/words";
import { ApprovedCard, type Draft } from "./approved-card";

type Drafts = Record<string, Draft | undefined>;

const PAGE = 50;
const KINDS = {
  "In use": (each) => !each.withdrawn_at,
  Flagged: (each) => Boolean(each.flag && !each.withdrawn_at),
  Withdrawn: (each) => Boolean(each.withdrawn_at),
} satisfies Record<string, (answer: ApprovedAnswer) => boolean>;

const unchecked = (answers: ApprovedAnswer[] = []) => answers.filter((each) => !each.is_checked).length;
const untilChecked = (answers?: ApprovedAnswer[]) => (unchecked(answers) ? POLL_MS : 0);
const reveal = (card: HTMLElement | null) => card?.scrollIntoView({ block: "center" });

export function LibraryView() {
  const { data: answers, error } = useSWR<ApprovedAnswer[], Error>("approvals", { refreshInterval: untilChecked });
  const [kind, setKind] = useState<keyof typeof KINDS>("In use");
  const [words, setWords] = useState("");
  const [most, setMost] = useState(PAGE);
  // What is typed outlasts a visit to another view.
  const [drafts, setDrafts] = useKept<Drafts>(LIBRARY_DRAFTS);
  if (!answers) return <Failure error={error} />;
  const orphans = Object.entries(drafts ?? {}).filter(([id]) => !answers.some((each) => each.id === id));
  if (!answers.length && !orphans.length) {
    return (
      <Intro title="No approved answers yet">
        <p className="text-soft">What you approve in a questionnaire is kept here, and given when it is asked again.</p>
        <Link href="/questionnaires/" className="button primary">
          Fill a questionnaire
        </Link>
      </Intro>
    );
  }
  const wanted = words.toLowerCase().split(/\s+/);
  const found = answers.filter((each) =>
    wanted.every((x) => `${each.question} ${each.answer}`.toLowerCase().includes(x)),
  );
  // One that is being edited stays in view, even if a colleague withdraws it.
  const shown = found.filter((each) => KINDS[kind](each) || drafts?.[each.id]);

  function keepDraft(id: string, draft?: Draft) {
    const next = { ...kept<Drafts>(LIBRARY_DRAFTS), [id]: draft };
    setDrafts(Object.values(next).some(Boolean) ? next : undefined);
  }

  return (
    <>
      <h1 className="px-1 text-2xl font-semibold tracking-tight">Approved answers</h1>
      <div className="flex flex-wrap gap-2">
        {Object.entries(KINDS).map(([name, holds]) => (
          <button
            key={name}
            aria-pressed={name === kind}
            onClick={() => setKind(name as typeof kind)}
            className={`button ${name === kind ? "primary" : ""}`}
          >
            {name} {found.filter(holds).length}
          </button>
        ))}
        <input
          type="search"
          aria-label="Search the approved answers"
          placeholder="Search"
          value={words}
          onChange={(event) => setWords(event.target.value)}
          className="field min-w-40 flex-1 text-sm"
        />
      </div>
      <Failure error={error} />
      <p role="status" className="text-soft px-1 text-sm empty:hidden">
        {unchecked(answers) > 0 && `Holding ${counted(unchecked(answers), "answer")} to today's documents…`}
        {!unchecked(answers) && !shown.length && "None fits."}
      </p>
      {orphans.map(([id, draft]) => (
        <div key={id} ref={reveal} role="alert" className="glass space-y-3 p-5 text-sm">
          <h2 className="text-base font-medium">{draft?.question}</h2>
          <Notice tone="warn">The answer that you were editing was deleted meanwhile. You wrote: {draft?.text}</Notice>
          <button className="button" onClick={() => keepDraft(id)}>
            Discard it
          </button>
        </div>
      ))}
      {shown.slice(0, most).map((answer) => (
        <ApprovedCard
          key={answer.id}
          answer={answer}
          draft={drafts?.[answer.id]}
          onDraft={(draft) => keepDraft(answer.id, draft)}
        />
      ))}
      {shown.length > most && (
        <button className="button" onClick={() => setMost(most + PAGE)}>
          Show more
        </button>
      )}
    </>
  );
}
