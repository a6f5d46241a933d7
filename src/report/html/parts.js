// Elements, figures and words that all pages share. Strings only ever become text nodes.

function data(name) {
  const holder = document.getElementById(`data-${name}`);
  return holder && JSON.parse(holder.textContent);
}

// h('td.number', {title: 'Cost'}, child, ...). Children may be lists, and falsy ones are skipped.
function h(name, ...rest) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag || 'div');
  if (classes.length) element.className = classes.join(' ');
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element[key] = value;
    else if (value != null) element.setAttribute(key, value);
  }
  for (const child of rest.flat(Infinity)) if (child) element.append(child);
  return element;
}

const sum = (items, value) => items.reduce((total, item) => total + (value(item) || 0), 0);
const greatest = (items, value) => items.reduce((most, item) => Math.max(most, value(item) || 0), 0);

const formats = {
  whole: new Intl.NumberFormat('en', {maximumFractionDigits: 0}),
  cents: new Intl.NumberFormat('en', {minimumFractionDigits: 2, maximumFractionDigits: 2}),
  twoDigits: new Intl.NumberFormat('en', {maximumSignificantDigits: 2}),
  threeDigits: new Intl.NumberFormat('en', {maximumSignificantDigits: 3}),
};
const NOTHING = '–';
const whole = (number) => formats.whole.format(number);
const count = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;
const sign = (number) => (number < 0 ? '−' : '+');

// Dollars a second, as dollars in a month of 730 hours.
function money(cost) {
  if (cost == null) return NOTHING;
  const dollars = cost * 730 * 3600;
  if (dollars > 0 && dollars < 1e-4) return '<$0.0001';
  const format = dollars >= 1e4 ? 'whole' : dollars >= 0.1 ? 'cents' : 'twoDigits';
  return `$${formats[format].format(dollars)}`;
}

function percent(share) {
  if (share > 0 && share < 1e-4) return '<0.01%';
  return `${formats[share >= 0.1 ? 'whole' : 'twoDigits'].format(100 * share)}%`;
}

const times = (ratio) => (Number.isFinite(ratio) ? `${formats.threeDigits.format(ratio)}×` : NOTHING);

function seconds(time) {
  if (time == null) return NOTHING;
  const [scale, unit] = time < 1e-3 ? [1e6, 'µs'] : time < 1 ? [1e3, 'ms'] :
    time < 600 ? [1, 's'] : [1 / 60, 'min'];
  return `${formats.threeDigits.format(time * scale)} ${unit}`;
}

// A change, coloured by whether it costs more.
function delta(change, format = money) {
  if (!change) return h('span.quiet', NOTHING);
  const size = format(Math.abs(change));
  return h(change > 0 ? 'span.worse' : 'span.better', sign(change) + (size[0] === '<' ? ' ' : '') + size);
}

