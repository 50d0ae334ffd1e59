"use client";

import { ExternalLink } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { POLL_MS, refresh, useAction, useSettled } from "@/lib/hooks";
import type { OllamaState, Option } from "@/lib/types";

const untilItRuns = (state?: OllamaState) => (state?.is_running ? 0 : 5 * POLL_MS);

/** An empty address is the one that is saved, or else the usual one. With null, nothing is looked for. */
export function useOllama(address: string | null) {
  return useSWR<OllamaState, Error>(
    address === null ? null : `ollama ${address}`,
    () => call<OllamaState>("settings/ollama", "POST", { address }),
    { refreshInterval: untilItRuns },
  );
}

function hostOf(address: string, name: string) {
  const host = URL.parse(address.includes("://") ? address : `http://${address}`)?.hostname ?? address;
  if (name.endsWith("cloud")) return "ollama.com";
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(host) ? null : host;
}

export function ModelForm({ option, whatIsSent }: { option: Option; whatIsSent: string }) {
  const { service, title, takes_address, link } = option;
  const [address, setAddress] = useState(option.address);
  // Half an address may be another machine's, so Ollama is looked for only once the field is left.
  const [finished, setFinished] = useState(option.address);
  const [typedName, setName] = useState<string>();
  const [key, setKey] = useState("");
  const [isSaved, setSaved] = useState(false);
  const saving = useAction();
  const isOllama = service === "ollama";
  const ollama = useOllama(useSettled(isOllama ? (finished === option.address ? "" : finished) : null));
  const models = ollama.data?.models ?? [];
  const name = typedName ?? (models.length && !models.includes(option.name) ? models[0] : option.name);
  const lacksIt =
    isOllama &&
    ollama.data?.is_running &&
    name.trim() &&
    !models.some((each) => [name, `${name}:latest`].includes(each));
  const keyFrom = address === option.address ? option.key_from : null;
  const host = hostOf(address, name);

  function save(event: FormEvent) {
    event.preventDefault();
    setSaved(false);
    saving.run(async () => {
      await call("settings/model", "PUT", { service, name, address: takes_address ? address : "", key });
      setKey("");
      await refresh("settings", "workspace", "calibration");
      setSaved(true);
    });
  }
  const pull = () =>
    saving.run(() =>
      call("settings/ollama/pull", "POST", { address: takes_address ? address : "", name }).then(() =>
        refresh("workspace"),
      ),
    );

  return (
    <form onSubmit={save} onChange={() => setSaved(false)} className="space-y-3 text-sm">
      {isOllama && ollama.data?.is_running === false && (
        <Notice tone="warn">
          Ollama is not running at {finished}. <Outside href={link}>Get Ollama</Outside>, start it, and it will be
          found.
        </Notice>
      )}
      {takes_address && (
        <Field label="Address">
          <input
            required
            inputMode="url"
            placeholder="http://127.0.0.1:1234/v1"
            value={address}
            onChange={(event) => setAddress(event.target.value)}
            onBlur={() => setFinished(address)}
            className="field w-full"
          />
        </Field>
      )}
      {models.length > 0 && (
        <div role="group" aria-label="Ollama's models" className="flex flex-wrap gap-2">
          {models.map((each) => (
            <button
              key={each}
              type="button"
              className="button"
              aria-pressed={each === name}
              onClick={() => setName(each)}
            >
              {each}
            </button>
          ))}
        </div>
      )}
      <Field label="Model">
        <input
          required
          spellCheck={false}
          value={name}
          onChange={(event) => setName(event.target.value)}
          className="field w-full"
        />
      </Field>
      {!isOllama &&
        (keyFrom === "environment" ? (
          <p className="text-soft">The server was started with a key for {title}, and uses that.</p>
        ) : (
          <div className="space-y-1">
            <Field label="Key">
              <input
                type="password"
                autoComplete="off"
                required={!keyFrom && !takes_address}
                placeholder={keyFrom ? "Saved. Leave it empty to keep it" : takes_address ? "If it needs one" : ""}
                value={key}
                onChange={(event) => setKey(event.target.value)}
                className="field w-full"
              />
            </Field>
            <p className="text-soft">
              It is kept in a file that only the server&apos;s user can read, and sent to this address alone.{" "}
              {link && <Outside href={link}>Get a key from {title}</Outside>}
            </p>
          </div>
        ))}
      {address && (
        <Notice tone={host ? "warn" : "plain"}>
          {host ?? "That program, on this machine,"} will be sent {whatIsSent}. The test sends only a greeting.
        </Notice>
      )}
      <div className="flex flex-wrap gap-2">
        {lacksIt && (
          <button type="button" className="button primary" onClick={pull}>
            Have Ollama download {name}
          </button>
        )}
        <button className={`button ${lacksIt ? "" : "primary"}`} disabled={saving.isBusy}>
          {saving.isBusy ? "Testing…" : "Test and use"}
        </button>
      </div>
      <Failure error={saving.error ?? ollama.error} />
      <div role="status">{isSaved && <Notice tone="good">It replied, and is in use from now on.</Notice>}</div>
    </form>
  );
}

function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="block space-y-1">
      <span className="block font-medium">{label}</span>
      {children}
    </label>
  );
}

function Outside({ href, children }: { href: string; children: ReactNode }) {
  return (
    <a href={href} target="_blank" rel="noreferrer" className="font-medium underline">
      {children} <ExternalLink size={12} className="inline" />
    </a>
  );
}
