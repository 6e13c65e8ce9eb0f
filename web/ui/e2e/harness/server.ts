import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const binary = process.env.QUERN_BIN ?? join(import.meta.dirname, "../../../../bin/quern");

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export type Quern = Awaited<ReturnType<typeof startQuern>>;

/** Starts the real server with the demo source and a store of its own, and waits until it is ready. */
export async function startQuern(modelUrl: string) {
  const dataDir = await mkdtemp(join(tmpdir(), "quern-e2e-"));
  // Under root, PostgreSQL runs as another user, who must be able to reach its folder.
  await chmod(dataDir, 0o755);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const adminKey = randomUUID();
  const settings = {
    QUERN_ADMIN_KEY: adminKey,
    OPENAI_BASE_URL: modelUrl,
    OPENAI_API_KEY: "unused",
    QUERN_MODEL: "scripted",
  };
  const child = spawn(binary, ["serve", "--demo", "--addr", address, "--data-dir", dataDir], {
    env: { ...process.env, ...settings, QUERN_DATABASE_URL: undefined },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  await once(child, "spawn");
  const exited = once(child, "exit");

  const ready = () =>
    fetch(`${url}/readyz`)
      .then((reply) => reply.ok)
      .catch(() => false);
  while (!(await ready())) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`quern serve ended early:\n${output}`);
    await setTimeout(100);
  }
  return {
    url,
    adminKey,
    output: () => output,
    async stop() {
      child.kill("SIGTERM");
      await exited;
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
