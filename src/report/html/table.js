// A sortable, searchable table. Only one page of rows is in the document at a time.
//   columns: {title, value(row), cell(row), number, wide}; the first names the row
//   words(row): what a search looks in      details(row): shown when the row is opened
//   groups(row): the filters that it passes      sortBy: the title of the column to sort by at first

const collator = new Intl.Collator('en', {numeric: true});

function sortRows(rows, column, descending) {
  const keyed = rows.map((row) => ({row, key: column.value(row)}));
  const isMissing = ({key}) => key == null || Number.isNaN(key);
  const compare = column.number ? (a, b) => a - b : collator.compare;
  const present = keyed.filter((item) => !isMissing(item));
  present.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key)));
  return present.concat(keyed.filter(isMissing)).map(({row}) => row);
}

function filterChips(rows, groups, choose) {
  const counts = new Map();
  for (const row of rows) for (const name of groups(row)) counts.set(name, (counts.get(name) ?? 0) + 1);
  if ([...counts.values()].every((number) => number === rows.length)) return null;
  const chips = [[null, rows.length], ...counts].map(([name, number]) =>
    h('button.chip', {
      'aria-pressed': name === null,
      onclick: (event) => {
        for (const chip of chips) chip.setAttribute('aria-pressed', chip === event.currentTarget);
        choose(name);
      },
    }, name ?? 'all', h('span.quiet', whole(number))));
  return h('.chips', {role: 'group', 'aria-label': 'Filter'}, chips);
}

function tableRow(row, columns, details) {
  const cells = columns.map((column) => h(`td.${column.number ? 'number' : column.wide ? 'wide' : 'narrow'}`,
    (column.cell ?? column.value)(row)));
  const element = h('tr.row', cells);
  if (!details) return element;
  const opener = h('button.opener', {'aria-expanded': false, title: cells[0].textContent}, [...cells[0].childNodes]);
  cells[0].append(opener);
  element.classList.add('opens');
  element.onclick = (event) => {
    if (!opener.contains(event.target) && !getSelection().isCollapsed) return;
    const isOpen = element.classList.toggle('open');
    opener.setAttribute('aria-expanded', isOpen);
    if (isOpen) element.after(h('tr.details', h('td', {colspan: columns.length}, details(row))));
    else element.nextSibling.remove();
  };
  return element;
}

function table({noun, rows, columns, words, details, groups = () => [], sortBy, pageSize = 25}) {
  let sorted = rows, matching = rows, first = 0, group = null, descending = true, haystacks;
  const body = h('tbody'), position = h('span', {role: 'status'});
  const back = h('button', {onclick: () => draw(first - pageSize)}, 'Previous');
  const forward = h('button', {onclick: () => draw(first + pageSize)}, 'Next');
  const search = h('input', {
    type: 'search', placeholder: `Search ${noun}`, 'aria-label': `Search ${noun}`, spellcheck: false, oninput: filter,
  });
  const headings = columns.map((column) => h(`th.${column.number ? 'number' : 'text'}`, {scope: 'col'},
    h('button', {onclick: () => sort(column)}, column.title)));

  function draw(start) {
    if (start < 0 || (start && start >= matching.length)) return;
    first = start;
    const page = matching.slice(first, first + pageSize);
    body.replaceChildren(...page.map((row) => tableRow(row, columns, details)));
    position.textContent = page.length ?
      `${whole(first + 1)}–${whole(first + page.length)} of ${whole(matching.length)}` : `No ${noun} match`;
    back.hidden = forward.hidden = matching.length <= pageSize;
    // Not `disabled`, which would drop the keyboard's focus.
    back.setAttribute('aria-disabled', !first);
    forward.setAttribute('aria-disabled', first + pageSize >= matching.length);
  }
  function filter() {
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (terms.length) haystacks ??= new Map(rows.map((row) => [row, words(row).join('\n').toLowerCase()]));
    matching = sorted.filter((row) => (group === null || groups(row).includes(group)) &&
      terms.every((term) => haystacks.get(row).includes(term)));
    draw(0);
  }
  function sort(column) {
    descending = column === sortBy ? !descending : Boolean(column.number);
    sortBy = column;
    sorted = sortRows(rows, column, descending);
    headings.forEach((heading, i) => heading.setAttribute('aria-sort',
      columns[i] !== column ? 'none' : descending ? 'descending' : 'ascending'));
    filter();
  }

  const firstOrder = columns.find(({title}) => title === sortBy);
  if (firstOrder) sort(firstOrder);
  else draw(0);
  const chips = filterChips(rows, groups, (name) => {
    group = name;
    filter();
  });
  return h('.table', h('.tools', search, chips),
    h('.scroll', h('table', {'aria-label': noun}, h('thead', h('tr', headings)), body)),
    h('.pager', position, back, forward));
}

// A cost, with a bar that compares it to the dearest row's.
function costColumn(title, rows, value) {
  const most = greatest(rows, value);
  const cell = (row) => h('span.metered', money(value(row)), meter(value(row) / most));
  return {title, number: true, value, cell};
}

const numberColumn = (title, value, format) => ({title, number: true, value, cell: (row) => format(value(row))});
const codeColumn = (title, value) => ({title, wide: true, value, cell: (row) => h('code.clipped', value(row))});
