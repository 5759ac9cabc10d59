// What the meals need, beside the pantry and the list.

const FIGURES = { Need: "requiredQuantity", Pantry: "pantryQuantity", List: "listedQuantity", Add: "quantity" };

function table(rows) {
  const title = (row) => capitalized(row.buy?.text ?? row.name);
  const food = (row) => el("th", { scope: "row" }, title(row), row.estimated && el("small", {}, "estimated"));
  const figures = (row) => Object.values(FIGURES).map((field) => el("td", {}, amount(row[field], row.unit)));
  return el(
    "table",
    {},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        ["Food", ...Object.keys(FIGURES)].map((title) => el("th", { scope: "col" }, title)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map((row) => el("tr", {}, food(row), figures(row))),
    ),
  );
}

/** An answer makes a new preview, which is then the one to agree to. */
function previewWith(answer) {
  const input = { ...card.input, ...answer, dry_run: true, request_id: undefined, expected_token: undefined };
  call("restock_for_meals", input, (result) => {
    card.input = input;
    return result;
  });
}

function choices({ previewToken, added, checkFirst, unneededLines }) {
  const agreed = { ...card.input, dry_run: false, request_id: undefined, expected_token: previewToken };
  const have = ({ name }) => button(`We have ${name}`, "quiet", () => previewWith({ have: [...list(card.input.have), name] }));
  const canDrop = list(unneededLines).length > 0 && !card.input.drop_unneeded;
  const hasChanges = list(card.result.changes).length > 0 && !card.result.omitted?.changes;
  return el(
    "div",
    { class: "buttons" },
    list(checkFirst).map(have),
    canDrop && button(`Take off ${unneededLines.join(", ")}`, "quiet", () => previewWith({ drop_unneeded: true })),
    hasChanges && button(list(added).length ? "Add these to the list" : "Save", "", () => call("restock_for_meals", agreed)),
  );
}

start((result) => {
  const added = list(result.added);
  const covered = list(result.coverage).filter((row) => row.quantity === 0).length;
  const others = list(result.changes).filter((change) => change.kind !== "list" || !(change.after || result.omitted));
  return [
    header("What the meals need", result, standing(result)),
    result.error && result.error.code !== "preview_required" && problem(result.error.message),
    added.length ? table(added) : !result.error && el("p", {}, result.spoken ?? `Additions ${NOT_REPORTED}`),
    covered > 0 && el("small", {}, `Already covered: ${covered} ${covered === 1 ? "ingredient" : "ingredients"}.`),
    others.length > 0 && changes(others.map((change) => change.text)),
    warnings(result),
    awaitsDecision(result) ? decision(result) : result.previewToken && card.input && choices(result),
  ];
});
