// Turns on Web Push with one tap: asks the browser, and posts what it answers.

const byId = (id) => document.getElementById(id);

function advice() {
  if (!isSecureContext) return "Browsers allow notifications only from an address that starts with https. Until Steward has one, use ntfy.";
  if (!("PushManager" in window) || !("Notification" in window)) {
    return "On an iPhone or iPad, first tap Share, then Add to Home Screen, and open Steward from there.";
  }
  if (Notification.permission === "denied") return "This browser blocks Steward's notifications. Allow them in its settings for this site.";
  return "";
}

async function turnOn(button) {
  // Safari asks only if this is the first thing that the tap does.
  if ((await Notification.requestPermission()) !== "granted") return setUp();
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier one may have been ended by its service, or made for another household's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: button.dataset.key });
  const { endpoint, keys } = subscription.toJSON();
  for (const [name, value] of Object.entries({ endpoint, p256dh: keys.p256dh, auth: keys.auth })) button.form.elements[name].value = value;
  button.form.requestSubmit();
}

function setUp() {
  const button = byId("push-on");
  if (!button) return;
  byId("push-advice").textContent = advice();
  button.hidden = advice() !== "";
  button.onclick = async () => {
    button.disabled = true;
    await turnOn(button).catch(() => {
      byId("push-advice").textContent = "This browser could not reach its push service. Try again, or use another browser.";
    });
    button.disabled = false;
  };
}

addEventListener("steward:page", setUp);
setUp();
