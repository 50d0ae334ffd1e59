"use client";

import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { Badge, Failure, Notice, Standing, Warnings, type Tone } from "@/components/parts";
import { ClosestText, Quotes } from "@/components/quotes";
import { call } from "@/lib/api";
import { useAction, useRefresh } from "@/lib/hooks";
import type { ApprovalReport, ReviewRow } from "@/lib/types";
import { counted } from "@/lib/words";

const STATUSES: Record<ReviewRow["status"], [Tone, string]> = {
  answered: ["good", "Answered"],
  edited: ["plain", "Edited"],
  kept: ["plain", "In the file"],
  cleared: ["plain", "Left blank"],
  waiting: ["plain", "Waiting"],
  partial: ["warn", "Partial"],
  conflict: ["warn", "Conflict"],
  "no answer": ["warn", "No answer"],
  error: ["bad", "Failed"],
};

export type Draft = Pick<ReviewRow, "answer" | "notes">;

interface EditorProps {
  path: string;
  row: ReviewRow;
  draft?: Draft;
  onDraft: (draft?: Draft) => void;
}

export function Row({ isOpen, onToggle, ...editing }: EditorProps & { isOpen: boolean; onToggle: () => void }) {
  const { row, draft } = editing;
  const [tone, status] = row.is_approved ? (["good", "Approved"] as const) : STATUSES[row.status];
  return (
    <li>
      <button
        id={`row-${row.position}`}
        aria-expanded={isOpen}
        onClick={onToggle}
        className="flex w-full items-start gap-3 rounded-2xl p-4 text-left -outline-offset-2"
      >
        <span className="min-w-0 flex-1 text-sm">
          <span className="text-soft block text-xs">{[row.sheet, row.label].filter(Boolean).join(" · ")}</span>
          <span className="block font-medium">{row.question}</span>
          {!isOpen && (
            <span className="text-soft line-clamp-2">{[row.answer, row.notes].filter(Boolean).join(" · ")}</span>
          )}
        </span>
        {draft ? <Badge tone="warn">Not saved</Badge> : <Badge tone={tone}>{status}</Badge>}
        <ChevronDown size={18} className={`text-soft shrink-0 ${isOpen ? "rotate-180" : ""}`} />
      </button>
      {isOpen && (
        <div className="grid gap-5 px-4 pb-5 *:min-w-0 @xl:grid-cols-2">
          <Editor {...editing} />
          <div className="space-y-3">
            {row.confidence && (
              <p className="flex flex-wrap gap-2">
                <Standing {...row} confidence={row.confidence} />
              </p>
            )}
            <p className="text-soft text-sm">{row.remarks}</p>
            <Quotes title={row.is_edited ? "Evidence for citewell's own answer" : "Evidence"} quotes={row.citations} />
            {row.leads.length > 0 && (
              <details open={row.status !== "answered"}>
                <summary className="text-soft mb-2 rounded text-xs font-medium">
                  {row.status === "conflict" ? "These disagree" : "Closest text, not confirmed"}
                </summary>
                {row.status === "conflict" ? <Quotes quotes={row.leads} /> : <ClosestText leads={row.leads} />}
              </details>
            )}
          </div>
        </div>
      )}
    </li>
  );
}

function Editor({ path, row, draft, onDraft }: EditorProps) {
  const action = useAction();
  const refresh = useRefresh();
  const [approval, setApproval] = useState<ApprovalReport>();
  const { answer, notes } = draft ?? row;
  const rowPath = `${path}/rows/${row.position}`;

  const act = (change: () => Promise<unknown>) => () =>
    action.run(async () => {
      setApproval(undefined);
      await change();
      await refresh(`${path}/rows`, "workspace");
      onDraft(undefined);
      // The button that was pressed may now be off, which would lose the keyboard's place.
      document.getElementById(`row-${row.position}`)?.focus({ preventScroll: true });
    });
  const save = async () => draft && call(rowPath, "PUT", draft);
  async function approve() {
    await save();
    setApproval(await call(`${path}/approve`, "POST", { rows: [row.position] }));
  }

  return (
    <div className="space-y-3 text-sm">
      <label className="block">
        <span className="text-soft text-xs font-medium">Answer</span>
        {row.choices.length ? (
          <select
            value={answer}
            onChange={(event) => onDraft({ answer: event.target.value, notes })}
            className="field mt-1 w-full"
          >
            {[...new Set(["", ...row.choices, answer])].map((choice) => (
              <option key={choice} value={choice}>
                {choice || "(blank)"}
              </option>
            ))}
          </select>
        ) : (
          <textarea
            value={answer}
            onChange={(event) => onDraft({ answer: event.target.value, notes })}
            className="field mt-1 field-sizing-content min-h-20 w-full"
          />
        )}
      </label>
      {row.takes_notes && (
        <label className="block">
          <span className="text-soft text-xs font-medium">Notes</span>
          <textarea
            value={notes}
            onChange={(event) => onDraft({ answer, notes: event.target.value })}
            className="field mt-1 field-sizing-content min-h-20 w-full"
          />
        </label>
      )}
      <div className="flex flex-wrap gap-2">
        <button
          hidden={Boolean(row.document)}
          className="button primary"
          disabled={!answer.trim() || (row.is_approved && !draft)}
          onClick={act(approve)}
        >
          {draft ? "Save and approve" : "Approve"}
        </button>
        <button className="button" disabled={!draft} onClick={act(save)}>
          Save
        </button>
        {row.is_approved && (
          <button className="button" onClick={act(() => call(`${rowPath}/approval`, "DELETE"))}>
            Withdraw the approval
          </button>
        )}
        {(row.is_edited || draft) && (
          <button className="button" onClick={act(async () => !draft && call(`${rowPath}/edit`, "DELETE"))}>
            {draft ? "Discard" : "Undo my edit"}
          </button>
        )}
      </div>
      <Failure error={action.error} />
      {approval && <ApprovalNotes report={approval} />}
    </div>
  );
}

export function ApprovalNotes({ report }: { report: ApprovalReport }) {
  const skipped = report.skipped.map(([label, reason]) => `Not approved, ${label}: ${reason}.`);
  return (
    <div role="status" className="space-y-2">
      <Notice tone="good">
        {counted(report.approved, "answer")} approved, to be reused when the same is asked again.
      </Notice>
      <Warnings warnings={[...skipped, ...report.warnings]} />
    </div>
  );
}
