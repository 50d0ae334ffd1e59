import type { Metadata } from "next";
import { Suspense, type ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import "./globals.css";

export const metadata: Metadata = { title: { default: "Ask · citewell", template: "%s · citewell" } };

// It runs before the first paint, so that a chosen theme does not flash.
const APPLY_THEME = `try{document.documentElement.dataset.theme=localStorage.theme||""}catch{}`;

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script dangerouslySetInnerHTML={{ __html: APPLY_THEME }} />
      </head>
      <body>
        <noscript>This web app needs JavaScript. Turn it on.</noscript>
        <Suspense>
          <Shell>{children}</Shell>
        </Suspense>
      </body>
    </html>
  );
}
