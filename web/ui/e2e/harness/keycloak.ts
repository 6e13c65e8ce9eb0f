import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { awaitReady } from "./server";

/** Starts the Keycloak that is unpacked at KEYCLOAK_HOME, with this realm and nothing on disk. */
export async function startKeycloak(port: number, realm: { realm: string }) {
  const home = process.env.KEYCLOAK_HOME ?? "";
  await mkdir(join(home, "data/import"), { recursive: true });
  await writeFile(join(home, "data/import/realm.json"), JSON.stringify(realm));
  const flags = ["start-dev", "--db=dev-mem", "--http-host=127.0.0.1", `--http-port=${port}`, "--import-realm"];
  const child = spawn(join(home, "bin/kc.sh"), flags, {
    // Its script starts Java twice, so the whole group is stopped.
    detached: true,
    env: { ...process.env, JAVA_OPTS_KC_HEAP: "-Xms64m -Xmx768m", JAVA_OPTS_APPEND: "-XX:TieredStopAtLevel=1" },
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const end = () => child.exitCode === null && !child.signalCode && child.pid && process.kill(-child.pid, "SIGKILL");
  process.once("exit", end);
  await awaitReady(child, `http://127.0.0.1:${port}/realms/${realm.realm}`);
  return async () => {
    end();
    await exited;
  };
}
