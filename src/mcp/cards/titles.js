// A carousel of films or music, for the cards that follow this script.
// biome-ignore-all lint/correctness/noUnusedVariables: the script that follows this one uses it

function carousel(titles) {
  const cloths = ["#a3c0cf", "#e9b872", "#c5b0cc", "#a9c5a0", "#e6a794"];
  const tile = ({ title, by, rating }, place) => {
    const cover = el("div", { class: "plate", "aria-hidden": "true", "data-initial": [...(title ?? "")][0] ?? "" });
    cover.style.setProperty("--cloth", cloths[place % cloths.length]);
    const facts = [by, rating ? capitalized(rating) : `Rating ${NOT_REPORTED}`];
    return el("li", {}, cover, el("div", {}, el("h2", {}, title ?? NOT_REPORTED), el("small", {}, facts.filter(Boolean).join(" · "))));
  };
  return titles.length > 0 && el("ul", { class: "carousel titles", tabindex: "0", "aria-label": "Titles" }, titles.slice(0, 5).map(tile));
}
