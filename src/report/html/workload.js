// The page of one workload.

const workload = data('workload');
const nodeById = new Map(workload.nodes.map((node) => [node.id, node]));
const explanations = new Map(data('explain').queries.map((query) => [query.id, query]));

const labelOf = (query) => query.name ?? query.id;

function duration(ms) {
  const [size, unit] = [[864e5, 'd'], [36e5, 'h'], [6e4, 'm'], [1e3, 's'], [1, 'ms']].find(([each]) => ms % each === 0);
  return `${ms / size}${unit}`;
}

function guarantee(query) {
  if (!query.node) return NOTHING;
  if (query.error == null) return 'ignored';
  return query.error ? `${spaced(query.metric)} error ≤ ${formats.threeDigits.format(query.error)}` : 'exact';
}

// Each step above its inputs. One that is reached twice is opened once.
function routeTree(id, depth = 0, seen = new Set()) {
  const node = nodeById.get(id), isRepeat = seen.has(id);
  seen.add(id);
  const builds = node.operator === 'SummaryAgg' || node.lifetime === 'across_evaluations';
  const remark = isRepeat ? 'as above' : builds ? `${sizeOf(node)} ${placeOf(node)}` : '';
  return [
    h('li', h('span.number', isRepeat ? '' : money(node.cost_per_second)),
      h('span', {style: `padding-left:${Math.min(depth, 16) * 12}px`}, h('code', node.expression), remark && h('span.quiet', ` · ${remark}`))),
    isRepeat ? [] : node.inputs.map((input) => routeTree(input, depth + 1, seen)),
  ];
}

function otherRoute(other) {
  const remarks = [other.kind !== other.route && other.kind,
    other.queries_moved && `moves ${count(other.queries_moved, 'other query', 'other queries')}`,
    other.is_upper_bound && 'an upper bound'];
  return h('li', h('span.number', delta(other.cost_difference_per_second)), h('span', other.route, ' ',
    other.breaks_latency_limit && tag('too slow', 'bad'), h('.quiet', remarks.filter(Boolean).join(' · '))));
}

function reasoning(query) {
  const explanation = explanations.get(query.id);
  if (!explanation)
    return note('Only the dearest queries are explained here. For this one, run ',
      h('code', `sketchplan explain --query=${shellWord(query.id)}`), ' on the same input.');
  return [
    h('h4', 'Alternatives, by the change in cost'),
    explanation.alternatives.length ? h('ul.lines', explanation.alternatives.map(otherRoute)) : note('It has no other route.'),
    explanation.pruned.length > 0 && [h('h4', 'Ruled out'),
      h('ul.reasons', explanation.pruned.map(({reason, in: parts}) => h('li', {title: parts.join('\n')}, reason)))],
  ];
}

function aboutQuery(query) {
  return [h('pre', query.text), facts([
    ['Cost', query.node && `${money(query.cost)} a month; ${money(query.baseline)} alone`],
    ['Accuracy', query.node && guarantee(query) + (query.target ? ` (target ${query.target})` : '')],
    ['Reason', query.reason && messageOf(query.reason)],
    ['Id', query.name && query.id],
    ['Origin', query.origin],
  ])];
}

function queryDetails(query) {
  const route = nodeById.has(query.node) && [h('h4', 'Route, each step above its inputs'), h('ul.lines', routeTree(query.node))];
  return h('.columns', h('', aboutQuery(query), route), query.node && h('', reasoning(query)));
}

function describeBox({node: id, query: number}) {
  if (!id) {
    const query = workload.queries.find((each) => each.number === Number(number));
    return [h('h3', labelOf(query)), aboutQuery(query), reasoning(query)];
  }
  const node = nodeById.get(id);
  return [h('h3', node.operator), h('pre', node.expression), facts([
    ['Cost', `${money(node.cost_per_second)} a month, ${percent(node.cost_per_second / workload.cost || 0)} of the plan`],
    ['State', sizeOf(node)],
    ['Runs', placeOf(node)],
    ['Refreshed', node.refresh_ms && `every ${duration(node.refresh_ms)}`],
    ['Kept for', node.retention_ms && duration(node.retention_ms)],
    ['Raw data', node.raw_retention_ms && `kept for ${duration(node.raw_retention_ms)}`],
    ['Read by', count(node.readers, 'query', 'queries')],
    ['Id', h('code', node.id)],
  ])];
}

