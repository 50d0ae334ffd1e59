"use client";

import { X } from "lucide-react";
import { createContext, useContext, useEffect, useRef } from "react";
import type { Claimed } from "@/lib/cells";
import type { Citation } from "@/lib/types";
import { placeOf } from "@/lib/words";
import { Viewer } from "./viewer";

/** A quote to show in its document, with others of it to mark `also`. An empty one shows the document's start. */
export interface Shown extends Citation {
  also?: Citation[];
  claimed?: Claimed;
}

export const OpenSource = createContext<(shown: Shown) => void>(() => {});
export const useOpenSource = () => useContext(OpenSource);

/** Beside the answer where there is room. Where there is not, it covers the page, and Back closes it. */
export function SourcePanel({ shown, onClose }: { shown: Shown; onClose: () => void }) {
  const panel = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (panel.current?.open) panel.current.querySelector("button")?.focus();
    else if (matchMedia("(min-width: 64rem)").matches) panel.current?.show();
    else {
      panel.current?.showModal();
      history.pushState({ showsASource: true }, "");
    }
  }, [shown]);

  useEffect(() => {
    const close = () => panel.current?.close();
    const onKey = (event: KeyboardEvent) => {
      const target = event.target as HTMLInputElement;
      const clearsASearch = target.type === "search" && target.value;
      if (event.key === "Escape" && !clearsASearch && !document.querySelector(":modal")) close();
    };
    addEventListener("popstate", close);
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("popstate", close);
      removeEventListener("keydown", onKey);
    };
  }, []);

  return (
    <dialog
      ref={panel}
      aria-label="Source"
      onClose={() => {
        if (history.state?.showsASource) history.back();
        onClose();
      }}
      className="glass text-ink bg-paper m-auto h-[calc(100dvh-1.5rem)] max-h-none w-[calc(100vw-1.5rem)] max-w-none shrink-0 flex-col overflow-hidden backdrop:bg-black/40 open:flex max-lg:fixed max-lg:inset-0 max-lg:z-30 lg:sticky lg:top-3 lg:m-0 lg:w-[40vw]"
    >
      <header className="flex items-center justify-between gap-2 px-3 pt-3 pl-5">
        <h2 className="line-clamp-2 min-w-0 text-sm font-medium">{placeOf(shown)}</h2>
        <button className="button plain" aria-label="Close the source" onClick={() => panel.current?.close()}>
          <X size={18} />
        </button>
      </header>
      <SourceText shown={shown} />
    </dialog>
  );
}

export function SourceText({ shown }: { shown: Shown }) {
  return <Viewer key={`${shown.version} ${shown.start} ${shown.end}`} shown={shown} />;
}
