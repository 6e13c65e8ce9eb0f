import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** A webhook's receiver on loopback. It answers with `status`, which a test may change. */
export async function startHook() {
  const hook = { url: "", status: 204, bodies: [] as string[] };
  const server = createServer(async (request, response) => {
    hook.bodies.push(await text(request));
    response.writeHead(hook.status).end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  hook.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-path`;
  return hook;
}
