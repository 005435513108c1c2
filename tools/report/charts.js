// One run's timeline, heap and pauses, on one canvas and one axis of time.

const LEFT = 74;
const RIGHT = 8;
const LANE = 15;
const LANE_GAP = 4;
const PLOT = 124;
const PLOT_GAP = 26;
const AXIS = 22;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const brief = (number) => String(Number(number.toPrecision(4)));

function size(megabytes) {
  if (megabytes > 0 && megabytes < 1) return `${Math.round(megabytes * 1024)} KB`;
  return `${megabytes < 100 ? Number(megabytes.toFixed(1)) : Math.round(megabytes)} MB`;
}

// 1, 2 or 5 times a power of ten.
function tickStep(range, count) {
  const power = 10 ** Math.floor(Math.log10(range / count));
  return power * [1, 2, 5, 10].find((factor) => power * factor * count >= range * 0.999);
}

function ticks(from, to, step) {
  const first = Math.ceil(from / step);
  const length = clamp(Math.floor(to / step) - first + 1, 0, 100);
  return Array.from({length}, (_, i) => (first + i) * step);
}

class Charts {
  constructor(run, canvas) {
    this.run = run;
    this.canvas = canvas;
    this.pen = canvas.getContext('2d');
    this.selected = null;
    this.brush = null;
    this.lanes = !run.timed ? [] : [
      run.stops.length > 0 && ['Program', this.drawProgram],
      run.pauses.length > 0 && ['Pauses', this.drawPaused],
      run.cycles.length + run.phases.length > 0 && ['Concurrent', this.drawConcurrent],
      run.stalls.length > 0 && ['Stalled', this.drawStalls],
    ].filter(Boolean);
    this.showAll();
  }

  showAll() {
    const {begin, end} = this.run;
    const margin = Math.max(end - begin, 0.001) / 100;
    this.whole = [begin - margin, end + margin];
    [this.from, this.to] = this.whole;
  }

  show(from, to) {
    this.from = Math.max(from, this.whole[0]);
    this.to = Math.max(Math.min(to, this.whole[1]), this.from + 1e-5);
  }

  x(time) { return LEFT + (time - this.from) / (this.to - this.from) * this.width; }
  timeAt(x) { return this.from + (x - LEFT) / this.width * (this.to - this.from); }
  colour(name) { return this.colours[name] ??= this.style.getPropertyValue(`--${name}`); }

  visiblePauses() {
    return this.run.pauses.filter(({start, ms}) => start + ms / 1000 >= this.from && start <= this.to);
  }

  // The left and right of a pause, at least a pixel apart.
  edges({start, ms}) {
    const left = this.x(start);
    return [left, Math.max(this.run.timed ? this.x(start + ms / 1000) : left, left + 1.5)];
  }

  // Among the pauses, height counts too, so that one can be picked from a crowd.
  pauseAt(x, y) {
    let nearest = null;
    let least = Infinity;
    for (const pause of this.visiblePauses()) {
      const across = Math.abs(x - clamp(x, ...this.edges(pause)));
      const down = Math.abs(this.pauseY(pause.ms) - Math.max(y, this.pausesTop));
      if (across < 12 && across + down / 10 < least) [nearest, least] = [pause, across + down / 10];
    }
    return nearest;
  }

  // `scales` has the tops of the two plots, `logarithmic`, and the lanes to leave room for.
  draw(scales) {
    const {canvas, pen} = this;
    const heapTop = scales.lanes * (LANE + LANE_GAP) + PLOT_GAP;
    this.pausesTop = heapTop + PLOT + PLOT_GAP;
    this.bottom = this.pausesTop + PLOT;
    canvas.style.height = `${this.bottom + AXIS}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = (this.bottom + AXIS) * devicePixelRatio;
    this.width = Math.max(canvas.clientWidth - LEFT - RIGHT, 1);
    this.style = getComputedStyle(canvas);
    this.colours = {};
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${this.style.fontFamily}`;
    pen.textBaseline = 'middle';

    this.drawTimeAxis();
    if (this.selected) {
      const [left, right] = this.edges(this.selected);
      this.box(left - 3, right + 3, 0, this.bottom, 'text', 0.1);
    }
    this.lanes.forEach(([name, drawLane], i) => {
      const top = i * (LANE + LANE_GAP);
      this.label(name, LEFT - 8, top + LANE / 2, 'right');
      drawLane.call(this, top);
    });
    this.drawHeap(heapTop, scales.heap);
    this.drawPauses(scales);
    if (this.brush) this.box(Math.min(...this.brush), Math.max(...this.brush), 0, this.bottom, 'blue', 0.15);
  }

