import type { NextConfig } from "next";

const config: NextConfig = {
  output: "export",
  trailingSlash: true,
  // The export is committed, so the same sources should give the same files.
  generateBuildId: () => "citewell",
};

export default config;
