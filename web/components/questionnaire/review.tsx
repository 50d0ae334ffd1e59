"use client";

import { ArrowLeft, CheckCheck, Download, RotateCw, Trash2 } from "lucide-react";
import Link from "next/link";
import { useEffect, useState } from "react";
import useSWR from "swr";
import { Failure, Notice } from "@/components/parts";
import { call, download } from "@/lib/api";
import { isUnfinished, POLL_MS, useAction, useRefresh } from "@/lib/hooks";
import type { ApprovalReport, Questionnaire, ReviewRow } from "@/lib/types";
import { counted } from "@/lib/words";
import { Grid } from "./grid";
import { ApprovalNotes, Row, type Draft } from "./row";

const FILTERS: Record<string, (row: ReviewRow) => boolean> = {
  All: () => true,
  "To review": (row) => Boolean(row.answer || row.status === "answered") && !row.is_approved,
  Gaps: (row) => !row.answer && row.status !== "answered" && row.status !== "waiting",
  Approved: (row) => row.is_approved,
};

export function Review({ path }: { path: string }) {
  const refresh = useRefresh();
  const { data: rows = [], error: rowsError, mutate: reloadRows } = useSWR<ReviewRow[], Error>(`${path}/rows`);
  const { data: form, error } = useSWR<Questionnaire, Error>(path, {
    refreshInterval: (latest) => (isUnfinished(latest) ? POLL_MS : 0),
    onSuccess: (latest) => (latest.done !== form?.done || latest.status !== form?.status) && reloadRows(),
  });
  const [filter, setFilter] = useState("All");
  const [opened, setOpened] = useState<number>();
  const [approval, setApproval] = useState<ApprovalReport>();
  const action = useAction();
  const [drafts, setDrafts] = useState<Record<number, Draft | undefined>>({});
  const unsaved = Object.entries(drafts).filter(([, draft]) => draft);
  useEffect(() => {
    const warn = (event: Event) => unsaved.length && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved.length]);
  const unapproved = rows.filter(FILTERS["To review"]);
  // The row in hand stays, even once an edit takes it out of the filter.
  const isChecklist = Boolean(rows[0]?.document);
  const shown = rows.filter((row) => (!isChecklist && FILTERS[filter](row)) || row.position === opened);

  /** What is sent on or approved must be what the reviewer sees. */
  async function savedRows() {
    for (const [position, draft] of unsaved) await call(`${path}/rows/${position}`, "PUT", draft);
    const saved = await reloadRows();
    setDrafts({});
    return saved ?? [];
  }

  async function saveAndDownload(evidence: boolean) {
    await savedRows();
    // A Word file has no place for the evidence.
    const format = evidence && /\.docx$/i.test(form?.name ?? "") ? "&format=xlsx" : "";
    await download(`${path}/download?evidence=${evidence}${format}`);
  }

  async function approveAll() {
    const chosen = (await savedRows()).filter(FILTERS["To review"]).map((row) => row.position);
    if (!confirm(`Approve ${counted(chosen.length, "answer")}? They will be reused for the same questions.`)) return;
    setApproval(await call(`${path}/approve`, "POST", { rows: chosen }));
    await refresh(path, "workspace");
  }

  async function remove() {
    if (!confirm("Delete this questionnaire and your edits? Approved answers stay.")) return;
    await call(path, "DELETE");
    history.pushState(null, "", "/questionnaires/");
  }

  const button = (label: string, Icon: typeof Download, act: () => Promise<unknown>, isOff = false) => (
    <button className="button" disabled={isOff || action.isBusy} onClick={() => action.run(act)}>
      <Icon size={15} /> {label}
    </button>
  );

  return (
    <>
      <header className="flex items-center gap-2">
        <Link href="/questionnaires/" aria-label="All questionnaires" className="button plain">
          <ArrowLeft size={18} />
        </Link>
        <h1 className="min-w-0 text-2xl font-semibold tracking-tight">{form?.name}</h1>
      </header>
      <Failure error={error ?? rowsError} />
      {form && (
        <section aria-label="Progress" className="glass space-y-3 p-5">
          <p role="status" className="font-medium">
            {form.status === "queued" && "Waiting for earlier work. You may leave this page."}
            {form.status === "running" &&
              `${form.done} of ${counted(form.total, "question")} done. You may leave this page.`}
            {!isUnfinished(form) &&
              `${rows.length - rows.filter(FILTERS.Gaps).length - rows.filter((row) => row.status === "waiting").length} of ${counted(rows.length, "question")} answered.`}
          </p>
          {isUnfinished(form) && <progress aria-label="Questions done" value={form.done} max={form.total} />}
          {form.error && <Notice tone="bad">{form.error}</Notice>}
          <details className="text-soft text-sm">
            <summary className="rounded">How the file was read</summary>
            <p className="pt-1 whitespace-pre-line">{form.found.join("\n")}</p>
          </details>
          <div className="flex flex-wrap gap-2">
            {button("Download with evidence", Download, () => saveAndDownload(true))}
            {button(isChecklist ? "Download the answers alone" : "Download for the customer", Download, () =>
              saveAndDownload(false),
            )}
            {!isChecklist && button("Approve all", CheckCheck, approveAll, !unapproved.length && !unsaved.length)}
            {button(
              "Fill again",
              RotateCw,
              () => call(`${path}/refill`, "POST").then(() => refresh(path)),
              isUnfinished(form),
            )}
            {button("Delete", Trash2, remove)}
          </div>
          <Failure error={action.error} />
          {approval && <ApprovalNotes report={approval} />}
        </section>
      )}
      {isChecklist && <Grid rows={rows} opened={opened} onOpen={setOpened} />}
      {rows.length > 0 && (
        <>
          <div role="group" aria-label="Show" hidden={isChecklist} className="flex flex-wrap gap-2">
            {Object.entries(FILTERS).map(([name, holds]) => (
              <button
                key={name}
                aria-pressed={name === filter}
                onClick={() => {
                  setFilter(name);
                  setOpened(undefined);
                }}
                className={`button ${name === filter ? "primary" : ""}`}
              >
                {name} {rows.filter(holds).length}
              </button>
            ))}
          </div>
          <ul aria-label="Rows" className="glass divide-line @container divide-y">
            {shown.map((row) => (
              <Row
                key={row.position}
                path={path}
                row={row}
                draft={drafts[row.position]}
                onDraft={(draft) => setDrafts((all) => ({ ...all, [row.position]: draft }))}
                isOpen={row.position === opened}
                onToggle={() => setOpened(row.position === opened ? undefined : row.position)}
              />
            ))}
            {!shown.length && (
              <li className="text-soft p-5 text-sm">
                {isChecklist
                  ? "Choose a cell to see its evidence."
                  : "No row is of this kind. Choose All to see the rest."}
              </li>
            )}
          </ul>
        </>
      )}
    </>
  );
}
