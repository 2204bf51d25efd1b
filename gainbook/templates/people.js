// Finds, filters, sorts and pages the people. Every value is set as text, and none is computed here.
const people = JSON.parse(document.getElementById("people-data").textContent);
const everybody = [...people.ids.keys()];
const hasManyComparisons = people.comparisons.length > 1;
const inEnglish = (count) => count.toLocaleString("en");

function resultOf(person, comparison) {
  const [kind, verdict, places, cells] = comparison.results[comparison.number[person]];
  return { kind, verdict, places, cells };
}

// The texts that say whose row it is.
function labelsOf(person) {
  const labels = [people.ids[person]];
  if (people.arms.length) labels.push(people.arms[people.arm[person]] ?? "");
  return labels;
}

function rowOf(labels, { kind, verdict, places, cells }) {
  const row = document.createElement("tr");
  const add = (tag, text, className = "") =>
    row.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
  row.className = `kind${kind}`;
  add("th", labels[0]).scope = "row";
  for (const label of labels.slice(1)) add("td", label, "words");
  add("td", `${people.signs[kind]} ${verdict}`, "verdict");
  const bar = add("td", "", places.length ? "bar screen-only" : "screen-only");
  places.forEach((place, i) => bar.style.setProperty(["--change", "--low", "--high"][i], `${place}%`));
  bar.append(document.createElement("i"));
  for (const cell of cells) add("td", cell);
  return row;
}

function setUpSearch(section) {
  const MOST_FOUND = 8;
  const form = section.querySelector("form");
  const ids = people.ids.map((id) => id.toLowerCase());
  const rowsOf = (person) => people.comparisons.map((comparison) => {
    const labels = labelsOf(person);
    if (hasManyComparisons) labels.push(comparison.name);
    return rowOf(labels, resultOf(person, comparison));
  });

  form.addEventListener("input", () => {
    const typed = form.elements.find.value.trim();
    const sought = typed.toLowerCase();
    const matching = sought ? everybody.filter((person) => ids[person].includes(sought)) : [];
    const exact = matching.filter((person) => ids[person] === sought);
    const others = matching.filter((person) => ids[person] !== sought);
    const shown = [...exact, ...others].slice(0, MOST_FOUND);
    const sentences = [];
    if (sought) sentences.push(exact.length ? `${typed} comes first.` : `No id is exactly ${typed}.`);
    if (others.length) sentences.push(`Other ids that contain it: ${inEnglish(others.length)}.`);
    if (shown.length < matching.length) sentences.push(`Showing ${shown.length} people.`);
    section.querySelector(".status").textContent = sentences.join(" ");
    section.querySelector("#left-out").hidden = !sought || exact.length > 0;
    section.querySelector(".scroll").hidden = !shown.length;
    section.querySelector("tbody").replaceChildren(...shown.flatMap(rowsOf));
  });
}

function setUpEveryone(section) {
  const form = section.querySelector("form");
  const { comparison: comparisonBox, arm: armBox, kind: kindBox, back, next } = form.elements;
  const table = section.querySelector("table");
  const chosen = (box) => (box?.value ? Number(box.value) : null);
  let sorting = null;
  let found = [];
  let start = 0;
  const comparison = () => people.comparisons[chosen(comparisonBox) ?? 0];

  const textOf = (person, column) => {
    const { verdict, cells } = resultOf(person, comparison());
    return [...labelsOf(person), verdict, "", ...cells][column];
  };

  const sortFound = ({ column, direction }) => {
    // Most people share their text with many others, so only the different texts are compared.
    const byText = Map.groupBy(found, (person) => textOf(person, column));
    const texts = [...byText.keys()].sort((a, b) => compareTexts(a, b, direction));
    found = texts.flatMap((text) => byText.get(text));
  };

  const status = (end) => {
    const sentences = hasManyComparisons ? [`From ${comparison().name}.`] : [];
    const filters = [];
    if (chosen(armBox) !== null) filters.push(`arm ${people.arms[chosen(armBox)]}`);
    if (chosen(kindBox) !== null) filters.push(people.words[chosen(kindBox)]);
    if (filters.length) sentences.push(`Filtered from ${inEnglish(everybody.length)} people: ${filters.join(", ")}.`);
    const [first, last, all] = [start + 1, end, found.length].map(inEnglish);
    sentences.push(found.length ? `Showing ${first} to ${last} of ${all}.` : "Nobody matches.");
    return sentences.join(" ");
  };

  const showFrom = (first) => {
    start = first;
    const end = Math.min(start + PAGE, found.length);
    const rows = found.slice(start, end).map((person) => rowOf(labelsOf(person), resultOf(person, comparison())));
    table.tBodies[0].replaceChildren(...rows);
    section.querySelector(".status").textContent = status(end);
    back.disabled = start === 0;
    next.disabled = end === found.length;
  };

  const refresh = () => {
    const [arm, kind, shown] = [chosen(armBox), chosen(kindBox), comparison()];
    found = everybody.filter((person) =>
      (arm === null || people.arm[person] === arm) && (kind === null || resultOf(person, shown).kind === kind));
    if (sorting) sortFound(sorting);
    showFrom(0);
  };

  form.addEventListener("input", refresh);
  back.addEventListener("click", () => showFrom(start - PAGE));
  next.addEventListener("click", () => showFrom(start + PAGE));
  table.addEventListener("sort", (event) => {
    event.preventDefault();
    sorting = event.detail;
    refresh();
  });
  refresh();
}

// The forms have autocomplete off. Otherwise Back would restore their values, and not the rows.
for (const form of document.querySelectorAll(".people form")) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
}
setUpSearch(document.getElementById("search"));
setUpEveryone(document.getElementById("everyone"));
