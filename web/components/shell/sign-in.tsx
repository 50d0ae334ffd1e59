"use client";

import { useState } from "react";
import useSWRImmutable from "swr/immutable";
import { Intro, Notice } from "@/components/parts";
import { leaveNoDrafts } from "@/components/questionnaire/desk";
import { call, hasToken, rememberToken, type ApiError } from "@/lib/api";
import { currentCollection, startAfresh } from "@/lib/tab";

const WRONG = "That token is wrong, or no longer valid. Copy it again, or ask for a new one.";
const ENDED = "Your token or your session is no longer valid.";

/** Gives what is wrong with the token. Otherwise the page loads anew, with nothing of whoever was here before. */
async function enter(token: string) {
  rememberToken(token);
  const failure = await call("workspace").then(
    () => undefined,
    (error: ApiError) => error,
  );
  if (failure && failure.status !== 404) return failure.status === 401 ? WRONG : failure.message;
  const wanted = sessionStorage.getItem("wanted") ?? location.href;
  startAfresh(failure ? "" : currentCollection());
  rememberToken(token);
  // A conversation's address is of no use to anyone but its owner.
  if (new URL(wanted).pathname === "/questionnaires/" && !failure) history.replaceState(null, "", wanted);
  else history.replaceState(null, "", new URL(wanted).pathname);
  location.reload();
}

/** On the way back from the identity provider, the server holds a token or a problem. */
async function finishSigningIn() {
  const outcome: { token?: string; problem?: string } = await (
    await fetch("/sign-in/outcome", { method: "POST" })
  ).json();
  return outcome.token ? enter(outcome.token) : outcome.problem;
}

export async function signOut(user: string) {
  if (!(await leaveNoDrafts(user))) return;
  await call("sign-out", "POST").catch(() => {});
  startAfresh("");
  history.replaceState(null, "", "/");
  location.reload();
}

export function SignIn({ failure }: { failure: ApiError }) {
  const hasProvider = failure.offersSignIn;
  const [wrong, setWrong] = useState(failure.status === 403 ? failure.message : hasToken() ? ENDED : undefined);
  const { data: refusal, isLoading } = useSWRImmutable(hasProvider ? ["sign-in"] : null, finishSigningIn);
  if (isLoading) return null;
  return (
    <main className="flex min-h-dvh p-4">
      <Intro title="Sign in to citewell">
        {hasProvider && (
          <a
            href="/sign-in/start"
            onClick={() => sessionStorage.setItem("wanted", location.href)}
            className="button primary"
          >
            Sign in with your work account
          </a>
        )}
        <p className="text-soft">
          {hasProvider ? "Or paste a token" : "Paste the token"} that your administrator gave you. This tab alone keeps
          it.
        </p>
        <form action={async (form) => setWrong(await enter(String(form.get("token")).trim()))} className="flex gap-2">
          <input
            name="token"
            type="password"
            aria-label="Token"
            placeholder="Token"
            pattern="[ -~]+"
            required
            autoFocus={!hasProvider}
            className="field min-w-0"
          />
          <button className={`button ${hasProvider ? "" : "primary"}`}>Open</button>
        </form>
        {(refusal ?? wrong) && <Notice tone="bad">{refusal ?? wrong}</Notice>}
      </Intro>
    </main>
  );
}
