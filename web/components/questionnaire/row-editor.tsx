"use client";

import { useState, type ReactNode } from "react";
import { Notice } from "@/components/parts";
import { useSetup } from "@/lib/hooks";
import { hasAnswer, isSettled, withAnswer, withVerdict } from "./answers";
import { textOf, type Desk, type DeskRow } from "./desk";

interface Props {
  desk: Desk;
  row: DeskRow;
}

export function RowEditor({ desk, row, onApprove }: Props & { onApprove: () => void }) {
  const { position, setAside } = row;
  const { user, is_shared } = useSetup().data!;
  const [colleague, approver] = [row.edited_by, row.approved_by].map((name) => name !== user && name);
  const { answer, notes } = textOf(row);
  const isSetAside = setAside && (setAside.answer !== answer || setAside.notes !== notes);
  return (
    <div className="space-y-3 text-sm">
      {row.choices.length ? (
        <label className="block">
          <span className="text-soft text-xs font-medium">Answer</span>
          <select
            name="answer"
            value={answer}
            onChange={(event) => desk.edit(position, { answer: event.target.value })}
            className="field mt-1 w-full"
          >
            {[...new Set(["", ...row.choices, answer])].map((choice) => (
              <option key={choice} value={choice}>
                {choice || "(blank)"}
              </option>
            ))}
          </select>
        </label>
      ) : (
        <Cell desk={desk} row={row} name="answer" label="Answer" />
      )}
      {row.takes_notes && <Cell desk={desk} row={row} name="notes" label="Notes" />}
      <div className="flex flex-wrap gap-2">
        <button className="button primary" disabled={!hasAnswer(row) || isSettled(row)} onClick={onApprove}>
          {row.document ? "Accept" : "Approve"} <kbd aria-hidden>A</kbd>
        </button>
        {(["Yes", "No"] as const).map((verdict) => {
          const change = withVerdict(row, verdict);
          return (
            change && (
              <button key={verdict} className="button" onClick={() => desk.edit(position, change)}>
                {verdict} <kbd aria-hidden>{verdict[0]}</kbd>
              </button>
            )
          );
        })}
        {(row.is_approved || row.is_accepted || (row.basis === "approved" && !row.flag)) && !row.draft && (
          <button className="button" onClick={() => desk.withdraw([row])}>
            Withdraw
          </button>
        )}
        {(row.is_edited || row.draft) && (
          <button className="button" onClick={() => desk.revert(position)}>
            {is_shared && row.is_edited && !(colleague && row.draft) ? "Drop everyone's edits" : "Undo my edit"}
          </button>
        )}
      </div>
      {row.problem?.isConflict ? (
        <Notice tone="bad">
          This row was{" "}
          {approver ? `approved by ${approver}, as` : `edited ${colleague ? `by ${colleague}` : "elsewhere"}, to`}:{" "}
          {[row.answer, row.notes].filter(Boolean).join(" · ") || "(blank)"}
          <Choice onClick={() => desk.settleConflict(position, true)}>Keep mine</Choice>
          <Choice onClick={() => desk.settleConflict(position, false)}>
            {approver || colleague ? "Use theirs" : "Take that"}
          </Choice>
        </Notice>
      ) : (
        (row.problem || (row.flag && !row.draft)) && (
          <Notice tone="bad">
            {row.problem?.message ?? `Flagged: ${row.flag}.`}
            {!row.draft && row.newer && (
              <Choice onClick={() => desk.edit(position, withAnswer(row, row.newer!))}>
                Use the new answer <kbd aria-hidden>0</kbd>
              </Choice>
            )}
            {!row.draft && row.flag && (
              <Choice onClick={() => desk.approve([position], true)}>Approve it all the same</Choice>
            )}
          </Notice>
        )
      )}
      {row.withdrew.length > 0 && (
        <Notice tone="warn">
          {colleague ? "This" : "Your"} edit withdrew the approved answer that this row gave, so it is no longer reused.
          <Choice onClick={() => desk.keepToThisForm(position)}>It is for this customer alone</Choice>
        </Notice>
      )}
      {isSetAside && (
        <Notice>
          <span className="line-clamp-2">Undone: {[setAside.answer, setAside.notes].filter(Boolean).join(" · ")}</span>
          <Choice onClick={() => desk.edit(position, setAside)}>Bring it back</Choice>
        </Notice>
      )}
    </div>
  );
}

function Cell({ desk, row, name, label }: Props & { name: "answer" | "notes"; label: string }) {
  // The server trims what it saves, and must not take away the space that was just typed.
  const [typed, setTyped] = useState<string>();
  const held = textOf(row)[name];
  const text = typed?.trim() === held.trim() ? typed : held;
  const [most, unit] = (name === "notes" || !row.takes_notes ? row.limit : null) ?? [];
  const size = unit === "words" ? text.split(/\s+/).filter(Boolean).length : [...text].length;
  return (
    <div>
      <label className="block">
        <span className="text-soft text-xs font-medium">{label}</span>
        <textarea
          name={name}
          value={text}
          onChange={({ target }) => {
            setTyped(target.value);
            desk.edit(row.position, { [name]: target.value }, true);
          }}
          className="field mt-1 block field-sizing-content max-h-56 w-full"
        />
      </label>
      {most && (
        <p className={`pt-1 text-right text-xs ${size > most ? "text-bad" : "text-soft"}`}>
          {size} of {most} {unit}
        </p>
      )}
    </div>
  );
}

function Choice({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <button className="mt-1 block rounded font-medium underline" onClick={onClick}>
      {children}
    </button>
  );
}
