// Planned meals, or recipes that were found, five at a time.

const AT_ONCE = 5;
const CLOTHS = ["#e9b872", "#a9c5a0", "#e6a794", "#a3c0cf", "#d8c19a", "#c5b0cc"];

function day(date, today) {
  if (!date) return `Day ${NOT_REPORTED}`;
  return date === today
    ? "Today"
    : new Date(`${date}T12:00Z`).toLocaleDateString("en-US", { weekday: "long", month: "short", day: "numeric", timeZone: "UTC" });
}

/** The drawn plate stays unless the recipe has a photo, and the host hands it over. */
async function showPhoto(plate, name) {
  const { contents } = await request("resources/read", { uri: `recipe://photo?${new URLSearchParams({ name })}` });
  const photo = el("img", { class: "photo", alt: "", src: `data:image/jpeg;base64,${contents[0].blob}` });
  await photo.decode();
  plate.replaceWith(photo);
}

function tile({ name, above, facts }) {
  const letters = [...(name ?? "")];
  const plate = el("div", { class: "plate", "aria-hidden": "true", "data-initial": letters[0]?.toUpperCase() ?? "" });
  plate.style.setProperty("--cloth", CLOTHS[letters.reduce((sum, letter) => sum + letter.codePointAt(0), 0) % CLOTHS.length]);
  if (card.canRead && name) showPhoto(plate, name).catch(() => {});
  return el(
    "li",
    {},
    plate,
    el("div", {}, above && el("small", {}, above), el("h2", {}, capitalized(name)), el("small", {}, facts.filter(Boolean).join(" · "))),
  );
}

const serves = ({ servings }) => (typeof servings === "number" ? `Serves ${servings}` : `Servings ${NOT_REPORTED}`);

function accepting({ previewToken }) {
  const agreed = { ...card.input, dry_run: false, request_id: undefined, expected_token: previewToken };
  return el(
    "div",
    { class: "buttons" },
    button("Plan these", "", () => call("mealplan_propose", agreed)),
  );
}

start((result) => {
  const planned = list(result.plan).map((meal) => ({
    name: meal.meal,
    above: [day(meal.date, result.today), meal.slot].filter(Boolean).join(" · "),
    facts: meal.why
      ? [meal.why]
      : [
          ...list(meal.dishes)
            .slice(1)
            .map((dish) => `+ ${dish.name}`),
          serves(meal),
          meal.cooked && "Cooked",
        ],
  }));
  const found = list(result.recipes).map((recipe) => ({
    name: recipe.name,
    facts: [serves(recipe), typeof recipe.totalMinutes === "number" ? `${recipe.totalMinutes} min` : `Time ${NOT_REPORTED}`],
  }));
  const [all, first] = [[...planned, ...found], result.firstShown ?? 0];
  const next = el(
    "button",
    { type: "button", class: "quiet", id: "next" },
    first + AT_ONCE < all.length ? "Show more" : "Back to the first",
  );
  next.addEventListener("click", () => show({ ...result, firstShown: first + AT_ONCE < all.length ? first + AT_ONCE : 0 }));
  return [
    result.status
      ? header("Dinners for the free nights", result, standing(result))
      : header(result.recipes ? "Recipes" : "Planned meals", result),
    result.error && result.error.code !== "preview_required"
      ? problem(result.error.message)
      : !all.length && el("p", {}, result.spoken ?? `Meals ${NOT_REPORTED}`),
    all.length > 0 && el("ul", { class: "carousel", tabindex: "0", "aria-label": "Meals" }, all.slice(first, first + AT_ONCE).map(tile)),
    all.length > AT_ONCE && el("div", { class: "buttons" }, next),
    warnings(result),
    awaitsDecision(result) ? decision(result) : result.previewToken && card.input && all.length > 0 && accepting(result),
  ];
});