  box(left, right, top, height, colour, alpha = 1) {
    const [from, to] = [left, right].map((x) => clamp(x, LEFT, LEFT + this.width));
    this.pen.fillStyle = this.colour(colour);
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(from, top, to - from, height);
    this.pen.globalAlpha = 1;
  }

  label(text, x, y, align, colour = 'muted') {
    this.pen.fillStyle = this.colour(colour);
    this.pen.textAlign = align;
    this.pen.fillText(text, x, y);
  }

  stroke(points, colour, dash = []) {
    const {pen} = this;
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.strokeStyle = this.colour(colour);
    pen.setLineDash(dash);
    pen.stroke();
    pen.setLineDash([]);
  }

  rule(y, colour, dash) {
    this.stroke([LEFT, LEFT + this.width].map((x) => [x, Math.round(y) + 0.5]), colour, dash);
  }

  clipped(paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(LEFT, 0, this.width, this.bottom);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  drawTimeAxis() {
    const {timed} = this.run;
    const step = Math.max(tickStep(this.to - this.from, this.width / 80), timed ? 0 : 1);
    const decimals = clamp(-Math.floor(Math.log10(step)), 0, 9);
    for (const time of ticks(this.from, this.to, step)) {
      const x = Math.round(this.x(time));
      this.box(x, x + 1, 0, this.bottom + 4, 'rule', 0.6);
      const text = timed ? `${time.toFixed(decimals)} s` : `#${time}`;
      if (x < LEFT + this.width - 16) this.label(text, x, this.bottom + 14, 'center');
    }
  }

  // For each column of pixels, the share of its time that the spans fill.
  coverage(spans) {
    const columns = new Float32Array(this.width);
    for (const [start, end, busy] of spans) {
      const [left, right] = [start, end].map((time) => clamp(this.x(time) - LEFT, 0, this.width));
      for (let i = Math.floor(left); i < right; i++) {
        columns[i] += busy * (Math.min(right, i + 1) - Math.max(left, i));
      }
    }
    return columns.map((share) => Math.min(share, 1));
  }

  fillLane(top, shares, colour, alpha) {
    shares.forEach((share, i) => {
      this.box(LEFT + i, LEFT + i + 1, top + LANE * (1 - share), LANE * share, colour, alpha);
    });
  }

  drawProgram(top) {
    const alive = this.coverage([[this.run.begin, this.run.end, 1]]);
    const stopped = this.coverage(this.run.stops);
    this.fillLane(top, alive.map((share, i) => Math.max(share - stopped[i], 0)), 'green', 0.8);
  }

  // The longest are drawn last, so that none is hidden.
  pausesInDrawingOrder() { return this.visiblePauses().sort((a, b) => a.ms - b.ms); }

  drawPaused(top) {
    for (const pause of this.pausesInDrawingOrder()) this.box(...this.edges(pause), top, LANE, pause.family);
  }

  drawConcurrent(top) {
    const {cycles, phases} = this.run;
    this.fillLane(top, this.coverage(cycles), 'cycle', 0.25);
    this.fillLane(top, this.coverage(phases), 'cycle', 0.35);
    let taken = LEFT;
    for (const [start, end, , name] of phases.length > 0 ? phases : cycles) {
      const [left, right] = [Math.max(this.x(start), LEFT), Math.min(this.x(end), LEFT + this.width)];
      if (right - left < 24 || left < taken - 8) continue;
      const text = name.replace(/^Concurrent /, '');
      if (this.pen.measureText(text).width + 8 > right - left) continue;
      this.label(text, left + 4, top + LANE / 2 + 1, 'left', 'text');
      taken = right;
    }
  }

  drawStalls(top) {
    for (const [start, end, busy] of this.run.stalls) {
      this.box(this.x(start), Math.max(this.x(end), this.x(start) + 1), top, LANE, 'red', Math.max(busy, 0.2));
    }
  }

  drawScale(title, top, values, y, format) {
    this.label(title, LEFT, top - 11, 'left', 'text');
    for (const value of values) {
      this.rule(y(value), 'rule');
      this.label(format(value), LEFT - 8, y(value), 'right');
    }
  }

  drawHeap(top, limit) {
    const {heap} = this.run;
    const y = (megabytes) => top + PLOT * (1 - megabytes / limit);
    this.drawScale('Heap in use', top, ticks(0, limit, tickStep(limit, 5)), y, size);
    if (heap.length === 0) return;
    const committed = heap.filter((sample) => sample[2] > 0);
    if (committed.length > 0) this.label('- - committed', LEFT + this.width, top - 11, 'right');
    this.clipped(() => {
      const {pen} = this;
      const used = heap.map(([time, megabytes]) => [this.x(time), y(megabytes)]);
      // Thinner where the teeth of the saw merge.
      const shown = heap.filter(([time]) => time >= this.from && time <= this.to).length;
      pen.lineWidth = clamp(this.width / shown, 0.08, 1);
      this.stroke(used, 'blue');
      pen.lineWidth = 1;
      pen.lineTo(used.at(-1)[0], y(0));
      pen.lineTo(used[0][0], y(0));
      pen.fillStyle = this.colour('blue');
      pen.globalAlpha = 0.12;
      pen.fill();
      pen.globalAlpha = 1;
      this.stroke(committed.map(([time, , megabytes]) => [this.x(time), y(megabytes)]), 'muted', [3, 3]);
    });
  }

  drawPauses({pause: longest, logarithmic}) {
    const {goal} = this.run;
    // A distant goal would flatten the pauses.
    const limit = 1.1 * Math.max(longest, logarithmic || goal < 3 * longest ? goal : 0, 0.001);
    const floor = 0.0005;
    const share = (ms) => logarithmic ? Math.log(Math.max(ms / floor, 1)) / Math.log(limit / floor) : ms / limit;
    const y = this.pauseY = (ms) => this.bottom - PLOT * share(ms);
    const values = logarithmic ? ticks(-3, Math.log10(limit), 1).map((power) => 10 ** power)
                               : ticks(0, limit, tickStep(limit, 5));
    this.drawScale('Pauses', this.pausesTop, values, y, (ms) => `${brief(ms)} ms`);

    const pauses = this.pausesInDrawingOrder();
    const crowded = pauses.length > this.width / 2;
    this.clipped(() => {
      const {pen} = this;
      for (const pause of pauses) {
        const [left, right] = this.edges(pause);
        const top = y(pause.ms);
        const stands = !crowded || pause.ms > goal || pause === this.selected;
        if (stands) this.box(left, right, top, this.bottom - top, pause.family, 0.6);
        this.box(left - 0.5, right + 0.5, top - 1, 2.5, pause.family);
        if (!pause.failed) continue;
        pen.beginPath();
        pen.arc((left + right) / 2, top, 3.5, 0, 2 * Math.PI);
        pen.strokeStyle = this.colour('red');
        pen.stroke();
      }
    });
    if (goal <= limit) this.rule(y(goal), 'red', [5, 4]);
    const caption = goal <= limit ? `- - goal, ${goal} ms` : `goal, ${goal} ms, is off the scale`;
    this.label(caption, LEFT + this.width, this.pausesTop - 11, 'right', goal <= limit ? 'red' : 'muted');
  }
}

