"use client";

import { Menu, X } from "lucide-react";
import { usePathname, useSearchParams } from "next/navigation";
import { useRef, useState, type ReactNode } from "react";
import { SWRConfig } from "swr";
import { OpenSource, SourcePanel, type Shown } from "@/components/source/source-panel";
import { Failure } from "@/components/messages";
import { Notice } from "@/components/parts";
import { ApiError, call } from "@/lib/api";
import { useSetup } from "@/lib/hooks";
import { switchCollection } from "@/lib/tab";
import { offers } from "@/lib/views";
import { Sidebar } from "./sidebar";
import { SignIn } from "./sign-in";
import { WorkBar } from "./work-bar";

const FETCHING = {
  fetcher: (path: string) => call(path),
  // Asking again helps only while the server is away or busy.
  shouldRetryOnError: ({ status }: ApiError) => status === 0 || status === 429 || status >= 500,
  dedupingInterval: 500,
};

export function Shell({ children }: { children: ReactNode }) {
  return (
    <SWRConfig value={FETCHING}>
      <Frame>{children}</Frame>
    </SWRConfig>
  );
}

function Frame({ children }: { children: ReactNode }) {
  const { data: setup, error } = useSetup({ polls: true });
  const drawer = useRef<HTMLDialogElement>(null);
  const id = useSearchParams().get("id");
  const path = usePathname();
  const page = path + (id ? `?id=${id}` : "");
  const [shown, setShown] = useState<{ quote: Shown; page: string }>();
  if (shown && shown.page !== page) setShown(undefined);
  if (error?.status === 401 || error?.status === 403) return <SignIn failure={error} />;

  return (
    <div className="flex min-h-dvh flex-col gap-3 p-3 md:flex-row md:gap-6">
      <a href="#main" className="button primary fixed -top-20 left-3 z-30 focus:top-3">
        Skip to the content
      </a>
      <header className="glass bg-page/85 sticky top-3 z-20 flex items-center gap-2 p-1.5 md:hidden">
        <button className="button plain" aria-label="Open the menu" onClick={() => drawer.current?.showModal()}>
          <Menu size={20} />
        </button>
        <span className="font-semibold">citewell</span>
      </header>
      <dialog
        ref={drawer}
        aria-label="Menu"
        className="glass bg-page/90 text-ink m-3 h-full w-72 backdrop:bg-black/40"
        onClick={({ target }) =>
          (target === drawer.current || (target as Element).closest("a")) && drawer.current?.close()
        }
      >
        <button
          className="button plain absolute top-3 right-3"
          aria-label="Close the menu"
          onClick={() => drawer.current?.close()}
        >
          <X size={18} />
        </button>
        <Sidebar />
      </dialog>
      <aside className="glass sticky top-3 hidden h-[calc(100dvh-1.5rem)] w-64 shrink-0 md:block">
        <Sidebar />
      </aside>
      <main
        id="main"
        className="mx-auto flex w-full max-w-4xl min-w-0 flex-1 flex-col gap-5 has-data-wide:max-w-none md:not-has-data-wide:pt-4"
      >
        <Failure error={error} />
        {error?.status === 404 ? (
          <button className="button primary self-start" onClick={() => switchCollection("", "/")}>
            Open another collection
          </button>
        ) : (
          setup && (
            <OpenSource value={(quote) => setShown({ quote, page })}>
              <WorkBar setup={setup} here={page} />
              {offers(path, setup) ? (
                children
              ) : (
                <Notice>Your role in this collection does not include this view.</Notice>
              )}
            </OpenSource>
          )
        )}
      </main>
      {shown && <SourcePanel shown={shown.quote} onClose={() => setShown(undefined)} />}
    </div>
  );
}
