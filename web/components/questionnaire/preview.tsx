"use client";

import { useState } from "react";
import type { FilePreview } from "@/lib/types";
import { counted } from "@/lib/words";

type Sheet = FilePreview["sheets"][0];
type Role = keyof typeof ROLES;
type SheetLayout = Partial<Record<Role, string>> & { header_row?: number };

/** What the user has corrected. Without `sheets`, citewell chooses them. */
export interface Layout {
  sheets?: string[];
  bySheet: Record<string, SheetLayout>;
}

const ROLES = { question_column: "Questions", answer_column: "Answers", notes_column: "Notes" };
const TINTS = { question_column: "bg-accent/10", answer_column: "bg-good/10", notes_column: "bg-warn/10" };

export function formWith(file: File, { sheets = [], bySheet }: Layout) {
  const form = new FormData();
  form.append("file", file, file.name);
  form.append("by_sheet", JSON.stringify(bySheet));
  for (const name of sheets) form.append("sheet", name);
  return form;
}

interface Props {
  preview: FilePreview;
  layout: Layout;
  onLayout: (layout: Layout) => void;
}

export function Preview({ preview, layout, onLayout }: Props) {
  const { sheets, first_questions } = preview;
  const [viewed, setViewed] = useState<string | null>();
  const inDoubt = sheets.find(({ name }) => preview.problem?.includes(`"${name}"`));
  const sheet = sheets.find(({ name }) => name === viewed) ?? inDoubt ?? sheets.find((each) => each.questions);
  const filled = layout.sheets ?? sheets.filter((each) => each.questions).map(({ name }) => name ?? "");
  const shown = sheet ?? (preview.problem ? sheets[0] : undefined);

  function correct(name: string, change: SheetLayout) {
    // A column has one role, so it gives up any that it had.
    const kept = Object.entries(layout.bySheet[name] ?? {}).filter(([, at]) => !Object.values(change).includes(at));
    const bySheet = { ...layout.bySheet, [name]: { ...Object.fromEntries(kept), ...change } };
    onLayout({ bySheet, sheets: layout.sheets && [...new Set([...layout.sheets, name])] });
  }

  return (
    <>
      {sheets.length > 1 && (
        <ul aria-label="Sheets" className="flex flex-wrap gap-2 text-sm">
          {sheets.map((each) => {
            const name = each.name ?? "";
            const isFilled = filled.includes(name);
            return (
              <li key={name} className={`button ${each === shown ? "border-accent" : ""}`}>
                <input
                  type="checkbox"
                  aria-label={`Fill ${name}`}
                  checked={isFilled}
                  disabled={isFilled && filled.length === 1}
                  onChange={() => {
                    setViewed(name);
                    onLayout({ ...layout, sheets: isFilled ? filled.filter((x) => x !== name) : [...filled, name] });
                  }}
                />
                <button aria-pressed={each === shown} className="rounded py-1.5" onClick={() => setViewed(name)}>
                  {name} <span className="text-soft font-normal">{each.questions || ""}</span>
                </button>
              </li>
            );
          })}
        </ul>
      )}
      {shown && (
        <SheetTable
          sheet={shown}
          said={layout.bySheet[shown.name ?? ""] ?? {}}
          onCorrect={(change) => correct(shown.name ?? "", change)}
        />
      )}
      {sheets.reduce((sum, each) => sum + each.questions, 0) < preview.questions && (
        <ol aria-label="Questions" className="glass max-h-[50dvh] list-decimal overflow-y-auto p-4 pl-10 text-sm">
          {first_questions.map((question, at) => (
            <li key={at} className="py-1">
              {question}
            </li>
          ))}
          {preview.questions > first_questions.length && (
            <li className="text-soft list-none">and {counted(preview.questions - first_questions.length, "other")}</li>
          )}
        </ol>
      )}
    </>
  );
}

interface TableProps {
  sheet: Sheet;
  said: SheetLayout;
  onCorrect: (change: SheetLayout) => void;
}

function SheetTable({ sheet, said, onCorrect }: TableProps) {
  const found = {
    question_column: [sheet.question_column],
    answer_column: sheet.answer_columns,
    notes_column: [sheet.notes_column],
  };
  const roles = Object.keys(ROLES) as Role[];
  const columns = sheet.lines[0].cells.map((_, at) => {
    const letter = String.fromCharCode(65 + at);
    const role = roles.find((each) => said[each] === `${at + 1}`);
    return { letter, role: role ?? roles.find((each) => !said[each] && found[each].includes(at + 1)) };
  });
  return (
    <>
      <p className="text-soft px-1 text-sm">
        If this is wrong, click what each column holds, or the number of the header&apos;s row. Faint rows are skipped.
      </p>
      <div tabIndex={0} className="glass max-h-[55dvh] overflow-auto">
        <table aria-label={sheet.name ?? "The file"} className="text-left text-xs">
          <thead className="bg-page sticky top-0">
            <tr>
              <td />
              {columns.map(({ letter, role }, at) => (
                <th key={letter} scope="col" className="min-w-44 p-2 font-medium">
                  {letter}
                  {roles.map((each) => (
                    <button
                      key={each}
                      aria-label={`${ROLES[each]} in column ${letter}`}
                      aria-pressed={each === role}
                      onClick={() => onCorrect({ [each]: `${at + 1}` })}
                      className="border-line text-soft aria-pressed:bg-accent aria-pressed:text-on-accent mt-1 ml-1 rounded-full border px-1.5 py-1"
                    >
                      {ROLES[each]}
                    </button>
                  ))}
                </th>
              ))}
            </tr>
          </thead>
          <tbody className="divide-line divide-y">
            {sheet.lines.map(({ number, cells, is_question }) => {
              const isHeader = said.header_row ? said.header_row === number : sheet.header_rows.includes(number);
              return (
                <tr
                  key={number}
                  className={`align-top ${isHeader ? "font-semibold" : is_question ? "" : "text-soft italic"}`}
                >
                  <th scope="row">
                    <button
                      aria-label={`The header is in row ${number}`}
                      aria-pressed={isHeader}
                      onClick={() => onCorrect({ header_row: number })}
                      className="hover:bg-inset aria-pressed:text-accent w-full rounded p-2 -outline-offset-2"
                    >
                      {number}
                    </button>
                  </th>
                  {cells.map((text, at) => {
                    const { role } = columns[at];
                    return (
                      <td key={at} className={`p-2 ${is_question && role ? TINTS[role] : ""}`}>
                        <span className="line-clamp-3">{text}</span>
                      </td>
                    );
                  })}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </>
  );
}
