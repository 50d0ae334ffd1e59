"use client";

import { ArrowLeft, Download, RotateCw, Trash2 } from "lucide-react";
import Link from "next/link";
import { Failure, Message } from "@/components/messages";
import { Notice } from "@/components/parts";
import { call, download } from "@/lib/api";
import { isUnfinished, useAction, refresh } from "@/lib/hooks";
import { reworded } from "@/lib/remedies";
import type { Questionnaire } from "@/lib/types";
import { counted } from "@/lib/words";
import { hasAnswer } from "./answers";
import type { Desk, DeskRow } from "./desk";

export function ReviewHeader({ desk, form, rows }: { desk: Desk; form: Questionnaire; rows: DeskRow[] }) {
  const action = useAction();
  const { path } = desk;

  async function saveAndDownload(evidence: boolean) {
    const flagged = evidence ? 0 : rows.filter((row) => row.flag).length;
    const doubts = [
      !(await desk.save()) && "Some of your edits are not saved, and will not be in the file.",
      isUnfinished(form) && `Only ${form.done} of ${counted(form.total, "question")} are done. The rest will be blank.`,
      flagged && `It holds ${counted(flagged, "flagged answer")}.`,
    ].filter(Boolean);
    if (doubts.length && !confirm(`${doubts.join(" ")} Download it all the same?`)) return;
    // A Word file has no place for the evidence.
    const format = evidence && /\.docx$/i.test(form.name) ? "&format=xlsx" : "";
    await download(`${path}/download?evidence=${evidence}${format}`);
  }

  async function remove() {
    if (!confirm("Delete this questionnaire and its edits? Approved answers stay.")) return;
    await call(path, "DELETE");
    desk.forget();
    history.pushState(null, "", "/questionnaires/");
  }

  const button = (label: string, Icon: typeof Download, act: () => Promise<unknown>, shown = "", isOff = false) => (
    <button
      className="button max-sm:px-2 max-sm:text-xs"
      aria-label={label}
      title={label}
      disabled={isOff || action.isBusy}
      onClick={() => action.run(act)}
    >
      <Icon size={15} className={shown && "max-sm:hidden"} /> {shown}
    </button>
  );
  const plain = rows[0]?.document ? "the answers alone" : "for the customer";
  const refill = () => call(`${path}/refill`, "POST").then(() => refresh(path));

  return (
    <header className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <Link href="/questionnaires/" aria-label="All questionnaires" className="button plain">
          <ArrowLeft size={18} />
        </Link>
        <div className="min-w-0 flex-1 basis-56">
          <h1 title={form.found.map(reworded).join("\n")} className="truncate text-lg font-semibold tracking-tight">
            {form.name}
          </h1>
          <p role="status" className="text-soft text-xs">
            {form.status === "queued" && "Waiting for earlier work. You may leave this page."}
            {form.status === "running" &&
              `${form.done} of ${counted(form.total, "question")} done. You may review them, or leave this page.`}
            {!isUnfinished(form) &&
              rows.length > 0 &&
              `${rows.filter(hasAnswer).length} of ${counted(rows.length, "question")} answered.`}
          </p>
        </div>
        {button("Download with evidence", Download, () => saveAndDownload(true), "With evidence")}
        {button(`Download ${plain}`, Download, () => saveAndDownload(false), plain[0].toUpperCase() + plain.slice(1))}
        {button("Fill again", RotateCw, refill, "", isUnfinished(form))}
        {button("Delete", Trash2, remove)}
      </div>
      {isUnfinished(form) && <progress aria-label="Questions done" value={form.done} max={form.total} />}
      {form.error && (
        <Notice tone="bad">
          <Message text={form.error} />
        </Notice>
      )}
      <Failure error={action.error} />
    </header>
  );
}
