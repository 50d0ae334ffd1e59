"use client";

import { Files, X } from "lucide-react";
import { useRef, useState } from "react";
import { useDocuments } from "@/components/documents/document-list";
import { Failure } from "@/components/messages";
import { counted } from "@/lib/words";

const MOST_SHOWN = 100;

interface Props {
  chosen: string[];
  onChoose: (chosen: string[]) => void;
}

/** Narrows the questions to some documents. */
export function DocumentPicker({ chosen, onChoose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        className={`button plain max-w-44 ${chosen.length ? "text-accent bg-accent/10" : ""}`}
        onClick={() => (setOpen(true), dialog.current?.showModal())}
      >
        <Files size={15} className="shrink-0" />
        <span className="truncate">
          {chosen.length === 1 ? chosen[0] : chosen.length ? counted(chosen.length, "document") : "All documents"}
        </span>
      </button>
      {chosen.length > 0 && (
        <button className="button plain" aria-label="Ask all documents again" onClick={() => onChoose([])}>
          <X size={15} />
        </button>
      )}
      <dialog
        ref={dialog}
        aria-label="Documents to ask"
        onClose={() => setOpen(false)}
        onClick={({ target }) => target === dialog.current && dialog.current.close()}
        className="glass bg-paper text-ink m-auto w-[32rem] backdrop:bg-black/40"
      >
        {isOpen && <Choices chosen={chosen} onChoose={onChoose} />}
      </dialog>
    </>
  );
}

function Choices({ chosen, onChoose }: Props) {
  const [words, setWords] = useState("");
  const [first] = useState(new Set(chosen));
  const { matching, error } = useDocuments(words);
  const [names, ticked] = [matching.flatMap((each) => (each.version ? each.source : [])), new Set(chosen)];
  const shown = [...names.filter((name) => first.has(name)), ...names.filter((name) => !first.has(name))];
  return (
    <div className="space-y-3 p-4">
      <h2 className="font-semibold">Ask only these documents</h2>
      <input
        type="search"
        autoFocus
        aria-label="Find by name"
        placeholder="Find by name"
        value={words}
        onChange={(event) => setWords(event.target.value)}
        className="field w-full"
      />
      <Failure error={error} />
      <div className="h-72 overflow-y-auto p-1 text-sm">
        {shown.slice(0, MOST_SHOWN).map((name) => (
          <label key={name} className="flex items-center gap-2 py-1.5">
            <input
              type="checkbox"
              checked={ticked.has(name)}
              onChange={() => onChoose(ticked.has(name) ? chosen.filter((each) => each !== name) : [...chosen, name])}
            />
            <span className="min-w-0">{name}</span>
          </label>
        ))}
        {shown.length > MOST_SHOWN && <p className="text-soft py-1.5">Find the others by name.</p>}
      </div>
      <form method="dialog" className="flex flex-wrap gap-2">
        {words && names.length > 1 && (
          <button type="button" className="button" onClick={() => onChoose([...new Set([...chosen, ...names])])}>
            Choose these {names.length}
          </button>
        )}
        <button type="button" className="button" disabled={!chosen.length} onClick={() => onChoose([])}>
          Clear
        </button>
        <button className="button primary ml-auto">Done</button>
      </form>
    </div>
  );
}
