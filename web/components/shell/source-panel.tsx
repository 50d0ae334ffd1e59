"use client";

import { X } from "lucide-react";
import { createContext, useContext, useEffect, useRef, useState } from "react";
import useSWR from "swr";
import useSWRImmutable from "swr/immutable";
import { Failure, Notice } from "@/components/parts";
import { ApiError, fileUrl } from "@/lib/api";
import type { Citation, SourceView } from "@/lib/types";
import { placeOf } from "@/lib/words";

export const OpenSource = createContext<(citation: Citation) => void>(() => {});
export const useOpenSource = () => useContext(OpenSource);

/** Beside the answer where there is room, and over it where there is not. */
export function SourcePanel({ citation, onClose }: { citation: Citation; onClose: () => void }) {
  const panel = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (panel.current?.open) panel.current.querySelector("button")?.focus();
    else if (matchMedia("(min-width: 64rem)").matches) panel.current?.show();
    else panel.current?.showModal();
  }, [citation]);

  return (
    <dialog
      ref={panel}
      aria-label="Source"
      onClose={onClose}
      onKeyDown={(event) => event.key === "Escape" && panel.current?.close()}
      className="glass text-ink max-lg:bg-page/95 m-auto h-[calc(100dvh-1.5rem)] max-h-none w-[calc(100vw-1.5rem)] max-w-none shrink-0 flex-col backdrop:bg-black/40 open:flex lg:sticky lg:top-3 lg:m-0 lg:w-[36vw]"
    >
      <header className="border-line flex items-center justify-between gap-2 border-b p-3 pl-5">
        <h2 className="min-w-0 text-sm font-medium">{placeOf(citation)}</h2>
        <button className="button plain" aria-label="Close the source" onClick={() => panel.current?.close()}>
          <X size={18} />
        </button>
      </header>
      <SourceText citation={citation} />
    </dialog>
  );
}

export function SourceText({ citation }: { citation: Citation }) {
  return (
    <div tabIndex={0} className="relative space-y-3 overflow-y-auto p-5 text-sm leading-6 -outline-offset-2">
      <Source key={`${citation.version} ${citation.start} ${citation.end}`} citation={citation} />
    </div>
  );
}

function Source({ citation }: { citation: Citation }) {
  const { source, version, start, end, quote } = citation;
  const { data: view, error } = useSWR<SourceView, ApiError>(`sources/${version}?start=${start}&end=${end}`);
  // After a newer reader has read the same file, the quote's words may be gone, or be put otherwise.
  const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");
  if (error?.status === 404 || error?.status === 422 || view?.quote === "") {
    const isOnTheWeb = /^https?:\/\//.test(source);
    const isApproved = source.endsWith(" (approved)");
    return (
      <>
        <p className="whitespace-pre-wrap">
          <mark>{quote}</mark>
        </p>
        {isOnTheWeb ? (
          <a href={source} target="_blank" rel="noreferrer" className="button">
            Open the page
          </a>
        ) : (
          <Notice>
            {isApproved
              ? "A person approved this answer."
              : "This version of the document is no longer stored. Ask again to quote today's."}
          </Notice>
        )}
      </>
    );
  }
  if (error || !view) return error ? <Failure error={error} /> : <p className="text-soft">Opening…</p>;
  const hasPages = view.pages.length > 0;
  return (
    <>
      {!lettersOf(quote).endsWith(lettersOf(view.quote)) && (
        <Notice tone="warn">The document has been read again since. The answer quoted it as: {quote}</Notice>
      )}
      {hasPages ? (
        view.pages.map((page, index) => <Page key={page.number} version={version} page={page} isFirst={!index} />)
      ) : (
        <p className="whitespace-pre-wrap">
          {view.before}
          <mark ref={bringIntoView}>{view.quote}</mark>
          {view.after}
        </p>
      )}
      {hasPages && (
        <p>
          <mark>{view.quote}</mark>
        </p>
      )}
      {!hasPages && !view.is_whole && <Notice>Only the part around the quote is shown.</Notice>}
    </>
  );
}

function Page({ version, page, isFirst }: { version: string; page: SourceView["pages"][0]; isFirst: boolean }) {
  const { data: url, error } = useSWRImmutable([`sources/${version}/pages/${page.number}`], ([path]) => fileUrl(path));
  const [isLarge, setLarge] = useState(false);
  if (!url) return error ? <Failure error={error} /> : <p className="text-soft">Drawing page {page.number}…</p>;
  return (
    <div className="border-line overflow-x-auto rounded-lg border">
      <button
        aria-label={isLarge ? "Make the page smaller" : "Make the page larger"}
        onClick={({ currentTarget }) => {
          setLarge(!isLarge);
          requestAnimationFrame(() =>
            currentTarget.querySelector("mark")?.scrollIntoView({ block: "center", inline: "start" }),
          );
        }}
        className={`relative block -outline-offset-2 ${isLarge ? "w-[56rem] cursor-zoom-out" : "w-full cursor-zoom-in"}`}
      >
        {/* eslint-disable-next-line @next/next/no-img-element -- a static export has no image service */}
        <img
          src={url}
          alt={`Page ${page.number}, with the quote highlighted`}
          className="w-full"
          onLoad={(event) => isFirst && bringIntoView(event.currentTarget.nextElementSibling)}
        />
        {page.boxes.map(([left, top, width, height], index) => (
          <mark
            key={index}
            className="absolute bg-amber-300/70 mix-blend-multiply ring-2 ring-amber-300/70"
            style={{
              left: `${100 * left}%`,
              top: `${100 * top}%`,
              width: `${100 * width}%`,
              height: `${100 * height}%`,
            }}
          />
        ))}
      </button>
    </div>
  );
}

/** Scrolls the panel alone, where scrollIntoView would move the page too. */
function bringIntoView(mark: Element | null) {
  requestAnimationFrame(() => {
    const box = mark?.closest("[tabindex]");
    if (mark && box)
      box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  });
}
