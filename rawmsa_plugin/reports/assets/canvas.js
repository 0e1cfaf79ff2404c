// What the tracks and the maps share: a sharp canvas, axes, and a window onto the residues that zooms and moves.
const INK = "#1f2933", FAINT = "#52606d";
const FEWEST_SHOWN = 12, DRAG_FROM = 4; // residues; pixels
const zoomers = {};

function prepare(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  fill(pen, "#ffffff", 0, 0, width, height);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

function fill(pen, fillStyle, ...box) {
  Object.assign(pen, { fillStyle }).fillRect(...box);
}

function label(pen, text, x, y, textAlign, fillStyle = FAINT) {
  Object.assign(pen, { fillStyle, textAlign }).fillText(text, x, y);
}

function clipped(pen, box, draw) {
  pen.save();
  pen.beginPath();
  pen.rect(...box);
  pen.clip();
  draw();
  pen.restore();
}

// One axis of a view: `count` residues from `first` lie along `pixels` from `origin`.
class Axis {
  first = 0;
  count = length;
  get cell() { return this.pixels / this.count; }
  get shown() { return residues.slice(Math.floor(this.first), Math.ceil(this.first + this.count)); }
  place(i) { return this.origin + (i - this.first) * this.cell; }
  exactly(pixel) { return this.first + (pixel - this.origin) / this.cell; }
  residue(pixel) { return pixel >= this.origin && pixel < this.origin + this.pixels ? Math.floor(this.exactly(pixel)) : null; }
  move(first) { this.first = clamp(first, 0, length - this.count); }

  zoom(factor, around = this.first + this.count / 2) {
    const share = (around - this.first) / this.count;
    this.count = clamp(this.count * factor, Math.min(FEWEST_SHOWN, length), length);
    this.move(around - (share < 0 || share > 1 ? 0.5 : share) * this.count);
  }

  get ticks() {
    const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000].find((n) => n * this.cell >= 55) ?? 20000;
    const ticked = this.shown.filter((i) => position(i) % step === 0 && this.residue(this.place(i + 0.5)) !== null);
    return ticked.map((i) => [this.place(i + 0.5), `${chainLabel(i)}${position(i)}`]);
  }
}

// `axes` is [across], or for a map [down, across], which is also the order of a selection's residues.
function interact(canvas, axes, draw) {
  const pixelsOf = ({ offsetX, offsetY }) => [offsetY, offsetX].slice(-axes.length);
  const chosen = (event) => {
    const found = pixelsOf(event).map((pixel, k) => axes[k].residue(pixel));
    return found.includes(null) ? null : found;
  };
  const zoom = (factor, around) => {
    axes.forEach((axis, k) => axis.zoom(factor, around[k] ?? around[0]));
    draw();
  };
  const under = (event) => pixelsOf(event).map((pixel, k) => axes[k].exactly(pixel));
  let drag;
  canvas.onpointerdown = (event) => (drag = { from: pixelsOf(event), firsts: axes.map((axis) => axis.first), moved: false });
  canvas.onpointermove = (event) => {
    const shifts = drag && event.buttons ? pixelsOf(event).map((pixel, k) => pixel - drag.from[k]) : [];
    if (shifts.length && (drag.moved ||= Math.hypot(...shifts) > DRAG_FROM)) {
      axes.forEach((axis, k) => axis.move(drag.firsts[k] - shifts[k] / axis.cell));
      draw();
    }
    showTip(event, chosen(event));
  };
  canvas.onpointerleave = (event) => showTip(event, null);
  canvas.onclick = (event) => drag?.moved || update({ selected: chosen(event) ?? [] });
  canvas.ondblclick = (event) => zoom(0.4, under(event));
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(clamp(event.deltaY, -50, 50) / 150), under(event));
  };
  zoomers[canvas.id] = (factor) => zoom(factor, state.selected.map((i) => i + 0.5));
  state.views.push(draw);
}
