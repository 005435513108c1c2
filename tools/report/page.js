// Lays out each run around its charts, and answers the mouse and the keys.

const HINT = 'Click a pause to explain it, or use \u2190 \u2192. Drag to zoom; double-click to see all.';
const LONGEST_LISTED = 6;

const millis = (ms) => `${ms.toFixed(3)} ms`;
const button = (text, onclick, className = '') => element('button', {onclick, className}, text);
const note = (text) => element('p', {className: 'note'}, text);
const row = (tag, cells, className = '') =>
  element('tr', {className}, cells.map((cell) => element(tag, {}, cell)));
const table = (heads, rows) => rows.length > 0 && element('table', {}, row('th', heads), rows);

function withFlagsAsCode(sentence) {
  return sentence.split(/(-X[\w:+=-]+)/).map((part, i) => i % 2 ? element('code', {}, part) : part);
}

function bar(share) {
  const filled = element('div');
  filled.style.width = `${clamp(100 * share, 0, 100)}%`;
  return element('div', {className: 'bar'}, filled);
}

function phaseTable({phases = [], ms}) {
  return table(['Phase', '', 'ms'], phases.map(([name, time, nested]) =>
    row('td', [name, bar(time / ms), time.toFixed(3)], nested ? 'nested' : '')));
}

function spaceTable({heap, spaces = []}) {
  const all = heap ? [['Heap', ...heap], ...spaces] : spaces;
  return table(['Space', 'before', 'after'], all.map(([name, before, after, inRegions]) =>
    row('td', [name, ...[before, after].map((n) => inRegions ? `${n} regions` : size(n))])));
}

class RunView {
  constructor(run) {
    this.run = run;
    const canvas = element('canvas', {tabIndex: 0, role: 'img', ariaLabel: 'Timeline, heap and pauses'});
    this.charts = new Charts(run, canvas);
    this.readout = element('p', {className: 'readout muted'}, HINT);
    this.selection = element('div', {className: 'selection', ariaLive: 'polite'});
    this.longest = [...run.pauses].sort((a, b) => b.ms - a.ms).slice(0, LONGEST_LISTED);
    this.node = element('section', {className: 'run card'},
      this.heading(), this.figures(), element('div', {}, canvas, this.readout), this.selection,
      element('div', {}, run.findings.map((finding) => this.finding(finding))), this.tables());
    this.listen(canvas);
    if (this.longest.length > 0) this.explain(this.longest[0]);
  }

  heading() {
    const {label, collector, notes, pauses, pauseCount} = this.run;
    return element('div', {},
      element('div', {className: 'heading'},
        element('h2', {}, label), element('span', {className: 'muted'}, collector)),
      notes.map(note),
      pauses.length < pauseCount && note(
        `Of ${pauseCount} pauses, ${pauses.length} are drawn: the longest of the run and of each ` +
        'stretch of it. The figures and the Program lane count all.'));
  }

  figures() {
    return element('dl', {className: 'figures'}, this.run.figures.map(({name, value}) =>
      element('div', {}, element('dt', {}, name), element('dd', {}, value))));
  }

  finding({what, cause, remedy, longest}) {
    const pause = this.run.pauses.find(({index}) => index === longest);
    return element('div', {className: 'finding'},
      element('div', {className: 'heading'},
        element('h3', {}, what), pause && button('Show the longest', () => this.select(pause), 'link')),
      withFlagsAsCode(`${cause} ${remedy}`));
  }

  tables() {
    const percentiles = this.run.percentiles.map(([kind, count, ...times]) =>
      row('td', [kind, String(count), ...times.map((ms) => ms.toFixed(3))]));
    const longest = this.longest.map((pause) => row('td', [
      button(`GC(${pause.id}) ${pause.kind}`, () => this.select(pause), 'link'),
      pause.cause, pause.ms.toFixed(3)]));
    return element('div', {className: 'columns tables'},
      table(['Pauses, ms', 'count', 'total', 'p50', 'p90', 'p99', 'max'], percentiles),
      table(['Longest', 'cause', 'ms'], longest));
  }

