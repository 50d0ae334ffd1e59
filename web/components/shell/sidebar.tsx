"use client";

import {
  BadgeCheck,
  ClipboardList,
  Files,
  GraduationCap,
  Gauge,
  LogOut,
  MessageCircleQuestion,
  Settings,
  SunMoon,
} from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { CollectionSwitch } from "@/components/documents/collections";
import { useSetup } from "@/lib/hooks";
import { offers } from "@/lib/views";
import { counted } from "@/lib/words";
import { HistoryList } from "./history-list";
import { signOut } from "./sign-in";

const VIEWS = [
  { path: "/", name: "Ask", Icon: MessageCircleQuestion },
  { path: "/tutor/", name: "Tutor", Icon: GraduationCap },
  { path: "/questionnaires/", name: "Questionnaire", Icon: ClipboardList },
  { path: "/approved/", name: "Approved answers", Icon: BadgeCheck },
  { path: "/documents/", name: "Documents", Icon: Files },
  { path: "/accuracy/", name: "Accuracy", Icon: Gauge },
  { path: "/settings/", name: "Settings", Icon: Settings },
];

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = dataset.theme = isDark ? "light" : "dark";
}

export function Sidebar() {
  const current = usePathname();
  const setup = useSetup().data;
  return (
    <div className="flex h-full flex-col gap-3 overflow-y-auto p-3">
      <p className="px-2 pt-1 text-xl font-semibold tracking-tight">
        cite<span className="text-accent">well</span>
      </p>
      {setup?.offers_all && <CollectionSwitch current={setup.collection} />}
      <nav aria-label="Views">
        {VIEWS.filter(({ path }) => offers(path, setup)).map(({ path, name, Icon }) => (
          <Link
            key={path}
            href={path}
            aria-current={path === current ? "page" : undefined}
            className="hover:bg-inset aria-[current]:bg-accent/10 aria-[current]:text-accent flex items-center gap-2.5 rounded-xl px-2.5 py-1.5 text-sm font-medium"
          >
            <Icon size={18} /> {name}
          </Link>
        ))}
      </nav>
      <HistoryList />
      {setup?.is_shared && (
        <div className="border-line -mb-2 flex items-center justify-between gap-2 border-t pt-1 pl-2">
          <p title={`${setup.user}, ${setup.role}`} className="min-w-0 truncate text-sm">
            {setup.user} <span className="text-soft text-xs">{setup.role}</span>
          </p>
          <button className="button plain" aria-label="Sign out" title="Sign out" onClick={() => signOut(setup.user)}>
            <LogOut size={18} />
          </button>
        </div>
      )}
      <footer className="border-line flex items-center justify-between gap-2 border-t pt-2 pl-2">
        <div className="text-soft min-w-0 text-xs *:truncate">
          <p title={setup?.collection}>{setup && `${counted(setup.documents, "document")} in ${setup.collection}`}</p>
          <p>{setup && (setup.model ?? "No chat model") + (setup.web ? " · web search" : "")}</p>
        </div>
        <button className="button plain" aria-label="Switch between light and dark" onClick={switchTheme}>
          <SunMoon size={18} />
        </button>
      </footer>
    </div>
  );
}
