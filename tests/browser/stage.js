// Chromium, and a static host for the page's folder.

import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join, resolve } from "node:path";
import { chromium } from "playwright-core";

export const root = resolve(import.meta.dirname, "../..");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Serves `web-verifier/` on loopback. `served` lists every path that was asked for. */
export async function serveFolder() {
  const served = [];
  const server = createServer(async ({ url }, response) => {
    served.push(url);
    const path = join(root, "web-verifier", new URL(url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html"));
    const body = await readFile(path).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return { url: `http://127.0.0.1:${server.address().port}/`, served, close: () => server.close() };
}

/** The browser that `CHROMIUM` names, or else the one on PATH. */
export function launchChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => !spawnSync(path, ["--version"]).error);
  if (!executablePath) throw new Error("chromium is not on PATH; install it, or set CHROMIUM");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
