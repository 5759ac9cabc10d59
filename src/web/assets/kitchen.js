// Counts the kitchen's timers down and chimes when one ends. It never marks anything done.

let drawnAt = Date.now();
let sound = null;
let wakeLock = null;
const rung = new WeakSet();

function chime() {
  navigator.vibrate?.([200, 100, 200]);
  for (const beat of sound ? [0, 0.35, 0.7] : []) {
    const tone = new OscillatorNode(sound, { frequency: 880 });
    tone.connect(new GainNode(sound, { gain: 0.2 })).connect(sound.destination);
    tone.start(sound.currentTime + beat);
    tone.stop(sound.currentTime + beat + 0.2);
  }
}

/** The server says how many seconds were left, so a tablet whose clock is wrong still counts right. */
function count() {
  for (const timer of document.querySelectorAll(".timer")) {
    const left = timer.dataset.seconds - Math.floor((Date.now() - drawnAt) / 1000);
    const [minutes, seconds] = [Math.floor(Math.abs(left) / 60), Math.abs(left) % 60];
    const hours = minutes >= 60 ? `${Math.floor(minutes / 60)}:` : "";
    timer.textContent = `${left < 0 ? "+" : ""}${hours}${String(minutes % 60).padStart(hours ? 2 : 1, "0")}:${String(seconds).padStart(2, "0")}`;
    timer.classList.toggle("late", left <= 0);
    if (left <= 0 && timer.dataset.seconds > 0 && !rung.has(timer)) {
      rung.add(timer);
      chime();
    }
  }
}

async function stayAwake() {
  const isWanted = document.querySelector(".timer") && !document.hidden;
  if (!isWanted) await wakeLock?.release();
  else if (!wakeLock || wakeLock.released) wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

// A browser lets a page make sound only after a whole tap, and iOS suspends it again whenever the screen locks.
addEventListener("click", () => {
  if (!document.getElementById("kitchen")) return;
  sound ??= new AudioContext();
  sound.resume().catch(() => {});
});
addEventListener("steward:page", () => {
  drawnAt = Date.now();
  count();
  stayAwake();
});
addEventListener("visibilitychange", stayAwake);
setInterval(count, 1_000);
count();
stayAwake();
