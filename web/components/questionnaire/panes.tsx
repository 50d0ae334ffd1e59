"use client";

import { CheckCheck, ChevronDown, ChevronUp, List, Undo2 } from "lucide-react";
import { useCallback, useDeferredValue, useEffect, useRef, useState } from "react";
import { useKeys } from "@/components/keys";
import { Badge } from "@/components/parts";
import { OpenSource, SourceText, useOpenSource } from "@/components/source/source-panel";
import { useSetup } from "@/lib/hooks";
import type { Citation, Claim } from "@/lib/types";
import { counted, placeOf } from "@/lib/words";
import { badgeOf, hasAnswer, isSettled, knownOf, withAnswer, withEvidence, withVerdict } from "./answers";
import { textOf, type Desk, type DeskRow } from "./desk";
import { FILTERS, Filters, rowsIn, type View } from "./filters";
import { Grid } from "./grid";
import { KeyHelp } from "./key-help";
import { RowEditor } from "./row-editor";
import { RowEvidence } from "./row-evidence";
import { RowList } from "./row-list";
import { AssignRows, RowPeople } from "./teamwork";

const WITH_A_SOURCE = "(min-width: 80rem)";

/** The list, the open row and its source, side by side. On a phone, the list and the row take turns. */
export function Panes({ desk, rows, canUndo }: { desk: Desk; rows: DeskRow[]; canUndo: boolean }) {
  const openInADialog = useOpenSource();
  const editor = useRef<HTMLElement>(null);
  const { user } = useSetup().data!;
  const [view, setView] = useState<View>({ filter: "All", words: "", user });
  const [opened, setOpened] = useState<number | undefined>(() =>
    Number(sessionStorage.getItem(desk.path) ?? rows.find((each) => !isSettled(each))?.position ?? 0),
  );
  useEffect(() => sessionStorage.setItem(desk.path, String(opened ?? 0)), [desk, opened]);
  const [isListed, setListed] = useState(true);
  const [chosen, setChosen] = useState<{ position: number; citation: Citation }>();
  const isChecklist = Boolean(rows[0].document);
  const shown = rowsIn(rows, view, opened);
  const at = shown.findIndex((each) => each.position === opened);
  const row: DeskRow | undefined = shown[at];
  const own = row && (textOf(row).citations.findLast(isOfADocument) ?? row.closest[0]?.citations.at(-1));
  const source = useDeferredValue(chosen && chosen.position === opened ? chosen.citation : own);

  const open = useCallback((position?: number) => {
    if (position === undefined) return;
    setOpened(position);
    setListed(false);
  }, []);
  const isOpenWork = (each: DeskRow) => !isSettled(each) && each.status !== "waiting";
  const nextOpen = () => open([...shown.slice(at + 1), ...shown.slice(0, at)].find(isOpenWork)?.position);
  const step = (by: number) => () => open(shown[at + by]?.position);
  const undo = () => open(desk.undo());
  const adopt = (sentence?: Claim) => row && sentence && desk.edit(row.position, withEvidence(row, sentence));

  function approve() {
    if (!row || !hasAnswer(row)) return;
    if (!isSettled(row)) desk.approve([row.position]);
    if (!row.problem && (!row.flag || row.draft)) nextOpen();
  }

  const approvable = shown.filter((each) => FILTERS["To review"](each) && !each.flag);
  function approveShown() {
    if (confirm(`Approve ${counted(approvable.length, "answer")}? They will be reused for the same questions.`))
      desk.approve(approvable.map((each) => each.position));
  }

  function say(verdict: "Yes" | "No") {
    const change = row && withVerdict(row, verdict);
    if (change) desk.edit(row.position, change);
  }

  function edit() {
    const name = row?.explains_in_notes ? "notes" : "answer";
    const field = editor.current?.querySelector<HTMLTextAreaElement>(`[name=${name}]`);
    field?.focus();
    field?.setSelectionRange?.(field.value.length, field.value.length);
  }

  function show(citation: Citation) {
    if (row && matchMedia(WITH_A_SOURCE).matches) setChosen({ position: row.position, citation });
    else openInADialog(citation);
  }

  function changeView(next: View) {
    setView(next);
    setOpened(rowsIn(rows, next)[0]?.position);
    setListed(true);
  }

  useKeys({
    a: approve,
    o: nextOpen,
    j: step(1),
    k: step(-1),
    e: edit,
    u: undo,
    y: () => say("Yes"),
    n: () => say("No"),
    "/": () => document.getElementById("search-rows")?.focus(),
    0: () => (row?.newer ? desk.edit(row.position, withAnswer(row, row.newer)) : adopt(row && knownOf(row))),
    ...Object.fromEntries(row?.closest.map((sentence, index) => [index + 1, () => adopt(sentence)]) ?? []),
  });

  const columns = isChecklist
    ? "lg:grid-cols-[3fr_2fr] xl:grid-rows-2"
    : "lg:grid-cols-[2fr_3fr] xl:grid-cols-[4fr_6fr_5fr]";
  const undoButton = (
    <button className="button" aria-label="Undo" title="Undo" disabled={!canUndo} onClick={undo}>
      <Undo2 size={15} />
    </button>
  );
  return (
    <OpenSource value={show}>
      {!isChecklist && (
        <Filters rows={rows} view={view} onView={changeView} isBehind={!isListed}>
          <button className="button" disabled={!approvable.length} onClick={approveShown}>
            <CheckCheck size={15} /> Approve {view.filter === "All" && !view.words ? "all" : "these"}{" "}
            {approvable.length}
          </button>
          <AssignRows desk={desk} rows={rowsIn(rows, view)} />
          {undoButton}
        </Filters>
      )}
      <div className={`grid min-h-0 flex-1 gap-3 *:min-h-0 *:min-w-0 max-lg:grid-cols-1 ${columns}`}>
        <div className={`${isChecklist ? "xl:row-span-2" : ""} ${isListed ? "" : "max-lg:hidden"}`}>
          {isChecklist ? (
            <Grid rows={rows} opened={opened} onOpen={open} />
          ) : (
            <RowList rows={shown} opened={opened} byTopic={view.filter === "Gaps"} onOpen={open} />
          )}
        </div>
        {row && (
          <section
            key={row.position}
            ref={editor}
            aria-label="Open row"
            className={`glass space-y-3 overflow-y-auto p-4 ${isListed ? "max-lg:hidden" : ""}`}
          >
            <div className="flex items-center gap-1">
              <button className="button plain lg:hidden" aria-label="Back to the list" onClick={() => setListed(true)}>
                <List size={18} />
              </button>
              <p className="text-soft min-w-0 flex-1 truncate text-xs">
                {row.label}
                {!isChecklist && ` · ${row.topic}`}
              </p>
              <Badge tone={badgeOf(row)[0]}>{badgeOf(row)[1]}</Badge>
              <span className="lg:hidden">{undoButton}</span>
              <button className="button plain" aria-label="The row before" disabled={!at} onClick={step(-1)}>
                <ChevronUp size={18} />
              </button>
              <button className="button plain" aria-label="The next open row" onClick={nextOpen}>
                <ChevronDown size={18} />
              </button>
            </div>
            <h2 className="max-h-40 overflow-y-auto font-medium">{row.question}</h2>
            <RowEditor desk={desk} row={row} onApprove={approve} />
            <RowPeople desk={desk} row={row} />
            <RowEvidence row={row} onUse={adopt} />
          </section>
        )}
        {row && (
          <section aria-label="Source" className="glass bg-paper hidden flex-col overflow-hidden xl:flex">
            <h2 className="text-soft px-4 pt-3 text-xs font-medium">
              {source ? placeOf(source) : "This row has no source."}
            </h2>
            {source && <SourceText shown={{ ...source, claimed: { said: textOf(row).answer, asked: row.question } }} />}
          </section>
        )}
      </div>
      <KeyHelp />
    </OpenSource>
  );
}

function isOfADocument(citation: Citation) {
  return !citation.source.endsWith(" (approved)");
}
