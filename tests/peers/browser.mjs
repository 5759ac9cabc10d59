// Plays the adult at the browser: sets a password, signs in and consents.
import assert from "node:assert/strict";

const password = "plums in the icebox";

export async function setPassword({ steward, origin }) {
  const link = new URL(await steward("password", "Noor", "--url", origin)).searchParams.get("link");
  const reply = await fetch(`${origin}/password`, { method: "POST", body: new URLSearchParams({ link, password, again: password }) });
  assert.equal(reply.status, 200);
}

/** Returns the query that the browser is sent back to the client with. */
export async function consent(authorizationUrl) {
  const first = await fetch(authorizationUrl, { redirect: "manual" });
  assert.equal(first.status, 200, first.headers.get("location"));
  const headers = { cookie: first.headers.get("set-cookie").split(";")[0] };
  const submit = async (page, fields) => {
    const html = await page.text();
    const kept = [...html.matchAll(/name="(\w+)" value="([^"]*)"( checked)?/g)].filter(([, name, , checked]) => checked || name === "flow");
    const body = new URLSearchParams([...kept.map(([, name, value]) => [name, value]), ...Object.entries(fields)]);
    return fetch(new URL(html.match(/action="([^"]+)"/)[1], authorizationUrl), { method: "POST", headers, body, redirect: "manual" });
  };
  const back = await submit(await submit(first, { name: "Noor", password }), { decision: "allow" });
  return new URL(back.headers.get("location")).searchParams;
}

/** An OAuth client that knows nothing of Steward but the endpoint's URL. */
export function provider() {
  const kept = {};
  const slot = (name) => [() => kept[name], (value) => Object.assign(kept, { [name]: value })];
  const [
    [clientInformation, saveClientInformation],
    [tokens, saveTokens],
    [codeVerifier, saveCodeVerifier],
    [discoveryState, saveDiscoveryState],
  ] = ["client", "tokens", "verifier", "discovery"].map(slot);
  const redirectUrl = "http://127.0.0.1:1/back";
  const clientMetadata = { client_name: "TypeScript peer", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" };
  const redirectToAuthorization = async (url) => Object.assign(kept, { back: await consent(url) });
  const storage = {
    clientInformation,
    saveClientInformation,
    tokens,
    saveTokens,
    codeVerifier,
    saveCodeVerifier,
    discoveryState,
    saveDiscoveryState,
  };
  return { kept, redirectUrl, clientMetadata, redirectToAuthorization, ...storage };
}

if (process.argv[1] === import.meta.filename) console.log(`${await consent(process.argv[2])}`);
