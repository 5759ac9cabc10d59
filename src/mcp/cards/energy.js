// Draw by circuit, or a load shift with what it promises and what it delivered.

const kw = (figure) => (typeof figure === "number" ? `${+figure.toFixed(2)} kW` : NOT_REPORTED);

function circuit(name, words, figure, most) {
  const bar = el("span", { class: "running" });
  bar.style.width = `${(100 * (figure ?? 0)) / (most || 1)}%`;
  return el(
    "li",
    {},
    el("div", {}, el("h2", {}, capitalized(name)), el("small", {}, words), typeof figure === "number" && el("div", { class: "span" }, bar)),
  );
}

function drawing(result) {
  const cost = (row) =>
    typeof row.hourlyCost === "number" ? `about ${row.hourlyCost.toFixed(2)} ${result.currency ?? ""} an hour` : `cost ${NOT_REPORTED}`;
  return list(result.circuits).map((row) => circuit(row.name, `${kw(row.powerKw)} · ${cost(row)}`, row.powerKw, result.totalKw));
}

function shifting(result) {
  const most = Math.max(...list(result.proposedActions).map((row) => row.beforeKw ?? 0));
  return list(result.proposedActions).map((row) => {
    const read = list(result.measured).find((measured) => measured.circuit === row.circuit);
    const measured = read ? ` · measured ${kw(read.beforeKw)} → ${kw(read.afterKw)}` : "";
    return circuit(row.circuit, `Planned ${kw(row.beforeKw)} → ${kw(row.afterKw)}${measured}`, row.beforeKw - row.afterKw, most);
  });
}

start((result) => [
  result.status
    ? header("Load shift", result, standing(result))
    : header(`Drawing ${kw(result.totalKw)}`, result, result.tariff?.isPeak && el("span", { class: "pill waiting" }, "Peak")),
  result.error ? problem(result.error.message) : el("p", {}, result.spoken ?? `Figures ${NOT_REPORTED}`),
  el("ul", { class: "steps" }, drawing(result), shifting(result)),
  warnings(result),
  result.savingsBasis && el("small", {}, result.savingsBasis),
  el("small", {}, `Source of the draw: ${result.dataSource ?? NOT_REPORTED}. Costs are modelled, and are not your bill.`),
  awaitsDecision(result) && decision(result),
]);
