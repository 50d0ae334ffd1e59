"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useRef, useState } from "react";
import useSWR from "swr";
import { DropArea } from "@/components/drop-area";
import { ErrorRate, useErrorRate } from "@/components/error-rate";
import { Badge, Failure, Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { isUnfinished, POLL_MS, useAction, useSetup } from "@/lib/hooks";
import type { Job } from "@/lib/types";
import { counted, when } from "@/lib/words";
import { Review } from "./review";

const HINTS = {
  sheet: "Sheet",
  header_row: "Header row",
  question_column: "Question column",
  answer_column: "Answer column",
  notes_column: "Notes column",
};

export function QuestionnaireView() {
  const id = useSearchParams().get("id");
  return id ? <Review key={id} path={`questionnaires/${encodeURIComponent(id)}`} /> : <Start />;
}

function Start() {
  const setup = useSetup().data;
  const options = useRef<HTMLFormElement>(null);
  const [rate] = useErrorRate();
  const [isChecklist, setIsChecklist] = useState(false);
  const [glob, setGlob] = useState("");
  const sending = useAction();
  const { data: earlier = [], error } = useSWR<Job[], Error>("questionnaires", {
    refreshInterval: (latest) => (latest?.some(isUnfinished) ? POLL_MS : 0),
  });

  async function send(files: File[]) {
    if (files.length !== 1) throw new Error("Drop one questionnaire at a time.");
    const form = new FormData(options.current!);
    form.append("file", files[0], files[0].name);
    if (isChecklist) form.append("each_document", "true");
    if (isChecklist && glob.trim()) form.append("sources", glob.trim());
    if (rate) form.append("max_error", String(rate));
    const { id } = await call<Job>("questionnaires", "POST", form);
    history.pushState(null, "", `/questionnaires/?id=${id}`);
  }

  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h1 className="px-1 text-2xl font-semibold tracking-tight">Fill a questionnaire</h1>
        <ErrorRate />
      </div>
      {!setup?.documents && (
        <Notice>
          The answers come from your documents, and there are none yet.{" "}
          <Link href="/documents/" className="text-accent underline">
            Add documents
          </Link>
        </Notice>
      )}
      <div className="flex min-h-10 flex-wrap items-center gap-x-5 gap-y-2 px-1 text-sm">
        <label className="flex items-center gap-2">
          <input type="checkbox" checked={isChecklist} onChange={(event) => setIsChecklist(event.target.checked)} />
          Ask each document separately, as a checklist
        </label>
        {isChecklist && (
          <label className="flex items-center gap-2">
            Only in
            <input
              value={glob}
              onChange={(event) => setGlob(event.target.value)}
              placeholder="a folder, or *.pdf"
              className="field"
            />
          </label>
        )}
      </div>
      <DropArea
        title="Drop a questionnaire here, or choose one"
        hint="XLSX, DOCX, PDF, CSV, JSON or TXT. You review every row before anything is sent on."
        isBusy={sending.isBusy}
        onFiles={(files) => sending.run(() => send(files))}
      />
      <Failure error={sending.error ?? error} />
      <details className="px-1 text-sm">
        <summary className="text-soft rounded">Options, for when the questions are not found</summary>
        <form
          ref={options}
          onSubmit={(event) => event.preventDefault()}
          className="grid grid-cols-2 gap-3 pt-3 sm:grid-cols-5"
        >
          {Object.entries(HINTS).map(([name, label]) => (
            <label key={name}>
              {label}
              <input
                name={name}
                {...(name === "header_row" && { type: "number", min: 1 })}
                className="field mt-1 w-full"
              />
            </label>
          ))}
          {setup?.model && (
            <label className="col-span-full flex items-center gap-2">
              <input type="checkbox" name="closed_book" /> Answer from the model&apos;s own knowledge, with no quotes
            </label>
          )}
        </form>
      </details>
      {earlier.length > 0 && (
        <nav aria-label="Earlier questionnaires" className="glass p-2">
          {earlier.map((job) => (
            <Link
              key={job.id}
              href={`/questionnaires/?id=${job.id}`}
              prefetch={false}
              className="hover:bg-inset flex items-center gap-3 rounded-xl p-3"
            >
              <span className="min-w-0 flex-1">
                <span className="block text-sm font-medium">{job.name}</span>
                <span className="text-soft text-xs">
                  {counted(job.total, "open question")} · {when(job.created_at)}
                </span>
              </span>
              <Badge tone={job.status === "failed" ? "bad" : job.status === "done" ? "good" : "plain"}>
                {job.status === "running" ? `${job.done} of ${job.total}` : job.status}
              </Badge>
            </Link>
          ))}
        </nav>
      )}
    </>
  );
}
