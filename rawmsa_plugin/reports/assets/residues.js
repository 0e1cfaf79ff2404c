// The page's data, the residues' names and colours, and the selection that all views share.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const length = data.sequence.length;
const residues = Array.from({ length }, (_, i) => i);
const chainOf = (i) => data.borders.filter((border) => border <= i).length;
const position = (i) => i + 1 - (data.borders[chainOf(i) - 1] ?? 0);
const chainLabel = (i) => (data.borders.length ? `${data.chains[chainOf(i)]}:` : "");
const residueName = (i) => `${chainLabel(i)}${data.sequence[i]}${position(i)}`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const unpacked = {};
async function unpack([name, text]) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  unpacked[name] = new Uint8Array(await new Response(stream).arrayBuffer());
}

const channels = (colour) => [1, 3, 5].map((k) => parseInt(colour.slice(k, k + 2), 16));
function blend([from, to], share) {
  const end = channels(to);
  const mixed = channels(from).map((value, k) => Math.round(value + (end[k] - value) * clamp(share, 0, 1)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

// A residue that a track knows nothing of has no colour and no text.
function colourIn(track, i) {
  if (track.classes) return track.key[track.classes[i]]?.[1];
  return track.values[i] === null ? undefined : blend(track.ramp, track.values[i] / track.most);
}

function textIn(track, i) {
  const value = (track.values?.[i] ?? "") + (track.unit ?? "");
  const isBand = track.values && !track.unit;
  return [!isBand && track.key?.[track.classes[i]]?.[0], value].filter(Boolean).join(" ");
}

function describeResidue(i) {
  const known = data.tracks.filter((track) => textIn(track, i));
  return [residueName(i), ...known.map((track) => `${track.name}: ${textIn(track, i)}`)];
}

function describePair(i, j) {
  const k = i * length + j, { contact, distance, reference, error } = unpacked;
  const angstroms = (code, most) => (code / data.steps >= most ? `over ${most} Å` : `${(code / data.steps).toFixed(1)} Å`);
  return [
    `${residueName(i)} – ${residueName(j)}`,
    contact && `contact ${contact[k]}%`,
    distance && `distance ${angstroms(distance[k], data.far)}`,
    reference && reference[k] !== data.unknown && `reference ${angstroms(reference[k], 60)}`,
    error && `expected error ${error[k]} Å`,
  ].filter(Boolean);
}

const describe = (chosen) => (chosen.length === 2 ? describePair(...chosen) : describeResidue(...chosen));

// `selected` holds no residue, one, or a pair. Each view adds a function that draws it again.
const state = { selected: [], colouring: data.tracks[0], views: [] };
function update(changes) {
  Object.assign(state, changes);
  for (const draw of state.views) draw();
}

function swatch(background, text, className = "swatch") {
  const entry = element("span", { className: "entry" });
  entry.append(element("span", { className }), text);
  entry.firstChild.style.background = background;
  return entry;
}

function colourBar(ramp, before, after) {
  const entry = swatch(`linear-gradient(to right, ${ramp})`, after, "swatch bar");
  entry.prepend(before);
  return entry;
}

const keyOf = (track) => (track.key
  ? Object.values(track.key).map(([text, colour]) => swatch(colour, text))
  : [colourBar(track.ramp, "0", `${track.most}`)]);

function showTip({ clientX, clientY }, chosen) {
  const tip = byId("tip");
  tip.hidden = !chosen;
  if (!chosen) return;
  tip.textContent = describe(chosen).join("\n");
  tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
}

function addSequence(box) {
  const letters = residues.map((i) => element("span", { textContent: data.sequence[i], residue: i }));
  for (const i of residues) {
    if (position(i) % 10 === 1) box.append(element("span", { className: "ten" }));
    if (position(i) % 10 === 1) box.lastChild.dataset.number = `${chainLabel(i)}${position(i)}`;
    box.lastChild.append(letters[i]);
  }
  const chosen = ({ target }) => (target.residue === undefined ? null : [target.residue]);
  box.onclick = (event) => update({ selected: chosen(event) ?? [] });
  box.onpointermove = box.onpointerleave = (event) => showTip(event, chosen(event));
  let painted;
  state.views.push(() => {
    if (painted !== state.colouring) {
      painted = state.colouring;
      letters.forEach((letter, i) => (letter.style.borderColor = colourIn(painted, i) ?? "transparent"));
      byId("key").replaceChildren(...keyOf(painted));
    }
    for (const letter of box.querySelectorAll(".selected")) letter.className = "";
    for (const i of state.selected) letters[i].className = "selected";
    if (state.selected.length) byId("selection").textContent = describe(state.selected).join(" · ");
  });
}
