// Inside the planner: the enumerated plans, the memo after each step, and what was pruned.

const spaced = (name) => name.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ').toLowerCase();

function sizeOf({summary, required_accuracy: level}) {
  const parts = Object.entries(summary ?? {}).map(([key, value]) => (key === 'family' ? value : `${key}=${value}`));
  if (level) parts.push(`to ${spaced(level.metric ?? '')} error ${formats.threeDigits.format(level.error)}`);
  return parts.join(' ');
}

const withInputs = ({expression, inputs}) =>
  expression.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|\$(\d)/g, (match, number) => inputs?.[number - 1] ?? match);

function placeOf({timing, lifetime}) {
  return (timing === 'ingestion_time' ? 'at ingestion' : 'at query time') +
    ({across_evaluations: ', kept', one_evaluation: ', shared'}[lifetime] ?? '');
}

function enumeratedPlans() {
  const found = data('dags');
  if (!found) return note('No plans were enumerated for this page. ', h('code', 'sketchplan explain --enumerate N'), ' lists them.');
  const change = ({query, in: part, route}) => `${query}${part ? `, in ${part}` : ''}: ${route}`;
  const rows = found.dags.map((dag, i) => ({...dag, rank: i + 1}));
  const changes = (dag) => (dag.selected ? tag('the selected plan', 'good') : h('ul.plain',
    dag.beats_plan && h('li', tag('beats the plan', 'bad')),
    dag.changes.map(({query, in: part, route}) => h('li', {title: part}, h('strong', query), ` ${route}`)),
    dag.queries_changed > dag.changes.length && h('li.quiet', `and ${dag.queries_changed - dag.changes.length} more`),
    !dag.queries_changed && h('li', 'the same routes, with less kept')));
  return [
    note(found.complete ? `These are all ${count(found.count, 'way')} to plan the workload. ` :
      `These are ${whole(found.count)} of the ways to plan the workload, the plan's neighbours first. `,
    found.beating_plan ? `${whole(found.beating_plan)} cost less than the selected plan. ` : 'None beats the selected plan. ',
    found.fault && `The validator refused one: ${found.fault}.`),
    table({
      noun: 'plans', rows, pageSize: 10, words: (dag) => dag.changes.map(change),
      columns: [
        numberColumn('Rank', (dag) => dag.rank, whole),
        {title: 'Routes that differ', wide: true, value: (dag) => dag.changes.map(change).join(), cell: changes},
        numberColumn('Change', (dag) => (dag.selected ? 0 : dag.cost_per_second - found.cost_per_second), delta),
        costColumn('Cost a month', rows, (dag) => dag.cost_per_second),
      ],
    }),
  ];
}

// `definitions` holds, by a group's hash, the candidate that names its inputs.
function memoStep(step, definitions, taken) {
  const groups = step.groups.map((group) => ({
    ...group,
    text: withInputs(definitions.get(group.hash) ?? group),
    isTaken: group.candidates.some(({id}) => taken.has(id)),
  }));
  const candidates = (group) => [
    facts([['Result', group.shape], ['Sign', spaced(group.sign)],
      ['Values', group.most_values != null && `at most ${whole(group.most_values)}`]]),
    h('ul.lines', group.candidates.map((candidate) => h('li', h('span.quiet', candidate.id), h('span',
      h('code', withInputs(candidate)), ` ${sizeOf(candidate)} `,
      taken.has(candidate.id) && tag(`taken ${taken.get(candidate.id).map(placeOf).join('; ')}`, 'good'),
      h('.quiet', [candidate.rule, candidate.alternatives?.map(placeOf).join('; ')].filter(Boolean).join(' · ')))))),
  ];
  return [
    note(`${count(groups.length, 'group')}, ${count(sum(groups, (group) => group.candidates.length), 'standing candidate')} ` +
      `and ${whole(step.pruned.length)} pruned. A group is a result, and a candidate is a way to compute it.`),
    table({
      noun: 'groups', rows: groups, pageSize: 15, details: candidates,
      groups: (group) => (group.isTaken ? ['in the plan'] : []),
      words: (group) => [group.id, group.operator, group.text, ...group.candidates.map(sizeOf)],
      columns: [
        {title: 'Group', value: (group) => group.id},
        {title: 'Operator', value: (group) => group.operator},
        codeColumn('Computes', (group) => group.text),
        numberColumn('Candidates', (group) => group.candidates.length, whole),
      ],
    }),
  ];
}

