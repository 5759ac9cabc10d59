// Dinner's timeline. Times are read off the result's own text, so they are the household's and not the host's.

function clock(instant) {
  const [, hour, minute] = /T(\d\d):(\d\d)/.exec(instant ?? "") ?? [];
  return hour ? `${hour % 12 || 12}:${minute} ${hour < 12 ? "AM" : "PM"}` : NOT_REPORTED;
}

function outlook(result) {
  if (result.status === "dry_run" || awaitsDecision(result)) return standing(result);
  if (typeof result.lateMinutes !== "number") return el("span", { class: "pill" }, `Lateness ${NOT_REPORTED}`);
  return el(
    "span",
    { class: `pill ${result.lateMinutes ? "waiting" : "good"}` },
    result.lateMinutes ? `${result.lateMinutes} min late` : "On time",
  );
}

function row(step, [first, last], isLive) {
  const bar = el("span", { class: step.state });
  const share = (from, to) => `${(100 * (Date.parse(to) - Date.parse(from))) / (Date.parse(last) - Date.parse(first) || 1)}%`;
  Object.assign(bar.style, { marginLeft: share(first, step.start), width: share(step.start, step.end) });
  const op = step.state === "running" ? "done" : step.canStart && "start";
  const facts = [
    clock(step.start),
    `${amount(step.minutes, "min")}${step.guessed ? " (a guess)" : ""}`,
    step.overdue ? "overdue" : step.state,
  ];
  return el(
    "li",
    {},
    el(
      "div",
      {},
      el("h2", {}, capitalized(step.name)),
      el("small", {}, [...facts, ...list(step.cooks)].join(" · ")),
      el("div", { class: "span" }, bar),
    ),
    isLive && op && button(capitalized(op), op === "done" ? "" : "quiet", () => call("dinner_step", { step: step.id, op })),
  );
}

start((result) => {
  const steps = list(result.steps);
  const isLive = result.status !== "dry_run" && !awaitsDecision(result);
  return [
    header(steps.length ? `Ready: ${clock(result.readyAt)}` : "Dinner", result, (steps.length > 0 || !isLive) && outlook(result)),
    result.error ? problem(result.error.message) : el("p", {}, result.spoken ?? `Steps ${NOT_REPORTED}`),
    warnings(result),
    awaitsDecision(result) && decision(result),
    el(
      "ul",
      { class: "steps" },
      steps.filter((step) => step.state !== "done").map((step) => row(step, [steps[0].start, result.readyAt], isLive)),
    ),
  ];
});
