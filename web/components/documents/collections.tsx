"use client";

import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { call } from "@/lib/api";
import { useAction } from "@/lib/hooks";
import { reworded } from "@/lib/remedies";
import { switchCollection } from "@/lib/tab";
import type { Collection, Setup } from "@/lib/types";
import { counted } from "@/lib/words";

export function CollectionSwitch({ current }: { current: string }) {
  const { data: collections = [] } = useSWR<Collection[]>("collections");
  if (collections.length < 2) return null;
  return (
    <select
      aria-label="Collection"
      value={current}
      onChange={(event) => switchCollection(event.target.value)}
      className="field w-full shrink-0 truncate md:text-sm"
    >
      {collections.map(({ name }) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function CollectionTools({ setup: { collection, documents } }: { setup: Setup }) {
  const [isNaming, setNaming] = useState(false);
  const action = useAction();

  async function drop() {
    const held = `${counted(documents, "document")}, its history, approved answers and questionnaires`;
    if (!confirm(`Delete the collection ${collection}, with ${held}? This cannot be undone.`)) return;
    const { warnings } = await call<{ warnings: string[] }>(`collections/${encodeURIComponent(collection)}`, "DELETE");
    if (warnings.length) alert(warnings.map(reworded).join("\n"));
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(`${collection}/`)) sessionStorage.removeItem(key);
    switchCollection("");
  }

  return (
    <>
      <button className="button" aria-expanded={isNaming} onClick={() => setNaming(!isNaming)}>
        <Plus size={15} /> New collection
      </button>
      <button className="button" disabled={action.isBusy} onClick={() => action.run(drop)}>
        <Trash2 size={15} /> Delete this collection
      </button>
      {isNaming && (
        <form
          className="glass flex w-full flex-wrap gap-2 p-3"
          onSubmit={(event) => {
            event.preventDefault();
            const name = new FormData(event.currentTarget).get("name");
            action.run(async () => switchCollection((await call<Collection>("collections", "POST", { name })).name));
          }}
        >
          <p className="text-soft w-full text-sm">A collection has its own documents, history and approved answers.</p>
          <input
            name="name"
            aria-label="Its name"
            placeholder="Its name"
            required
            autoFocus
            className="field min-w-0 flex-1"
          />
          <button className="button primary" disabled={action.isBusy}>
            Create
          </button>
        </form>
      )}
      {action.error && (
        <div className="w-full">
          <Failure error={action.error} />
        </div>
      )}
    </>
  );
}
