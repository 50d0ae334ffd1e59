"use client";

import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { Badge, Notice } from "@/components/parts";
import { call } from "@/lib/api";
import { refresh, useAction, useSetup } from "@/lib/hooks";
import type { ChatSettings } from "@/lib/types";
import { ModelForm, useOllama } from "./model-form";
import { People } from "./people";

export function SettingsView() {
  const setup = useSetup().data!;
  const { data: settings, error } = useSWR<ChatSettings, Error>(setup.is_administrator ? "settings/model" : null);
  return (
    <>
      <h1 className="px-1 text-2xl font-semibold tracking-tight">Settings</h1>
      <Failure error={error} />
      {!setup.is_administrator && (
        <Notice>
          The chat model is {setup.model ?? "not chosen"}. Only someone at the server&apos;s own machine, or with its
          token, can change it.
        </Notice>
      )}
      {settings && (
        <>
          <section aria-label="In use" className="glass space-y-2 p-5">
            <h2 className="font-semibold">
              {setup.model ? `${setup.model} writes the answers` : "No chat model is in use"}
            </h2>
            {settings.recipients.map(({ name, host, gets }) => (
              <p key={name + gets} className="text-sm">
                {host ? `${name}, at ${host}, is sent ${gets}.` : `${name} is reached on this machine.`}
              </p>
            ))}
            {!settings.recipients.length && <p className="text-sm">No text leaves this machine.</p>}
            {setup.workers !== null && (
              <p className="text-soft text-sm">
                The choice holds for this server. Other servers, and the workers that fill questionnaires, follow it
                only if they share its home folder.
              </p>
            )}
          </section>
          {settings.is_fixed ? (
            <Notice>
              This server was started with that choice, which goes before any made here. To choose here, start it with
              no model named.
            </Notice>
          ) : (
            <Chooser settings={settings} />
          )}
        </>
      )}
      {setup.is_administrator && <People setup={setup} />}
    </>
  );
}

function Chooser({ settings }: { settings: ChatSettings }) {
  const chosen = settings.chosen ?? "none";
  const [service, setService] = useState<string>(chosen);
  const ollama = useOllama("").data;
  const clearing = useAction();
  const option = settings.options.find((each) => each.service === service);
  const about: Record<string, string> = {
    none: "Quotes only. Nothing is sent.",
    ollama: ollama?.is_running ? "Found, and running" : "Free, on your own machine",
    compatible: "Any with OpenAI's protocol",
  };
  return (
    <section aria-label="Chat model" className="glass space-y-4 p-5">
      <fieldset className="grid gap-2 min-[26rem]:grid-cols-2 lg:grid-cols-4">
        <legend className="mb-1 font-semibold">Choose a chat model</legend>
        <p className="text-soft col-span-full mb-1 text-sm">
          It answers more questions, in whole sentences, and teaches as the tutor. Its claims are checked against your
          documents all the same.
        </p>
        {[{ service: "none", title: "None" }, ...settings.options].map((each) => (
          <label
            key={each.service}
            className="border-line has-checked:border-accent has-checked:bg-accent/5 cursor-pointer space-y-1 rounded-xl border p-3 text-sm"
          >
            <span className="flex flex-wrap items-center gap-x-2 font-medium">
              <input
                type="radio"
                name="service"
                checked={each.service === service}
                onChange={() => setService(each.service)}
              />
              {each.title} {each.service === chosen && <Badge tone="good">In use</Badge>}
            </span>
            <span className="text-soft block text-xs">{about[each.service] ?? "Hosted, with a key"}</span>
          </label>
        ))}
      </fieldset>
      {option && <ModelForm key={service} option={option} whatIsSent={settings.what_is_sent} />}
      {!option && settings.chosen && (
        <button
          className="button primary"
          disabled={clearing.isBusy}
          onClick={() =>
            clearing.run(() => call("settings/model", "DELETE").then(() => refresh("settings", "workspace")))
          }
        >
          Use no chat model, and delete its key
        </button>
      )}
      <Failure error={clearing.error} />
    </section>
  );
}
