import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** An OpenAI-compatible server on loopback that gives the replies a test has queued, in order. */
export class ScriptedModel {
  /** The body of each request so far. */
  prompts: string[] = [];
  private replies: (object | Promise<object>)[] = [];

  private server = createServer(async (request, response) => {
    this.prompts.push(await text(request));
    const plan = await this.replies.shift();
    const message = { role: "assistant", content: JSON.stringify(plan) };
    const completion = {
      model: "scripted",
      choices: [{ index: 0, message, finish_reason: "stop" }],
      usage: { prompt_tokens: 1200, completion_tokens: 150 },
    };
    response.writeHead(plan ? 200 : 401, { "Content-Type": "application/json" });
    response.end(JSON.stringify(plan ? completion : { error: { message: "The test queued no reply." } }));
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Replaces the queue. A promise holds its reply back until it settles. */
  willReply(...plans: (object | Promise<object>)[]) {
    this.prompts = [];
    this.replies = plans;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}

export function sql(name: string, purpose: string, code: string) {
  return { name, kind: "sql", purpose, code };
}

export function python(name: string, purpose: string, code: string, inputs: string[] = []) {
  return { name, kind: "python", purpose, code, inputs };
}

/** A reply that the model holds back until `release` is called. */
export function held() {
  let release = (_plan: object) => {};
  const reply = new Promise<object>((resolve) => {
    release = resolve;
  });
  return { reply, release };
}
