// Brings the plan's drawing to life: zoom, dragging, arrow keys, and the route of the chosen box.

function reachable(start, arrows, from, to) {
  const seen = new Set([start]);
  for (const box of seen) for (const arrow of arrows) if (arrow[from] === box) seen.add(arrow[to]);
  return seen;
}

// The nearest box that way, counting a step aside twice.
function neighbour(boxes, box, [dx, dy]) {
  const centre = (each) => {
    const {x, y, width, height} = each.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(box);
  const options = boxes.map((other) => {
    const [right, down] = [centre(other)[0] - x, centre(other)[1] - y];
    const ahead = right * dx + down * dy;
    return {other, distance: ahead > 8 ? ahead + 2 * Math.abs(right * dy + down * dx) : Infinity};
  });
  const best = options.reduce((a, b) => (b.distance < a.distance ? b : a));
  return best.distance < Infinity ? best.other : box;
}

function zoomButtons(svg, viewport) {
  const {width, height} = svg.viewBox.baseVal;
  const fit = () => Math.min(1, viewport.clientWidth / width, (0.8 * innerHeight) / height);
  let scale = 1;
  function zoom(wanted) {
    const next = Math.min(2, Math.max(fit(), wanted));
    const middle = (viewport.scrollLeft + viewport.clientWidth / 2) / scale;
    scale = next;
    svg.style.width = `${width * scale}px`;
    viewport.scrollLeft = middle * scale - viewport.clientWidth / 2;
  }
  // A graph that would be unreadable as a whole starts at its first query.
  queueMicrotask(() => {
    const fitting = Math.min(1, viewport.clientWidth / width);
    zoom(fitting < 0.7 ? 0.88 : fitting);
    const first = svg.querySelector('.query').parentNode;
    viewport.scrollTo((first.x.baseVal.value * scale) - viewport.clientWidth / 2, first.y.baseVal.value * scale - 40);
  });
  return h('.zoom', h('button', {'aria-label': 'Zoom out', onclick: () => zoom(scale / 1.3)}, '−'),
    h('button', {'aria-label': 'Zoom in', onclick: () => zoom(scale * 1.3)}, '+'),
    h('button', {onclick: () => zoom(0)}, 'Fit'));
}

// describe(dataset) gives the side panel of a box, and costOf(id) the cost of a node.
function planGraph(svg, costOf, describe) {
  const boxes = [...svg.querySelectorAll('.box')];
  const arrows = [...svg.querySelectorAll('.arrow')].map((element) =>
    ({element, from: boxes[element.dataset.from], to: boxes[element.dataset.to]}));
  const panel = h('aside.inspector', {'aria-live': 'polite', tabindex: 0});
  const nodes = boxes.filter((box) => box.dataset.node);
  const dearest = greatest(nodes, (box) => costOf(box.dataset.node));
  for (const box of nodes) {
    box.querySelector('.price').textContent = money(costOf(box.dataset.node));
    box.style.setProperty('--share', costOf(box.dataset.node) / dearest || 0);
  }

  function choose(box, dimsOthers) {
    const related = new Set([...reachable(box, arrows, 'to', 'from'), ...reachable(box, arrows, 'from', 'to')]);
    for (const each of boxes) {
      each.setAttribute('aria-pressed', each === box);
      each.classList.toggle('dim', dimsOthers && !related.has(each));
      each.tabIndex = each === box ? 0 : -1;
    }
    for (const {element, from, to} of arrows) element.classList.toggle('lit', related.has(from) && related.has(to));
    panel.replaceChildren(h('', describe(box.dataset)));
  }
  const chosen = () => svg.querySelector('[aria-pressed=true]');
  const viewport = h('.viewport', {
    onclick: (event) => choose(event.target.closest('.box') ?? chosen(), Boolean(event.target.closest('.box'))),
    onkeydown: (event) => {
      if (event.key === 'Escape') choose(chosen(), false);
      const way = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
      if (!way) return;
      event.preventDefault();
      choose(neighbour(boxes, chosen(), way), true);
      chosen().focus();
    },
    onpointermove: (event) => {
      if (event.buttons === 1 && event.pointerType === 'mouse') viewport.scrollBy(-event.movementX, -event.movementY);
    },
  }, svg);
  choose(svg.querySelector('.query'), false);
  const legend = timingLegend();
  legend.append(h('span.key.kept', 'kept'));
  return h('.graph', h('.canvas', viewport, h('.strip', legend, zoomButtons(svg, viewport))), panel);
}
