// The simulated device: a voice, an ear, and an MCP Apps host that reads each card over MCP into a sandboxed frame.

const REVISION = "2025-11-25";
const CARD_TOOLS = ["action_confirm", "action_reject", "groceries_update", "dinner_step"];
const byId = (id) => document.getElementById(id);
const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
let lastId = 0;
let host = null;

function log(direction, frame) {
  const title = Object.assign(document.createElement("h3"), { textContent: direction });
  const shorten = (name, value) => (name === "text" && value.length > 400 ? `${value.slice(0, 120)}… (${value.length} characters)` : value);
  byId("frames")?.append(
    title,
    Object.assign(document.createElement("pre"), { tabIndex: 0, textContent: JSON.stringify(frame, shorten, 2) }),
  );
}

async function mcp(token, method, params) {
  const frame = { jsonrpc: "2.0", id: ++lastId, method, params };
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", "mcp-protocol-version": REVISION };
  log("Device to Steward", frame);
  const reply = await (await fetch("/mcp", { method: "POST", headers, body: JSON.stringify(frame), credentials: "omit" })).json();
  log("Steward to device", reply);
  if (reply.error) throw new Error(reply.error.message);
  return reply.result;
}

function speak(text) {
  window.speechSynthesis?.cancel();
  if (byId("voice")?.getAttribute("aria-pressed") === "true") window.speechSynthesis?.speak(new SpeechSynthesisUtterance(text));
}

function post(message) {
  log("Device to card", { jsonrpc: "2.0", ...message });
  host.frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

async function answer({ method, params }) {
  if (method === "ui/initialize") {
    const theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const hostInfo = { name: "Steward's simulated device", version: "1" };
    return { protocolVersion: "2026-01-26", hostInfo, hostCapabilities: { serverTools: {}, serverResources: {} }, hostContext: { theme } };
  }
  if (method === "resources/read" && params?.uri?.startsWith("recipe://photo?")) return mcp(host.token, method, params);
  if (method !== "tools/call" || !CARD_TOOLS.includes(params?.name)) throw new Error("This device does not offer that.");
  const result = await mcp(host.token, method, params);
  byId("spoken").textContent = result.structuredContent.spoken;
  if (result.structuredContent.status === "rejected") document.querySelector(".stage .waiting")?.remove();
  speak(result.structuredContent.spoken);
  return result;
}

addEventListener("message", async ({ source, data }) => {
  if (!host || source !== host.frame.contentWindow || !data?.method) return;
  if (data.method === "ui/notifications/size-changed") {
    host.frame.height = Math.min(Number(data.params?.height) || 0, 1_200);
    return;
  }
  log("Card to device", data);
  if (data.method === "ui/notifications/initialized") {
    post({
      method: "ui/notifications/tool-result",
      params: { content: [{ type: "text", text: host.result.spoken }], structuredContent: host.result },
    });
  } else if (data.id !== undefined) {
    post({
      id: data.id,
      ...(await answer(data).then(
        (result) => ({ result }),
        (error) => ({ error: { code: -32603, message: error.message } }),
      )),
    });
  }
});

/** If the card cannot be read, what the server drew in its place stays. */
async function drawCard(place) {
  const { token, card, result } = place.dataset;
  await mcp(token, "initialize", { protocolVersion: REVISION, capabilities: {}, clientInfo: { name: "simulated-device", version: "1" } });
  const { contents } = await mcp(token, "resources/read", { uri: card });
  if (!place.isConnected) return;
  const frame = Object.assign(document.createElement("iframe"), {
    title: "The device's card",
    sandbox: "allow-scripts",
    srcdoc: contents[0].text,
  });
  host = { frame, token, result: JSON.parse(result) };
  place.replaceChildren(frame);
}

function listen(button) {
  const ear = Object.assign(new Recognition(), { lang: "en-US" });
  const box = button.form.elements.sentence;
  ear.onresult = ({ results }) => {
    box.value = results[0][0].transcript;
    button.form.requestSubmit();
  };
  ear.onerror = () => {
    box.placeholder = "I couldn't hear that. Check the microphone, or type.";
  };
  ear.onend = () => button.setAttribute("aria-pressed", "false");
  button.setAttribute("aria-pressed", "true");
  window.speechSynthesis?.cancel();
  ear.start();
}

function setUp(isNews) {
  host = null;
  if (!byId("device")) return;
  const [voice, microphone] = [byId("voice"), byId("listen")];
  voice.hidden = !window.speechSynthesis;
  voice.setAttribute("aria-pressed", sessionStorage.getItem("steward/voice") ?? "true");
  voice.addEventListener("click", () => {
    sessionStorage.setItem("steward/voice", voice.getAttribute("aria-pressed") !== "true");
    voice.setAttribute("aria-pressed", sessionStorage.getItem("steward/voice"));
    window.speechSynthesis.cancel();
  });
  microphone.hidden = !Recognition;
  microphone.addEventListener("click", () => listen(microphone));
  if (isNews && byId("spoken")) speak(byId("spoken").textContent);
  if (byId("card")) drawCard(byId("card")).catch((error) => log("The card could not be read", { message: error.message }));
}

addEventListener("steward:page", () => setUp(true));
setUp(false);
