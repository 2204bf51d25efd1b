// Shows the stored result for two scores. Nothing is computed here.
const data = JSON.parse(document.getElementById("cells").textContent);
const form = document.getElementById("lookup");

function lookUp() {
  const [pre, post] = [form.elements.pre.value.trim(), form.elements.post.value.trim()];
  if (pre === "" || post === "") return ["", "Type both total scores."];
  const cell = /^\d+$/.test(pre) && /^\d+$/.test(post) && data.cells[Number(pre)]?.[Number(post)];
  if (!cell) return ["", "The forms cannot give these scores. Type whole numbers within the ranges."];
  const [kind, eta, low, high, p, points, from, to] = cell.split("|");
  const detail = eta === ""
    ? "These scores allow only one split of their sum, so they say nothing about change."
    : `Estimated change ${points} points; ${form.dataset.level} interval ${from} to ${to}; p ${p}. `
      + `In logits, ${eta}, from ${low} to ${high}.`;
  return [data.words[kind], detail];
}

function show() {
  [document.getElementById("verdict").textContent, document.getElementById("detail").textContent] = lookUp();
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
show();