function prunedCandidates({pruned}) {
  if (!pruned.length) return note('Nothing was pruned.');
  const reasons = (row) => [...new Set(row.causes.map(({reason}) => spaced(reason)))];
  const kind = (row) => [sizeOf(row), row.timing && placeOf(row)].filter(Boolean).join(', ');
  const cause = ({reason, path, consumer, producer_metric: offered, accepted_metrics: accepted, required}) => h('li',
    h('strong', reason), path.length > 0 && `, through ${path.join(' → ')}`, consumer && `, where ${consumer} reads it`,
    offered && `: it bounds ${offered} error, and the reader takes ${accepted.join(' or ') || 'none'}`,
    required && `: it needs ${required.metric} error ${formats.threeDigits.format(required.error)}`);
  return table({
    noun: 'pruned candidates', rows: pruned, pageSize: 15, groups: reasons,
    words: (row) => [row.id, row.group, withInputs(row), kind(row), ...reasons(row), ...row.causes.map(({reason}) => reason)],
    details: (row) => h('ul.plain', row.causes.map(cause)),
    columns: [
      {title: 'Candidate', value: (row) => row.id},
      {title: 'Group', value: (row) => row.group},
      {title: 'Computes', wide: true, value: withInputs, cell: (row) => [h('code.clipped', withInputs(row)), h('.quiet', kind(row))]},
      {title: 'Reason', wide: true, value: (row) => reasons(row).join(', ')},
    ],
  });
}

function ruledOut(explanations) {
  const byReason = new Map();
  for (const {id, name, pruned} of explanations)
    for (const {reason} of pruned) byReason.set(reason, [...byReason.get(reason) ?? [], name ?? id]);
  const rows = [...byReason].map(([reason, queries]) => ({reason, queries}));
  return table({
    noun: 'reasons', rows, pageSize: 15, sortBy: 'Queries', words: (row) => [row.reason, ...row.queries],
    columns: [
      {title: 'What no route of these queries can use', wide: true, value: (row) => row.reason,
        cell: (row) => [row.reason, h('.quiet.clipped', row.queries.join(', '))]},
      numberColumn('Queries', (row) => row.queries.length, whole),
    ],
  });
}

function insidePlanner(candidateCount, explanations) {
  let memo;
  const withMemo = (build) => () => ((memo ??= data('memo')) ? build() :
    note(`The memo has ${whole(candidateCount)} candidates, too many for this page. `,
      h('code', 'sketchplan explain --memo'), ' writes it.'));
  const taken = () => new Map(memo.selected_choice.map(({id, alternatives}) => [id, alternatives]));
  const definitions = () => new Map(memo.steps.flatMap(({groups}) => groups.flatMap((group) =>
    group.candidates.filter(({expression}) => expression === group.expression).slice(0, 1)
      .map((candidate) => [group.hash, candidate]))));
  const steps = () => tabs('Step', memo.steps.map((step) => ({
    name: `After ${STAGES[step.stage].toLowerCase()}`,
    build: () => memoStep(step, definitions(), step === memo.steps.at(-1) ? taken() : new Map()),
  })));
  return tabs('Inside the planner', [
    {name: 'Alternative plans', build: enumeratedPlans},
    {name: 'Memo after each step', build: withMemo(steps)},
    {name: 'Prune reasons', build: () => tabs('Prune reasons', [
      {name: 'By query', build: () => ruledOut(explanations)},
      {name: 'By candidate', build: withMemo(() => prunedCandidates(memo.steps.at(-1)))},
    ])},
  ]);
}
