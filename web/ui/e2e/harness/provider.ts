import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** An OpenID Connect provider that vouches for whoever `claims` describes. To a browser it is another site than Quern. */
export class MockProvider {
  issuer = "";
  claims: Record<string, unknown> = {};
  /** The address to which it last sent a browser back. */
  lastReturn = "";
  private readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  private readonly codes = new Map<string, URLSearchParams>();
  private readonly server = createServer((request, response) => void this.answer(request, response));

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.issuer = `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url ?? "", this.issuer);
    const json = (status: number, value: object) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
    switch (pathname) {
      case "/.well-known/openid-configuration":
        return json(200, {
          issuer: this.issuer,
          authorization_endpoint: `${this.issuer}/authorize`,
          token_endpoint: `${this.issuer}/token`,
          jwks_uri: `${this.issuer}/keys`,
        });
      case "/keys":
        return json(200, { keys: [this.keys.publicKey.export({ format: "jwk" })] });
      case "/authorize":
        return response.writeHead(200, { "Content-Type": "text/html" }).end(this.consentPage(searchParams));
      case "/token": {
        const token = this.redeem(new URLSearchParams(await text(request)));
        if (!token) return json(400, { error: "invalid_grant" });
        return json(200, { id_token: token, access_token: "opaque", token_type: "Bearer" });
      }
      default:
        return json(404, {});
    }
  }

  private consentPage(asked: URLSearchParams) {
    const code = randomUUID();
    this.codes.set(code, asked);
    this.lastReturn = `${asked.get("redirect_uri")}?${new URLSearchParams({ code, state: asked.get("state") ?? "" })}`;
    return `<a href="${this.lastReturn}">Allow</a> <a href="${asked.get("redirect_uri")}?error=access_denied">Deny</a>`;
  }

  private redeem(form: URLSearchParams) {
    const code = form.get("code") ?? "";
    const asked = this.codes.get(code);
    this.codes.delete(code);
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (asked?.get("code_challenge") !== challenge) return undefined;
    const now = Math.floor(Date.now() / 1000);
    const usual = {
      iss: this.issuer,
      aud: asked.get("client_id"),
      nonce: asked.get("nonce"),
      iat: now,
      exp: now + 300,
    };
    const content = `${encode({ alg: "RS256" })}.${encode({ ...usual, ...this.claims })}`;
    return `${content}.${sign("sha256", Buffer.from(content), this.keys.privateKey).toString("base64url")}`;
  }
}