const tag = (words, tone) => h(`span.tag.${tone}`, words);
const note = (...words) => h('p.note', ...words);
const shellWord = (word) => (/^[\w./][\w./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function facts(pairs) {
  return h('dl.facts', pairs.filter((pair) => pair?.[1]).map(([name, value]) => [h('dt', name), h('dd', value)]));
}

function totals(figures) {
  return h('dl.totals', figures.filter(Boolean).map(({name, value, detail, tone}) =>
    h(tone ? `.${tone}` : '', h('dt', name), h('dd.value', value), h('dd.detail', detail))));
}

function costFigures(cost, baseline, proof) {
  return [
    {name: 'Cost a month', value: money(cost), detail: proof},
    {name: 'Cheaper than raw data', value: times(baseline / cost), detail: `baseline ${money(baseline)}`},
  ];
}

function meter(share, tone = 'plain') {
  return h('span.meter', share > 0 && h(`span.${tone}`, {style: `width:${Math.min(100, 100 * share)}%`}));
}

// The largest of some {name, value, tone}, and the rest as one.
function bars(title, items, format, {most = 8, keepOrder = false} = {}) {
  const total = sum(items, (item) => item.value);
  if (!total) return null;
  const sorted = keepOrder ? items : [...items].sort((a, b) => b.value - a.value);
  const shown = sorted.slice(0, sorted.length > most ? most - 1 : most);
  const rest = sorted.slice(shown.length);
  const scale = greatest(shown, (item) => item.value);
  if (rest.length)
    shown.push({name: `${whole(rest.length)} others`, value: sum(rest, (item) => item.value), tone: 'rest'});
  return h('figure.bars', h('figcaption', title), shown.map(({name, value, tone}) =>
    h('.bar', h('span.name', {title: name}, name), tone === 'rest' ? h('span') : meter(value / scale, tone),
      h('span.number', format(value)), h('span.number.quiet', percent(value / total)))));
}

const timingLegend = () => h('span.legend', h('span.key.ingestion', 'at ingestion'), h('span.key.plain', 'at query time'));

function spendingBars(spending) {
  const verbs = {
    Scan: () => 'Scanning raw data',
    TimeRange: (family) => (family ? `Reading ${family} windows` : 'Selecting ranges'),
    SummaryAgg: (family) => `Building ${family}`,
    SummaryTumblingWindowChain: (family) => `${family} window chains`,
    SummaryMerge: (family) => `Merging ${family}`,
    SummaryEstimate: (family) => `Reading out ${family}`,
    Aggregate: () => 'Exact aggregation',
    FusedAggregate: () => 'Fused aggregation',
    FusedFilter: () => 'Aggregation with a comparison',
    WholeWindows: (family) => `Reading whole ${family} windows`,
    RangeEnd: (family) => `Reading ${family ? `${family} windows` : 'raw data'} at range ends`,
  };
  return bars(['Cost by step', timingLegend()], spending.map(({operator, family, timing, cost}) => ({
    name: Object.hasOwn(verbs, operator) ? verbs[operator](family) : `${operator} ${family}`,
    value: cost,
    tone: timing === 'ingestion_time' ? 'ingestion' : 'plain',
  })), money);
}

const STAGES = {
  stage0: 'Parsing', stage1_pass1: 'Summaries', stage1_pass2: 'Reuse', stage2: 'Timings', stage3: 'Selection',
};

function stageBars(timeOf) {
  const items = Object.entries(STAGES).map(([stage, name]) => ({name, value: timeOf(stage) || 0, tone: 'time'}));
  return bars('Planning time by stage', items, seconds, {keepOrder: true});
}

// Lines after the first show the spot in a query, with a caret under it.
function messageOf(message) {
  const [first, ...rest] = message.split('\n');
  return [first, rest.length > 0 && h('pre.spot', rest.map((line) => line.replace(/^ {4}/, '')).join('\n'))];
}

// Some {name, message}, a few at first and more on request.
function failureList(failures) {
  const list = h('ul.failures');
  const more = h('button.more', {onclick: () => show(200)});
  function show(extra) {
    const next = failures.slice(list.children.length, list.children.length + extra);
    list.append(...next.map(({name, message}) => h('li', h('strong', name), h('span', messageOf(message)))));
    more.textContent = `Show more (${whole(failures.length - list.children.length)} left)`;
    more.hidden = list.children.length === failures.length;
  }
  show(5);
  return h('.alert', list, more);
}

// Some {name, build}. A panel is built when it is first shown.
function tabs(label, items) {
  const panel = h('.panel', {role: 'tabpanel'});
  const buttons = items.map((item, i) => h('button', {role: 'tab', onclick: () => select(i)}, item.name));
  function select(index) {
    buttons.forEach((button, i) => {
      button.setAttribute('aria-selected', i === index);
      button.tabIndex = i === index ? 0 : -1;
    });
    panel.replaceChildren(items[index].built ??= h('', items[index].build()));
  }
  function onkeydown(event) {
    const step = {ArrowLeft: items.length - 1, ArrowRight: 1}[event.key];
    if (!step) return;
    const next = buttons[(buttons.indexOf(event.target) + step) % items.length];
    next.focus();
    next.click();
  }
  select(0);
  return h('.tabs', h('', {role: 'tablist', 'aria-label': label, onkeydown}, buttons), panel);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
}

// Sections are {id, title, body}.
function showPage({kind, title, figures, sections}) {
  const shown = sections.filter(Boolean);
  document.body.append(
    h('header', h('.inner', h('span.brand', 'sketchplan'),
      h('nav', {'aria-label': 'Sections'}, shown.map(({id, title}) => h('a', {href: `#${id}`}, title))),
      h('button.theme', {'aria-label': 'Switch between light and dark', title: 'Light or dark', onclick: switchTheme}))),
    h('main', h('p.eyebrow', kind), h('h1', title), totals(figures),
      shown.map(({id, title, body}) => h('section', {id}, h('h2', title), body))));
  document.onkeydown = (event) => {
    const search = document.querySelector('input[type=search]');
    if (event.key !== '/' || !search || event.target.matches('input')) return;
    event.preventDefault();
    search.focus();
  };
}
