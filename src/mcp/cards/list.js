// The shopping list by aisle, to tick.

function tick(item, checked) {
  const edit = { op: checked ? "check" : "uncheck", name: item.name, unit: item.unit ?? undefined };
  call("groceries_update", { edits: [edit] }, (result) => {
    // The line is drawn as the server says that it now is.
    if (result.status !== "executed") return { ...card.result, note: result.spoken };
    const after = list(result.changes).find((change) => change.kind === "list" && change.after?.name === item.name)?.after;
    const isChecked = after?.checked ?? (list(result.changes).length ? item.checked : checked);
    const now = { ...item, checked: isChecked };
    return { ...card.result, note: null, items: card.result.items.map((own) => (own === item ? now : own)) };
  });
}

function line(item, index) {
  const box = el("input", { type: "checkbox", id: `line-${index}` });
  box.checked = item.checked === true;
  box.disabled = !card.canCall;
  box.addEventListener("click", (event) => {
    event.preventDefault();
    tick(item, !item.checked);
  });
  const title = item.buy?.text ?? item.text ?? `${item.name}: ${amount(item.quantity, item.unit)}`;
  const details = [item.note, item.store].filter(Boolean).join(", ");
  return el("label", {}, box, el("span", {}, capitalized(title), details && el("small", {}, ` ${details}`)));
}

start((result) => {
  const items = list(result.items);
  const aisleOf = (item) => item.aisle ?? `Aisle ${NOT_REPORTED}`;
  const section = (aisle) =>
    el(
      "section",
      {},
      el("h2", {}, aisle),
      items.map((item, index) => aisleOf(item) === aisle && line(item, index)),
    );
  return [
    header("Shopping list", result),
    result.error ? problem(result.error.message) : !items.length && el("p", {}, result.spoken ?? `Lines ${NOT_REPORTED}`),
    result.note && el("p", { class: "warning" }, result.note),
    el("div", { class: "aisles" }, [...new Set(items.map(aisleOf))].map(section)),
    result.total > items.length && el("small", {}, `These are ${items.length} of ${result.total} lines.`),
  ];
});
