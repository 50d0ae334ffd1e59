"use client";

import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { Badge, CopyButton } from "@/components/parts";
import { call, hasToken, rememberToken } from "@/lib/api";
import { refresh, useAction } from "@/lib/hooks";
import type { Collection, Role, Setup, User, UserWithToken } from "@/lib/types";

const ROLES: Record<Role, [name: string, rights: string]> = {
  reader: ["Reader", "Asks, and sees their own history."],
  editor: ["Editor", "Also changes documents, questionnaires and approved answers."],
  admin: ["Administrator", "Does everything in every collection, and manages the people."],
};

interface Rights {
  role: Role;
  collections: string[];
}

function rightsOf({ role, roles, collections }: User) {
  const held = (["editor", "reader"] as const).flatMap((each) => {
    const names = collections.filter((name) => roles[name] === each);
    return names.length ? `${ROLES[each][0]} of ${names.join(", ")}` : [];
  });
  return role === "admin" ? ROLES.admin[0] : held.join(" · ") || "Has no collection";
}

function bringIntoView(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "center" });
}

export function People({ setup }: { setup: Setup }) {
  const { data: users = [], error } = useSWR<User[], Error>("users");
  const [editing, setEditing] = useState<User | "new">();
  const [issued, setIssued] = useState<UserWithToken>();
  const action = useAction();
  // The first user locks the server, so that one must be whoever sits here.
  const isFirst = !hasToken();
  const pathOf = ({ name }: User) => `users/${encodeURIComponent(name)}`;

  const act = (change: () => Promise<UserWithToken | void>) =>
    action.run(async () => {
      const given = (await change()) ?? undefined;
      if (given && (isFirst || given.name === setup.user)) rememberToken(given.token);
      setIssued(given);
      setEditing(undefined);
      await refresh("users", "workspace");
    });
  const save = (name: string, rights: Rights) =>
    act(async () =>
      editing === "new"
        ? call<UserWithToken>("users", "POST", { name, ...rights })
        : void (await call(pathOf(editing!), "PUT", rights)),
    );
  const button = (label: string, user: User, onClick: () => unknown) => (
    <button className="button" aria-label={`${label}: ${user.name}`} disabled={action.isBusy} onClick={onClick}>
      {label}
    </button>
  );
  const form = (user?: User) => (
    <PersonForm user={user} setup={setup} isFirst={isFirst} onSave={save} onCancel={() => setEditing(undefined)} />
  );

  return (
    <section aria-label="People" className="glass space-y-3 p-5 text-sm">
      <h2 className="text-base font-semibold">People</h2>
      {isFirst && (
        <p className="text-soft">
          To share this server, first add yourself. From then on, it asks everyone for a token, on this machine too.
        </p>
      )}
      <ul className="divide-line divide-y empty:hidden">
        {users.map((user) => (
          <li key={user.name} className="flex flex-wrap items-center gap-2 py-2.5">
            <div className="min-w-0 flex-1 basis-full sm:basis-48">
              <p className="font-medium">
                {user.name} {user.name === setup.user && <Badge>You</Badge>}
              </p>
              <p className="text-soft text-xs">
                {rightsOf(user)}
                {user.signs_in && " · signs in with a work account"}
              </p>
            </div>
            {!user.signs_in && user.name !== setup.user && button("Change", user, () => setEditing(user))}
            {!user.signs_in &&
              button(
                "New token",
                user,
                () =>
                  confirm(`Make a new token for ${user.name}? The one before stops working.`) &&
                  act(() => call(`${pathOf(user)}/token`, "POST")),
              )}
            {user.name !== setup.user &&
              button(
                "Remove",
                user,
                () =>
                  confirm(
                    `Remove ${user.name}? ${user.signs_in ? "They can sign in again for as long as one of their groups may." : "Their token stops working at once."}`,
                  ) && act(() => call(pathOf(user), "DELETE")),
              )}
            {editing !== "new" && editing?.name === user.name && form(user)}
          </li>
        ))}
      </ul>
      {issued && (
        <div key={issued.token} ref={bringIntoView} role="status" className="bg-inset space-y-1 rounded-xl p-3">
          <p>This is the token of {issued.name}. Copy it now, since it is never shown again.</p>
          <div className="flex items-center gap-2">
            <code className="min-w-0 break-all select-all">{issued.token}</code>
            <CopyButton text={issued.token} what="token" />
          </div>
        </div>
      )}
      {editing === "new" ? (
        form()
      ) : (
        <button className="button" onClick={() => setEditing("new")}>
          {isFirst ? "Add yourself" : "Add a person"}
        </button>
      )}
      <Failure error={error ?? action.error} />
    </section>
  );
}

interface FormProps {
  user?: User;
  setup: Setup;
  isFirst: boolean;
  onSave: (name: string, rights: Rights) => void;
  onCancel: () => void;
}

function PersonForm({ user, setup, isFirst, onSave, onCancel }: FormProps) {
  const { data: stored = [] } = useSWR<Collection[]>("collections");
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>(isFirst ? "admin" : (user?.role ?? "reader"));
  const [collections, setCollections] = useState(user?.collections ?? [setup.collection]);
  const offered = [...new Set([...stored.map((each) => each.name), ...(user?.collections ?? [])])];
  const toggle = (each: string) =>
    setCollections(collections.includes(each) ? collections.filter((other) => other !== each) : [...collections, each]);
  return (
    <form
      className="border-line w-full space-y-3 rounded-xl border p-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSave(name, { role, collections });
      }}
    >
      {!user && (
        <input
          aria-label="Name"
          placeholder="Name"
          required
          autoFocus
          value={name}
          onChange={(event) => setName(event.target.value)}
          className="field w-full"
        />
      )}
      <fieldset hidden={isFirst} className="space-y-1">
        <legend className="font-medium">Role</legend>
        {(Object.keys(ROLES) as Role[]).map((each) => (
          <label key={each} className="flex items-baseline gap-2 py-0.5">
            <input type="radio" name="role" checked={each === role} onChange={() => setRole(each)} />
            <span>
              {ROLES[each][0]} <span className="text-soft">· {ROLES[each][1]}</span>
            </span>
          </label>
        ))}
      </fieldset>
      <fieldset hidden={role === "admin"} className="space-y-1">
        <legend className="font-medium">Collections</legend>
        {offered.map((each) => (
          <label key={each} className="flex items-baseline gap-2 py-0.5">
            <input type="checkbox" checked={collections.includes(each)} onChange={() => toggle(each)} /> {each}
          </label>
        ))}
      </fieldset>
      <div className="flex gap-2">
        <button className="button primary" disabled={role !== "admin" && !collections.length}>
          {user ? "Save" : "Add"}
        </button>
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
