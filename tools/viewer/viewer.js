const byId = (id) => document.getElementById(id);
const {frames: steps, failure} = data;
const lost = failure ? steps.at(-1)?.lost ?? 0 : 0;
let current = 0;

const lineText = (number) => data.lines.filter(([line]) => line === number).map(([, , text]) => text).join('; ');
const bytes = (n) => n >= 1 << 20 ? `${n / (1 << 20)} MB` : `${n / 1024} KB`;

// The last step that changed what refers to the lost object from the heap, or else from anywhere.
function lastChange() {
  for (const counts of [(edge) => edge.from !== 0, () => true]) {
    const incoming = steps.map((frame) =>
      edgesOf(frame).filter((edge) => edge.to === lost && counts(edge)).map((edge) => edge.key).sort().join());
    const index = incoming.findLastIndex((keys, i) => i > 0 && keys !== incoming[i - 1] && !steps[i].pause);
    if (index >= 0) return index;
  }
  return -1;
}

function bar(className, from, size, whole) {
  const node = element('span', {className});
  node.style.left = `${100 * from / whole}%`;
  node.style.width = `${100 * size / whole}%`;
  return node;
}

function drawRegion(frame, region) {
  const whole = frame.regionBytes;
  const residents = frame.objects.filter((object) => regionOf(frame, object) === region).map((object) =>
    bar(`resident ${object.number === lost ? 'lost' : ''}`, object.offset % whole, object.size, whole));
  const title = `Region ${region.index}: ${region.used} bytes used, ${region.cards} dirty cards` +
    (region.remembered ? ', and a remembered set' : '');
  return element('div', {className: `region ${region.type}`, title},
    element('div', {className: 'name'}, `${region.index} ${region.type}`),
    element('div', {className: 'memory'}, bar('used', 0, region.used, whole), residents,
      region.snapshot > 0 && bar('tams', region.snapshot, 0, whole)),
    element('div', {className: 'cards'}, region.cells.map((cell) => bar('dirty', cell, 1, frame.cells))));
}

// A run of free regions is one cell.
function drawRegions(frame) {
  const cells = [];
  let next = 1;
  const skipTo = (index) => {
    if (index <= next) return;
    const name = index === next + 1 ? `${next} free` : `${next}\u2013${index - 1} free`;
    cells.push(element('div', {className: 'region free'}, element('div', {className: 'name'}, name)));
  };
  for (const region of frame.regions) {
    skipTo(region.index);
    cells.push(drawRegion(frame, region));
    next = region.index + 1;
  }
  const complete = frame.regions.length === frame.regionsInUse;
  if (complete) skipTo(frame.regionCount + 1);
  byId('regions').replaceChildren(...cells);
  byId('region-note').textContent =
    `${frame.regionsInUse} of ${frame.regionCount} in use, ${bytes(frame.regionBytes)} each` +
    (complete ? '' : `; the first ${frame.regions.length} are drawn`);
}

function show(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const frame = steps[current];
  byId('slider').value = current;
  byId('step').textContent = `Step ${current + 1} of ${steps.length}: ` +
    (frame.pause ? `Pause ${frame.pause}, in ` : '') + `line ${frame.line}, ${lineText(frame.line)}` +
    (frame.marking ? ' (marking)' : '');
  for (const row of byId('lines').children) {
    if (row.classList.toggle('current', row.line === frame.line)) {
      byId('lines').scrollTop = row.offsetTop - byId('lines').clientHeight / 2;
    }
  }
  byId('graph').replaceChildren(drawGraph(frame, steps[current - 1], lost));
  byId('left-out').textContent = frame.leftOut > 0 ? `${frame.leftOut} more are not drawn` : '';
  byId('heap').hidden = frame.regionCount === 0;
  byId('marks').hidden = !frame.marking;
  if (frame.regionCount > 0) drawRegions(frame);
}

// The next time that the line runs, going round.
function showLine(line) {
  const later = steps.findIndex((frame, i) => i > current && frame.line === line);
  const index = later >= 0 ? later : steps.findIndex((frame) => frame.line === line);
  if (index >= 0) show(index);
}

function explainFailure() {
  const jump = (id, index, text) => element('button', {id, onclick: () => show(index)}, text);
  const change = lost ? lastChange() : -1;
  byId('failure').hidden = false;
  byId('failure').append(
    element('h3', {}, `${failure.property} at line ${failure.line}: ${lineText(failure.line)}`),
    element('p', {}, failure.message),
    element('div', {},
      lost > 0 && jump('loss', steps.length - 1, `The step that lost it: line ${steps.at(-1).line}`),
      change >= 0 && jump('change', change, `The last change to what refers to it: line ${steps[change].line}`),
      failure.property === 'Metadata' &&
        element('p', {className: 'muted'}, 'With --no-verify the run goes on, and may lose an object.')));
}

function legend(id, entries) {
  byId(id).append(...entries.map(([className, text]) => element('span', {}, element('i', {className}), text)));
}

byId('title').textContent = data.file;
byId('outcome').textContent = `${failure ? 'Failed' : 'Held'} on ${data.target}.` +
  (data.cut ? ' Only the last steps are shown.' : '') + (steps.length === 0 ? ' No step ended.' : '');
byId('lines').append(...data.lines.map(([line, depth, text]) =>
  element('div', {className: `line ${line === failure?.line ? 'failed' : ''}`, line, onclick: () => showLine(line)},
    element('span', {className: 'muted'}, String(line)), element('span', {}, '  '.repeat(depth) + text))));
legend('marks',
  [['white', 'not reached'], ['grey', 'to be scanned'], ['black', 'scanned'], ['new', 'newer than the cycle']]);
legend('types', ['eden', 'survivor', 'old', 'humongous', 'immovable'].map((type) => [type, type]));
legend('types', [['dirty', 'dirty card']]);
byId('types').append(element('span', {}, '| top at mark start'));
if (failure) explainFailure();
if (steps.length > 0) {
  byId('slider').max = steps.length - 1;
  byId('slider').oninput = (event) => show(Number(event.target.value));
  byId('back').onclick = () => show(current - 1);
  byId('forward').onclick = () => show(current + 1);
  document.onkeydown = (event) => {
    const target = {ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: steps.length}[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    show(target);
  };
  show(failure ? steps.length - 1 : 0);
}
