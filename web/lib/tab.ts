// What one tab remembers across a reload.
import { useMemo, useSyncExternalStore } from "react";

export const LIBRARY_DRAFTS = "library-drafts";

const listeners = new Set<() => void>();

/** Empty for the one that the server chooses. A new tab opens the one that was chosen last, and then keeps to it. */
export function currentCollection(): string {
  const linked = new URLSearchParams(location.search).get("collection");
  if (linked) sessionStorage.collection = linked;
  return (sessionStorage.collection ??= localStorage.collection ?? "");
}

/** The page loads anew, so that nothing of one collection shows in another. */
export function switchCollection(name: string, path = location.pathname) {
  sessionStorage.collection = localStorage.collection = name;
  location.assign(path);
}

/** Forgets the token, and all that was typed or asked in this tab. */
export function startAfresh(collection: string) {
  sessionStorage.clear();
  sessionStorage.collection = localStorage.collection = collection;
}

const keyOf = (name: string) => `${currentCollection()}/${name}`;

export function kept<Value>(name: string): Value | undefined {
  return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null") ?? undefined;
}

/** For any collection. */
export const isKeptAnywhere = (name: string) =>
  Object.entries(sessionStorage).some(([key, value]) => key.endsWith(`/${name}`) && value !== "null");

export function keep(name: string, value: unknown) {
  sessionStorage.setItem(keyOf(name), JSON.stringify(value ?? null));
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useKept<Value>(name: string) {
  const text = useSyncExternalStore(
    subscribe,
    () => sessionStorage.getItem(keyOf(name)),
    () => null,
  );
  const value = useMemo((): Value | undefined => JSON.parse(text ?? "null") ?? undefined, [text]);
  return [value, (next?: Value) => keep(name, next)] as const;
}