function planSection() {
  if (workload.graph_error) return note(`There is no graph: ${workload.graph_error}. Open a query below for its route.`);
  const drawing = document.getElementById('drawing')?.content.firstChild;
  const isPart = workload.drawn < workload.planned;
  return [
    isPart && note(`The plan has ${count(workload.node_count, 'step')}, and a graph holds ${workload.most_drawn} boxes. ` +
      `This one has the routes of ${whole(workload.drawn)} of the dearest queries. Open a query below for its route.`),
    drawing && planGraph(document.adoptNode(drawing), (id) => nodeById.get(id).cost_per_second, describeBox),
  ];
}

function queriesSection() {
  const rows = workload.queries;
  return [
    rows.length < workload.query_count && note(`These are the ${whole(rows.length)} that fail or cost most.`),
    table({
      noun: 'queries', rows, details: queryDetails, sortBy: 'Cost a month',
      groups: (query) => [!query.node ? query.status : query.error === 0 ? 'exact' : 'approximate'],
      words: (query) => [query.id, query.name, query.text, query.origin, query.status, query.reason],
      columns: [
        {title: 'Query', value: labelOf},
        codeColumn('Text', (query) => query.text),
        {title: 'Accuracy', value: guarantee,
          cell: (query) => (query.node ? guarantee(query) : tag(query.status, query.status === 'skipped' ? 'neutral' : 'bad'))},
        numberColumn('Latency', (query) => (query.node ? query.latency_ms / 1e3 : null), seconds),
        numberColumn('Alone', (query) => query.baseline, money),
        costColumn('Cost a month', rows, (query) => query.cost),
      ],
    }),
  ];
}

{
  const failures = [
    ...workload.unread.map((message) => ({name: 'Unread input', message})),
    ...workload.queries.filter((query) => !query.node && query.status !== 'skipped')
      .map((query) => ({name: query.id, message: query.reason})),
  ];
  const proof = workload.optimal ? 'proven optimal' : `the optimum is at least ${money(workload.bound)}`;
  showPage({
    kind: 'Workload',
    title: workload.id,
    figures: [
      ...costFigures(workload.cost, workload.baseline, proof),
      {name: 'Queries planned', value: `${whole(workload.planned)} of ${whole(workload.query_count)}`,
        detail: failures.length ? count(failures.length, 'failure') : `in ${count(workload.node_count, 'step')}`,
        tone: failures.length && 'bad'},
      {name: 'Planning time', value: seconds(sum(Object.values(workload.seconds), (time) => time)),
        detail: count(workload.candidates, 'candidate')},
    ],
    sections: [
      failures.length && {id: 'failures', title: 'Failures', body: failureList(failures)},
      workload.planned && {id: 'plan', title: 'Plan', body: planSection()},
      {id: 'queries', title: 'Queries', body: queriesSection()},
      {id: 'spending', title: 'Cost and time', body: h('.columns', spendingBars(workload.spending),
        stageBars((stage) => workload.seconds[stage]))},
      workload.planned && {id: 'inside', title: 'Inside the planner', body: insidePlanner(workload.candidates, [...explanations.values()])},
      workload.assumptions.length && {id: 'assumptions', title: 'Assumptions', body: table({
        noun: 'assumptions', rows: workload.assumptions, pageSize: 10, words: (sentence) => [sentence],
        columns: [{title: 'Where a fact was missing', wide: true, value: (sentence) => sentence}],
      })},
    ],
  });
}
