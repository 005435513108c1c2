// Draws a frame's objects in columns, each to the right of one that refers to it, and under its roots' names.

const BOX = {width: 96, height: 36, column: 190, row: 66, left: 24, top: 34};

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// `from` is an object's number, or 0 for a root.
function edgesOf(frame) {
  const from = (number, edges) => edges.map(([to, label, weak]) =>
    ({from: number, to, label, weak, key: `${number} ${label} ${to}`}));
  return [...from(0, frame.roots), ...frame.objects.flatMap((object) => from(object.number, object.edges))];
}

function regionOf(frame, object) {
  if (object.offset === null) return undefined;
  return frame.regions.find((region) => region.index === Math.floor(object.offset / frame.regionBytes));
}

// Breadth first. Gives each object's distance from the first of `starts` that leads to it.
function spread(starts, edges) {
  const outgoing = new Map();
  for (const {from, to} of edges) outgoing.set(from, [...outgoing.get(from) ?? [], to]);
  const distances = new Map();
  for (const start of starts) {
    const queue = [[start, 0]];
    for (const [number, distance] of queue) {
      if (distances.has(number)) continue;
      distances.set(number, distance);
      queue.push(...(outgoing.get(number) ?? []).map((to) => [to, distance + 1]));
    }
  }
  return distances;
}

function layOut(frame, edges) {
  const numbers = frame.objects.map((object) => object.number).sort((a, b) => a - b);
  const referred = new Set(edges.map((edge) => edge.to));
  const places = new Map();
  const heights = [];
  for (const [number, column] of spread([...numbers.filter((each) => !referred.has(each)), ...numbers], edges)) {
    heights[column] = (heights[column] ?? 0) + 1;
    places.set(number, {x: BOX.left + column * BOX.column, y: BOX.top + (heights[column] - 1) * BOX.row});
  }
  return {places, columns: heights.length, rows: Math.max(0, ...heights)};
}

function drawEdge(edge, holder, target) {
  const start = {x: holder.x + BOX.width, y: holder.y + BOX.height / 2};
  const end = {x: target.x - 3, y: target.y + BOX.height / 2};
  const [reach, lift] = end.x < start.x ? [70, Math.abs(end.y - start.y) < 1 ? BOX.height : 0] : [30, 0];
  const curve = `M${start.x} ${start.y}` +
    `C${start.x + reach} ${start.y - lift} ${end.x - reach} ${end.y - lift} ${end.x} ${end.y}`;
  const middle = {x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 - lift * 0.75 - 3, 'text-anchor': 'middle'};
  return svg('g', {class: `edge ${edge.state} ${edge.weak ? 'weak' : ''}`},
    svg('path', {d: curve, 'marker-end': 'url(#arrow)'}), svg('text', middle, edge.label));
}

function drawObject(frame, object, place, {lost, roots, garbage}) {
  const region = regionOf(frame, object);
  const gone = frame.lost === object.number;
  const classes = ['object', region?.type ?? 'nowhere', object.mark || 'unmarked', garbage && 'garbage',
    lost === object.number && 'lost', gone && 'gone'];
  const where = gone ? 'lost' : region ? `${region.type} ${region.index}` : '';
  const text = (y, words) => svg('text', {x: BOX.width / 2, y, 'text-anchor': 'middle'}, words);
  return svg('g', {class: classes.filter(Boolean).join(' '), transform: `translate(${place.x} ${place.y})`},
    svg('title', {}, `Object ${object.number}, made on line ${object.line}` +
      (object.offset === null ? '' : `: ${object.size} bytes at offset 0x${object.offset.toString(16)}`)),
    svg('rect', {width: BOX.width, height: BOX.height, rx: object.kind ? 16 : 5}),
    text(where ? 15 : 22, `${object.kind || 'line'} ${object.line}`), text(29, where),
    svg('text', {class: 'roots', x: 2, y: -5},
      ...roots.map((root) => svg('tspan', {class: root.state}, `${root.label} `))));
}

// Edges and roots that differ from those of the frame `before` stand out.
function drawGraph(frame, before, lost) {
  const now = edgesOf(frame);
  const earlier = before ? edgesOf(before) : now;
  const [nowKeys, earlierKeys] = [now, earlier].map((edges) => new Set(edges.map((edge) => edge.key)));
  const present = new Set([0, ...frame.objects.map((object) => object.number)]);
  const all = [
    ...now.map((edge) => ({...edge, state: earlierKeys.has(edge.key) ? '' : 'changed'})),
    ...earlier.filter((edge) => !nowKeys.has(edge.key) && present.has(edge.from) && present.has(edge.to))
      .map((edge) => ({...edge, state: 'removed'}))];
  const edges = all.filter((edge) => edge.from !== 0);
  const {places, columns, rows} = layOut(frame, edges);
  const reachable = spread([0], now);

  const arrow = svg('marker', {id: 'arrow', viewBox: '0 0 8 8', refX: 7, refY: 4, markerWidth: 8, markerHeight: 8,
    markerUnits: 'userSpaceOnUse', orient: 'auto'}, svg('path', {d: 'M0 0L8 4L0 8z', fill: 'context-stroke'}));
  return svg('svg', {width: BOX.left + columns * BOX.column, height: BOX.top + rows * BOX.row - 20}, arrow,
    ...edges.map((edge) => drawEdge(edge, places.get(edge.from), places.get(edge.to))),
    ...frame.objects.map((object) => drawObject(frame, object, places.get(object.number), {
      lost,
      roots: all.filter((edge) => edge.from === 0 && edge.to === object.number),
      garbage: frame.leftOut === 0 && !reachable.has(object.number),
    })));
}
