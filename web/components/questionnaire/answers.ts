// What a row is to its reviewer, and what each key makes of its cells.
import type { Tone } from "@/components/parts";
import type { Claim } from "@/lib/types";
import { textOf, type DeskRow, type Draft } from "./desk";

const VERDICT = /^(yes|no)\b(?:[.,:;!]\s*|\s*$)/i;
const SPELLINGS = { Yes: /^(yes|y|true)$/i, No: /^(no|n|false)$/i };
const STATUSES: Record<DeskRow["status"], [Tone, string]> = {
  answered: ["plain", "To review"],
  edited: ["plain", "Edited"],
  kept: ["plain", "In the file"],
  cleared: ["plain", "Left blank"],
  waiting: ["plain", "Waiting"],
  partial: ["warn", "Partial"],
  conflict: ["warn", "Conflict"],
  "no answer": ["warn", "No answer"],
  error: ["bad", "Failed"],
};

export function hasAnswer(row: DeskRow) {
  if (!row.draft) return ["answered", "edited", "kept"].includes(row.status);
  return Boolean(row.draft.answer.trim() || (row.explains_in_notes && row.draft.notes.trim()));
}

export function isSettled(row: DeskRow) {
  return Boolean(row.isApproving || (!row.draft && (row.is_approved || row.is_accepted)));
}

export function isGap(row: DeskRow) {
  return !hasAnswer(row) && row.status !== "waiting";
}

export function badgeOf(row: DeskRow): [Tone, string] {
  if (row.draft && row.problem) return ["bad", "Not saved"];
  if (isSettled(row)) return ["good", row.is_accepted || row.document ? "Accepted" : "Approved"];
  if (row.draft) return ["plain", "Saving"];
  if (row.flag) return ["bad", "Flagged"];
  return row.basis === "approved" ? ["plain", "Reused"] : STATUSES[row.status];
}

/** citewell's own sentence goes when its verdict is reversed, since it says the opposite. */
export function withVerdict(row: DeskRow, verdict: "Yes" | "No"): Partial<Draft> | undefined {
  const { answer } = textOf(row);
  const isOwn = row.status === "answered" && !row.draft;
  const isReversed = isOwn && SPELLINGS[verdict === "Yes" ? "No" : "Yes"].test(answer.split(/\W/)[0]);
  const notes = isReversed ? { notes: "" } : {};
  if (row.choices.length || row.takes_a_number) {
    const choice = row.choices.find((each) => SPELLINGS[verdict].test(each.trim()));
    return choice ? { answer: choice, ...notes } : undefined;
  }
  const rest = isReversed ? "" : answer.replace(VERDICT, "").trim();
  return { answer: rest ? `${verdict}. ${rest[0].toUpperCase()}${rest.slice(1)}` : verdict, ...notes };
}

/** A whole answer, parted between the row's cells. */
export function withAnswer(row: DeskRow, text: string): Partial<Draft> {
  const opening = row.takes_a_number ? /^([\d.,]*\d)\. / : VERDICT;
  const brief = opening.exec(text)?.[1];
  if (!brief || !(row.explains_in_notes || row.choices.length)) return { answer: text, notes: "" };
  return { answer: brief, notes: row.takes_notes ? text.replace(opening, "") : "" };
}

/** It takes the place of citewell's own sentence, and follows whatever a person wrote. */
export function withEvidence(row: DeskRow, sentence: Claim): Partial<Draft> {
  const { answer, notes, citations: held } = textOf(row);
  const isOwn = !row.draft && !row.is_edited;
  const replaces = isOwn && row.status === "answered";
  const citations = [...(isOwn ? [] : held), ...sentence.citations];
  const joined = (text: string) => (text.includes(sentence.text) ? text : `${text} ${sentence.text}`.trim());
  const figures = row.takes_a_number && !answer ? sentence.text.match(/\b\d+(?:[.,]\d+)*\b/g) : null;
  const figure = figures?.length === 1 ? { answer: figures[0] } : {};
  if (row.explains_in_notes) return { ...figure, notes: joined(replaces ? "" : notes), citations };
  if (row.choices.length || row.takes_a_number) return { ...figure, citations };
  const verdict = VERDICT.exec(answer)?.[1];
  const rest = joined(replaces ? "" : answer.replace(VERDICT, ""));
  return { answer: verdict ? `${verdict}. ${rest}` : rest, citations };
}

/** What citewell could support of a row with several parts, if it could support any. */
export function knownOf(row: DeskRow): Claim | undefined {
  return row.known && !row.is_edited && !row.draft ? { text: row.known, citations: row.citations } : undefined;
}
