// A routine's steps with their reasons: as a plan with its changes, or as the stored record of a run.

function step({ status, why }) {
  const [label, style] = { ran: ["As planned", "good"], added: ["Added", "waiting"], skipped: ["Skipped", ""] }[status] ?? [
    NOT_REPORTED,
    "",
  ];
  return el("li", {}, el("span", { class: `pill ${style}` }, label), " ", why ?? `Reason ${NOT_REPORTED}`);
}

start((result) => [
  header(
    capitalized(result.routine ?? "routine"),
    result,
    result.status ? standing(result) : result.date && el("span", { class: "pill" }, result.date),
  ),
  result.error
    ? problem(result.error.message)
    : (result.effects || !list(result.trace).length) && el("p", {}, result.spoken ?? `Steps ${NOT_REPORTED}`),
  carousel(list(result.picks)),
  el("ul", { class: "reasons" }, list(result.trace).map(step)),
  warnings(result),
  changes(list(result.changes).map((change) => change.text)),
  payment(result),
  list(result.dataSources).map((source) => el("small", {}, `Source: ${source}`)),
  awaitsDecision(result) && decision(result),
]);
