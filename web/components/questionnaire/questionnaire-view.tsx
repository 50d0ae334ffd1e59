"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import useSWR from "swr";
import { DropArea } from "@/components/drop-area";
import { Failure } from "@/components/messages";
import { Badge, Notice } from "@/components/parts";
import { isUnfinished, POLL_MS, useSetup } from "@/lib/hooks";
import type { Job } from "@/lib/types";
import { counted, when } from "@/lib/words";
import { BeforeFilling } from "./before-filling";
import { Review } from "./review";

const STATUSES = { queued: "Waiting", done: "Filled", failed: "Failed" };

export function QuestionnaireView() {
  const id = useSearchParams().get("id");
  return id ? <Review key={id} path={`questionnaires/${encodeURIComponent(id)}`} /> : <Start />;
}

function Start() {
  const setup = useSetup().data;
  const [dropped, setDropped] = useState<File[]>([]);
  const { data: earlier = [], error } = useSWR<Job[], Error>("questionnaires", {
    refreshInterval: (latest) => (latest?.some(isUnfinished) ? POLL_MS : 0),
  });

  if (dropped.length === 1) return <BeforeFilling file={dropped[0]} onCancel={() => setDropped([])} />;

  return (
    <>
      <h1 className="px-1 text-2xl font-semibold tracking-tight">Fill a questionnaire</h1>
      {!setup?.documents && !setup?.approved && (
        <Notice>
          The answers come from your documents, and there are none yet.{" "}
          <Link href="/documents/" className="text-accent underline">
            Add documents
          </Link>
        </Notice>
      )}
      <DropArea
        title="Drop a questionnaire here, or choose one"
        hint="XLSX, DOCX, PDF, CSV, JSON or TXT. You see how it is read before any work starts."
        isBusy={false}
        onFiles={setDropped}
      />
      {dropped.length > 1 && <Notice tone="bad">Drop one questionnaire at a time.</Notice>}
      <Failure error={error} />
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
                  {counted(job.total, "question")} asked · {when(job.created_at)}
                </span>
              </span>
              <Badge tone={job.status === "failed" ? "bad" : job.status === "done" ? "good" : "plain"}>
                {job.status === "running" ? `${job.done} of ${job.total}` : STATUSES[job.status]}
              </Badge>
            </Link>
          ))}
        </nav>
      )}
    </>
  );
}
