"use client";

import type { ReactNode } from "react";
import { hasAnswer, isGap, isSettled } from "./answers";
import { textOf, type DeskRow } from "./desk";

const toReview = (row: DeskRow) => hasAnswer(row) && !isSettled(row);

export const FILTERS = {
  All: () => true,
  Mine: (row, user) => row.assignee === user,
  "To review": toReview,
  Sure: (row) => toReview(row) && row.confidence === "HIGH" && !row.flag && !row.draft,
  Gaps: isGap,
  Flagged: (row) => Boolean(row.flag || row.problem),
  Approved: isSettled,
} satisfies Record<string, (row: DeskRow, user: string) => boolean>;

export interface View {
  filter: keyof typeof FILTERS;
  words: string;
  user: string;
}

/** The row at `kept` stays, even once an edit takes it out of the filter. Gaps come by topic. */
export function rowsIn(rows: DeskRow[], { filter, words, user }: View, kept?: number) {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (row: DeskRow) => {
    const { answer, notes } = textOf(row);
    const said = [row.label, row.sheet, row.topic, row.assignee, row.question, answer, notes].join(" ").toLowerCase();
    return wanted.every((word) => said.includes(word));
  };
  const shown = rows.filter(
    (row) => row.position === kept || (FILTERS[filter](row, user) && (!wanted.length || fits(row))),
  );
  if (filter !== "Gaps") return shown;
  const topics = [...new Set(rows.map((row) => row.topic))];
  return shown.sort((one, other) => topics.indexOf(one.topic) - topics.indexOf(other.topic));
}

interface Props {
  rows: DeskRow[];
  view: View;
  onView: (view: View) => void;
  /** On a phone, the open row then has the screen. */
  isBehind: boolean;
  children: ReactNode;
}

export function Filters({ rows, view, onView, isBehind, children }: Props) {
  return (
    <div className={`flex flex-wrap items-center gap-2 ${isBehind ? "max-lg:hidden" : ""}`}>
      <div role="group" aria-label="Show" className="flex flex-wrap gap-1">
        {Object.entries(FILTERS).map(([name, holds]) => {
          const count = rows.filter((row) => holds(row, view.user)).length;
          return (
            <button
              key={name}
              hidden={!count && name !== view.filter && ["Mine", "Flagged", "Sure"].includes(name)}
              aria-pressed={name === view.filter}
              onClick={() => onView({ ...view, filter: name as View["filter"] })}
              className={`button ${name === view.filter ? "primary" : ""}`}
            >
              {name} {count}
            </button>
          );
        })}
      </div>
      <input
        type="search"
        id="search-rows"
        aria-label="Search the rows"
        placeholder="Search"
        value={view.words}
        onChange={(event) => onView({ ...view, words: event.target.value })}
        className="field w-24 min-w-24 flex-1 text-sm"
      />
      {children}
    </div>
  );
}
