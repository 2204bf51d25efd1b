// Pages through a table of people. Every value is set as text, and none is computed here.
for (const section of document.querySelectorAll(".people")) {
  const data = JSON.parse(section.querySelector("script").textContent);
  const form = section.querySelector("form");
  const body = section.querySelector("tbody");
  const model = body.rows[0].cloneNode(true);
  let start = 0;

  const rowOf = (person) => {
    const row = model.cloneNode(true);
    const i = data.which[person];
    const texts = [data.ids[person], data.words[data.kinds[i]], null, ...data.cells[i]];
    texts.forEach((text, j) => { if (text !== null) row.cells[j].textContent = text; });
    ["eta", "low", "high"].forEach((name, j) =>
      row.cells[2].style.setProperty(`--${name}`, `${data.places[i][j]}%`));
    row.className = `kind${data.kinds[i]}`;
    return row;
  };

  const show = (from) => {
    const sought = form.elements.find.value.trim().toLowerCase();
    const kind = form.elements.kind.value;
    const found = [...data.ids.keys()].filter((person) =>
      data.ids[person].toLowerCase().includes(sought)
      && (kind === "" || data.kinds[data.which[person]] === Number(kind)));
    const exact = found.findIndex((person) => data.ids[person].toLowerCase() === sought);
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    start = from;
    const end = Math.min(start + PAGE, found.length);
    body.replaceChildren(...found.slice(start, end).map(rowOf));
    const [first, last, all] = [start + 1, end, found.length].map((n) => n.toLocaleString("en"));
    section.querySelector(".status").textContent =
      found.length ? `Showing ${first} to ${last} of ${all}.` : "Nobody matches.";
    form.elements.back.disabled = start === 0;
    form.elements.next.disabled = end === found.length;
  };

  form.addEventListener("input", () => show(0));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.back.addEventListener("click", () => show(start - PAGE));
  form.elements.next.addEventListener("click", () => show(start + PAGE));
  form.hidden = false;
  show(0);
}