  title({id, kind, cause, ms}) {
    return `GC(${id}) ${kind}${cause && ` (${cause})`}, ${millis(ms)}`;
  }

  explain(pause) {
    const {start, ms, workers, cpu, phases, why} = pause;
    const facts = [
      this.run.timed && `At ${Math.max(start, 0).toFixed(3)} s`,
      workers && `${workers} worker${workers === 1 ? '' : 's'}`,
      cpu && `CPU ${cpu[0].toFixed(2)} s user + ${cpu[1].toFixed(2)} s system in ${(ms / 1000).toFixed(2)} s`,
      !phases && 'no phases recorded',
    ];
    this.charts.selected = pause;
    this.selection.className = `selection ${pause.family}`;
    this.selection.replaceChildren(
      element('div', {className: 'heading'},
        element('h3', {}, this.title(pause)), button('Zoom', () => this.zoomTo(pause))),
      element('p', {className: 'muted'}, facts.filter(Boolean).join(' \u00b7 ')),
      element('ul', {}, why.map((sentence) => element('li', {}, withFlagsAsCode(sentence)))),
      element('div', {className: 'columns'}, phaseTable(pause), spaceTable(pause)));
  }

  select(pause) {
    if (!pause) return;
    this.explain(pause);
    if (this.charts.visiblePauses().includes(pause)) draw(); else this.zoomTo(pause);
  }

  zoomTo({start, ms}) {
    const margin = this.run.timed ? Math.max(8 * ms / 1000, 0.005) : 10;
    this.charts.show(start - margin, start + ms / 1000 + margin);
    draw();
  }

  listen(canvas) {
    const {charts} = this;
    const showAll = () => {
      charts.showAll();
      draw();
    };
    canvas.ondblclick = showAll;
    canvas.onpointerdown = ({offsetX, pointerId, button: which}) => {
      if (which !== 0) return;
      canvas.setPointerCapture(pointerId);
      charts.brush = [offsetX, offsetX];
    };
    canvas.onpointermove = ({offsetX, offsetY}) => {
      const pause = charts.pauseAt(offsetX, offsetY);
      this.readout.textContent = pause ? this.title(pause) : HINT;
      if (!charts.brush) return;
      charts.brush[1] = offsetX;
      draw([this]);
    };
    canvas.onpointerup = ({offsetX, offsetY}) => {
      if (!charts.brush) return;
      const [left, right] = charts.brush.sort((a, b) => a - b);
      charts.brush = null;
      if (right - left > 4) charts.show(charts.timeAt(left), charts.timeAt(right));
      else this.select(charts.pauseAt(offsetX, offsetY));
      draw();
    };
    canvas.onpointercancel = () => { charts.brush = null; };
    canvas.onpointerleave = () => { this.readout.textContent = HINT; };
    canvas.onkeydown = (event) => {
      const {pauses} = this.run;
      const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
      if (step) this.select(pauses[pauses.indexOf(charts.selected) + step]);
      else if (event.key === 'Escape') showAll();
      else return;
      event.preventDefault();
    };
  }
}

const views = data.runs.map((run) => new RunView(run));
const logarithmic = document.getElementById('logarithmic');
const sameScales = document.getElementById('same-scales');

function scalesFor(peers) {
  return {
    heap: greatest(peers.map(({run}) => run.heapLimit)) || 1,
    pause: greatest(peers.flatMap(({charts}) => charts.visiblePauses()).map(({ms}) => ms)),
    logarithmic: logarithmic.checked,
    lanes: greatest(views.map(({charts}) => charts.lanes.length)),
  };
}

function draw(changed = views) {
  const shared = sameScales.checked && scalesFor(views);
  for (const view of changed) view.charts.draw(shared || scalesFor([view]));
}

document.getElementById('notes').append(...data.notes.map(note));
document.getElementById('runs').append(...views.map(({node}) => node));
sameScales.checked = views.length > 1;
sameScales.parentElement.hidden = views.length === 1;
for (const source of [logarithmic, sameScales, matchMedia('(prefers-color-scheme: dark)')]) {
  source.addEventListener('change', () => draw());
}
addEventListener('resize', () => draw());
draw();
