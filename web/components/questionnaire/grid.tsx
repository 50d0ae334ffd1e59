"use client";

import type { ReviewRow } from "@/lib/types";

const GAPS: Partial<Record<ReviewRow["status"], string>> = {
  waiting: "…",
  partial: "Partial",
  conflict: "Conflict",
  error: "Failed",
  cleared: "Left blank",
};
const TONES: Record<string, string> = { Yes: "text-good font-medium", No: "text-warn font-medium", Failed: "text-bad" };

function shown(row: ReviewRow) {
  if (row.answer) return /^(Yes|No)(?=[.,]|$)/.exec(row.answer)?.[0] ?? row.answer;
  return GAPS[row.status] ?? (row.leads.length ? "Not confirmed" : "Nothing found");
}

interface Props {
  rows: ReviewRow[];
  opened?: number;
  onOpen: (position: number) => void;
}

/** A checklist: one line for each document, and one column for each question. */
export function Grid({ rows, opened, onOpen }: Props) {
  const width = rows.filter((row) => row.document === rows[0].document).length;
  const lines = Array.from({ length: rows.length / width }, (_, at) => rows.slice(at * width, (at + 1) * width));

  return (
    <div className="glass max-h-[75dvh] overflow-auto lg:max-h-full">
      <table aria-label="Answers by document" className="w-full text-left text-sm">
        <thead className="bg-inset sticky top-0 z-10 backdrop-blur-xl">
          <tr className="align-bottom text-xs *:min-w-36 *:p-3 *:font-medium">
            <th scope="col">Document</th>
            {lines[0].map((row) => (
              <th key={row.position} scope="col" title={row.question}>
                <span className="line-clamp-4">{row.question}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-line divide-y">
          {lines.map((line) => (
            <tr key={line[0].position} className="align-top">
              <th scope="row" className="bg-inset sticky left-0 max-w-44 p-3 font-medium break-words backdrop-blur-xl">
                {line[0].document}
              </th>
              {line.map((row) => (
                <td key={row.position}>
                  <button
                    id={`cell-${row.position}`}
                    aria-pressed={row.position === opened}
                    onClick={() => onOpen(row.position)}
                    className={`hover:bg-inset aria-pressed:bg-inset w-full rounded-xl p-3 text-left -outline-offset-2 ${TONES[shown(row)] ?? (row.answer ? "" : "text-soft")}`}
                  >
                    <span className="line-clamp-3">{shown(row)}</span>
                  </button>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
