// Any write's envelope, or the list of actions.

function listed(action) {
  const isWhole = !(action.changeCount > list(action.changes).length);
  return [
    el("h2", {}, action.summary ?? NOT_REPORTED),
    warnings(action),
    changes(list(action.changes)),
    !isWhole && el("small", {}, `And ${action.changeCount - action.changes.length} more, which the console shows.`),
    action.status !== "pending" ? el("small", {}, capitalized(action.status)) : isWhole && decision(action),
  ];
}

start((result) => {
  if (result.actions) return [header("Requests", result), result.actions.length ? result.actions.map(listed) : el("p", {}, result.spoken)];
  const lines = list(result.changes).map((change) => change.text);
  return [
    header(awaitsDecision(result) ? "Shall Steward do this?" : "Changes", result, standing(result)),
    result.error ? problem(result.error.message) : !lines.length && el("p", {}, result.spoken ?? `Changes ${NOT_REPORTED}`),
    warnings(result),
    changes(lines),
    payment(result),
    awaitsDecision(result) && decision(result),
  ];
});
