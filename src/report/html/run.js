// The page of a run.

const run = data('run');

function readStatistics() {
  try {
    return JSON.parse(run['stats.json']);
  } catch {
    return null;
  }
}

// Rows are in the order of the plans. Only the id, which comes first, is ever quoted.
function addSummaryRows() {
  const lines = (run['summary.csv'] ?? '').replace(/^"(?:[^"]|"")*"/gm, '').split(/\r?\n/).filter(Boolean);
  if (lines.length !== run.workloads.length + 1) return;
  const names = lines[0].split(',');
  run.workloads.forEach((workload, i) => {
    const cells = lines[i + 1].split(',');
    workload.cell = (name) => cells[names.indexOf(name)];
    workload.seconds = sum(Object.keys(STAGES), (stage) => Number(workload.cell(`${stage}_seconds`)));
  });
}

function stateOf({status, failure_count: failures}) {
  if (status === 'failed') return ['failed', 'bad'];
  if (failures) return ['partly planned', 'bad'];
  return status === 'optimal' ? ['optimal', 'good'] : ['not proven optimal', 'warning'];
}

function workloadDetails(workload) {
  const {id, texts, failures, failure_count: failureCount, cell} = workload;
  const command = `sketchplan report ${shellWord(run.path.replace(/^-/, './-'))} --only ${shellWord(id)} --out workload.html`;
  const rest = (number) => number > 0 && h('li.quiet', h('span'), `and ${whole(number)} more`);
  return h('.columns',
    h('', failureCount > 0 && [h('h4', 'Failures'),
      h('ul.reasons', failures.map((message) => h('li', messageOf(message))), rest(failureCount - failures.length))],
    texts.length > 0 && [h('h4', 'Queries'), h('ul.lines',
      texts.map(([name, text]) => h('li', h('span.quiet', name), h('code', text))), rest(workload.queries - texts.length))]),
    workload.status !== 'failed' && h('', facts([
      ['Baseline', `${money(workload.baseline)} a month`],
      ['Lower bound', `${money(workload.bound)} a month`],
      ['Memo', cell && `${count(Number(cell('groups')), 'group')}, ${count(Number(cell('candidates')), 'candidate')}`],
      ['Reused', cell?.('reused') === 'true' && 'from an earlier run'],
    ]), run.is_folder && [h('h4', 'For its plan, alternatives and memo'), h('pre', command)]));
}

function workloadTable(rows) {
  return table({
    noun: 'workloads', rows, details: workloadDetails, sortBy: 'Cost a month',
    groups: (workload) => [stateOf(workload)[0]],
    words: (workload) => [workload.id, stateOf(workload)[0], ...workload.failures, ...workload.texts.flat()],
    columns: [
      {title: 'Workload', wide: true, value: (workload) => workload.id},
      {title: 'Status', value: (workload) => stateOf(workload)[0], cell: (workload) => tag(...stateOf(workload))},
      {title: 'Queries', number: true, value: (workload) => workload.queries,
        cell: ({planned, queries}) => (planned < queries ? `${whole(planned)} of ${whole(queries)}` : whole(queries))},
      numberColumn('Planning', (workload) => workload.seconds, seconds),
      numberColumn('Cheaper', (workload) => workload.baseline / workload.cost, times),
      costColumn('Cost a month', rows, (workload) => workload.cost),
    ],
  });
}

{
  addSummaryRows();
  const {workloads} = run, statistics = readStatistics();
  const total = (key) => sum(workloads, (workload) => workload[key]);
  const having = (test) => workloads.filter(test).length;
  const ranked = (key, tone) => workloads.map((workload) => ({name: workload.id, value: workload[key] ?? 0, tone}));
  const failed = having(({status}) => status === 'failed'), unproven = having(({status}) => status === 'feasible');
  const failures = workloads.flatMap(({id, failures: messages}) => messages.map((message) => ({name: id, message})));
  const unplanned = total('queries') - total('planned');
  showPage({
    kind: 'Run',
    title: run.path,
    figures: [
      ...costFigures(total('cost'), total('baseline'), unproven ? `${whole(unproven)} not proven optimal` : 'all plans proven optimal'),
      {name: 'Workloads', value: whole(workloads.length), detail: failed ? `${whole(failed)} failed` : 'none failed', tone: failed && 'bad'},
      {name: 'Queries', value: whole(total('queries')), detail: unplanned ? `${whole(unplanned)} without a plan` : 'all planned',
        tone: having((workload) => workload.planned < workload.queries && workload.failure_count) && 'bad'},
      statistics && {name: 'Wall time', value: seconds(statistics.wall_seconds),
        detail: `${count(statistics.ranks, 'rank')} of ${count(statistics.threads, 'thread')}` +
          (statistics.workloads_reused ? `, ${whole(statistics.workloads_reused)} reused` : '')},
    ],
    sections: [
      failures.length && {id: 'failures', title: 'Failures', body: failureList(failures)},
      {id: 'workloads', title: 'Workloads', body: workloadTable(workloads)},
      {id: 'spending', title: 'Cost and time', body: h('.columns',
        spendingBars(run.spending), bars('Dearest workloads', ranked('cost', 'time'), money),
        stageBars((stage) => sum(workloads, (workload) => Number(workload.cell?.(`${stage}_seconds`)))),
        bars('Slowest to plan', ranked('seconds', 'time'), seconds, {most: 5}))},
    ],
  });
}
