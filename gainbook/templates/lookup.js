// Puts the stored result for two scores into sentences. Nothing is computed here.
const data = JSON.parse(document.getElementById("cells").textContent);
const form = document.getElementById("lookup");
const FIELDS = { pre: "pretest", post: "posttest" };
const [UNDETECTED, NO_INFORMATION] = [2, 3]; // of Verdict

// A field's score, or what is wrong with its entry. An empty field has neither.
function read(side) {
  const text = form.elements[side].value.trim();
  const scores = data.scores[side];
  const range = `from ${scores[0]} to ${data.tops[side]}`;
  if (text === "") return {};
  const score = Number(text);
  if (!/^\d+$/.test(text) || score < scores[0] || score > data.tops[side]) {
    return { fault: `The ${FIELDS[side]} score must be a whole number ${range}.` };
  }
  if (!scores.includes(score)) {
    return { fault: `The ${FIELDS[side]} score runs ${range}, but the items' parameters rule out ${score}: it needs an answer that nobody gave when they were estimated.` };
  }
  return { score };
}

function endOfScale(side, score) {
  if (score === data.scores[side][0]) return "the floor";
  return score === data.scores[side].at(-1) ? "the ceiling" : "";
}

function moved(points) {
  const size = Math.abs(Number(points));
  if (size === 0) return "0 points";
  return `a ${Number(points) < 0 ? "fall" : "rise"} of ${size} ${size === 1 ? "point" : "points"}`;
}

// A limit that is infinite in logits is no limit: in points it is only the end of the scale.
function estimate({ points, from, to, low, high }) {
  const best = `The best estimate is ${moved(points)}.`;
  const sure = `With ${data.level} confidence, the true change`;
  const [noLow, noHigh] = [low, high].map((limit) => limit.includes("∞"));
  if (noLow && noHigh) return best;
  if (noLow) return `${best} ${sure} is ${Number(to) < 0 ? "at least" : "at most"} ${moved(to)}.`;
  if (noHigh) return `${best} ${sure} is ${Number(from) > 0 ? "at least" : "at most"} ${moved(from)}.`;
  return `${best} ${sure} lies between ${moved(from)} and ${moved(to)}.`;
}

// What the ends of the scale, and a one-sided test, leave unsaid.
function cautions(pre, post, { kind, points }) {
  const sentences = [];
  for (const [side, score] of [["pre", pre], ["post", post]]) {
    const end = endOfScale(side, score);
    if (end) sentences.push(`The ${FIELDS[side]} score is at ${end} of the scale, so the true change may be larger than the scores can show.`);
  }
  if (kind !== UNDETECTED) return sentences;
  for (const [name, { meaning, tested, possible }] of Object.entries(data.movements)) {
    const wentThisWay = name === "rise" ? Number(points) > 0 : Number(points) < 0;
    if (!tested && wentThisWay) sentences.push(`This is in the direction of ${meaning}, which this one-sided test does not look for.`);
    if (tested && !possible[pre]) sentences.push(`From a pretest score of ${pre}, no posttest score could have shown a real ${meaning}.`);
  }
  return sentences;
}

function lookUp(pre, post) {
  const [verdict, eta, low, high, p, points, from, to] = data.cells[pre][post].split("|");
  const result = { kind: Number(verdict), points, from, to, low, high };
  if (result.kind === NO_INFORMATION) {
    const end = endOfScale("pre", pre);
    const reason = end && end === endOfScale("post", post)
      ? `Both scores are at ${end} of the scale. The test cannot see a change beyond that end`
      : "No other two scores have this sum, so they say nothing about change";
    return { kind: result.kind, sentences: [`${reason}.`] };
  }
  const logits = eta.includes("∞") ? "" : ` In logits, ${eta}, from ${low} to ${high}.`;
  return { kind: result.kind, sentences: [estimate(result), ...cautions(pre, post, result)], figures: `p ${p}.${logits}` };
}

function show() {
  const [pre, post] = Object.keys(FIELDS).map((side) => {
    const entry = read(side);
    form.elements[side].setAttribute("aria-invalid", Boolean(entry.fault));
    return entry;
  });
  const faults = [pre.fault, post.fault].filter(Boolean);
  const { kind, sentences, figures } = "score" in pre && "score" in post
    ? lookUp(pre.score, post.score)
    : { sentences: faults.length ? faults : ["Type both total scores."] };
  const verdict = document.getElementById("verdict");
  verdict.textContent = data.words[kind] ?? "";
  verdict.className = `kind${kind}`;
  const lines = sentences.map((text) => Object.assign(document.createElement("span"), { textContent: text }));
  document.getElementById("detail").replaceChildren(...lines);
  document.getElementById("figures").textContent = figures ?? "";
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
show();
