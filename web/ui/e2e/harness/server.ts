import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const binary = process.env.QUERN_BIN ?? join(import.meta.dirname, "../../../../bin/quern");

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Waits until a server answers at the address, and returns a reader of all that it has printed. */
export async function awaitReady(child: ChildProcessWithoutNullStreams, address: string) {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const ready = () =>
    fetch(address)
      .then((reply) => reply.ok)
      .catch(() => false);
  while (!(await ready())) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${child.spawnfile} ended early:\n${output}`);
    await setTimeout(100);
  }
  return () => output;
}

export type Quern = Awaited<ReturnType<typeof startQuernWith>>;

/** Starts the real server with the demo source and the scripted model. */
export function startQuern(modelUrl: string) {
  return startQuernWith({ OPENAI_BASE_URL: modelUrl, OPENAI_API_KEY: "unused", QUERN_MODEL: "scripted" }, "--demo");
}

/** Starts the real server with a store of its own, and waits until it is ready. */
export async function startQuernWith(settings: Record<string, string>, ...flags: string[]) {
  const dataDir = await mkdtemp(join(tmpdir(), "quern-e2e-"));
  // Under root, PostgreSQL runs as another user, who must be able to reach its folder.
  await chmod(dataDir, 0o755);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const adminKey = randomUUID();
  const own = { QUERN_ADMIN_KEY: adminKey, QUERN_LOCAL_MODEL: "off", QUERN_DATABASE_URL: undefined };
  const child = spawn(binary, ["serve", ...flags, "--addr", address, "--data-dir", dataDir], {
    env: { ...process.env, ...own, ...settings },
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  return {
    url,
    adminKey,
    output: await awaitReady(child, `${url}/readyz`),
    /** Saves something as the operator. */
    async put(path: string, value: object) {
      const headers = { Authorization: `Bearer ${adminKey}`, "Content-Type": "application/json" };
      const reply = await fetch(url + path, { method: "PUT", headers, body: JSON.stringify(value) });
      if (!reply.ok) throw new Error(`PUT ${path}: ${await reply.text()}`);
    },
    async stop() {
      child.kill("SIGTERM");
      await exited;
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
