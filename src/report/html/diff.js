// The page of a diff.

const diff = data('diff');
const CHANGES = {
  failing: ['newly failing', 'bad'], changed: ['changed', 'warning'], added: ['added', 'good'], removed: ['removed', 'neutral'],
};
const CAUSES = {
  failing: 'Failures', recovered: 'Recoveries', query_added: 'Added queries', query_removed: 'Removed queries',
  route: 'Other routes', step: 'Other sizes and settings', estimate: 'Rates and prices',
  added: 'Added workloads', removed: 'Removed workloads', changed: 'Other changes',
};

const costChange = (item) => (item.new_cost_per_second ?? 0) - (item.old_cost_per_second ?? 0);
const relativeChange = (item) =>
  (item.old_cost_per_second && item.new_cost_per_second != null ? costChange(item) / item.old_cost_per_second : null);

function findingList({findings, headline}) {
  const MOST = 200;
  if (!findings.length) return note(headline);
  return h('ul.lines', findings.slice(0, MOST).map((finding) =>
    h('li', h('span.number', finding.cost_change_per_second && delta(finding.cost_change_per_second)), h('span', finding.sentence))),
  findings.length > MOST && h('li.quiet', h('span'), `and ${whole(findings.length - MOST)} more`));
}

function changeTable(rows) {
  const summary = ({findings}) => h('span.clipped', findings[0]?.sentence,
    findings.length > 1 && h('span.quiet', ` · ${whole(findings.length - 1)} more`));
  // What a failure saves is no gain.
  const judged = (title, value, format) => ({title, number: true, value,
    cell: (row) => h(row.change === 'failing' ? 'span.unjudged' : 'span', delta(value(row), format))});
  return table({
    noun: 'changes', rows, details: findingList,
    groups: (row) => [CHANGES[row.change][0]],
    words: (row) => [row.id, CHANGES[row.change][0],
      ...row.findings.flatMap(({sentence, queries, sources}) => [sentence, ...queries ?? sources])],
    columns: [
      {title: 'Workload', value: (row) => row.id},
      {title: 'Status', value: (row) => CHANGES[row.change][0], cell: (row) => tag(...CHANGES[row.change])},
      {title: 'What changed', wide: true, value: (row) => row.findings[0]?.sentence, cell: summary},
      numberColumn('Before', (row) => row.old_cost_per_second, money),
      numberColumn('After', (row) => row.new_cost_per_second, money),
      judged('Change', costChange, money),
      judged('Share', relativeChange, percent),
    ],
  });
}

// Rises if `direction` is 1, and falls if it is -1.
function causeBars(title, direction, tone) {
  const byCause = new Map();
  const add = (cause, change) => {
    if (change * direction > 0) byCause.set(cause, (byCause.get(cause) ?? 0) + change * direction);
  };
  for (const row of diff.workloads) {
    for (const finding of row.findings) add(finding.kind, finding.cost_change_per_second);
    const unexplained = costChange(row) - sum(row.findings, (finding) => finding.cost_change_per_second);
    if (Math.abs(unexplained) > 1e-6 * Math.abs(costChange(row)) && costChange(row)) add(row.change, unexplained);
  }
  return bars(title, [...byCause].map(([cause, value]) => ({name: CAUSES[cause], value, tone})), money);
}

{
  const {counts, workloads} = diff;
  const failures = workloads.filter((row) => row.change === 'failing').flatMap((row) =>
    row.findings.filter(({kind}) => kind === 'failing').map(({sentence}) => ({name: row.id, message: sentence})));
  const causes = [causeBars('What costs more', 1, 'worse'), causeBars('What costs less', -1, 'better')];
  showPage({
    kind: 'Changes',
    title: [diff.old, h('span.quiet', ' → '), diff.new],
    figures: [
      {name: 'Cost a month', value: money(diff.new_cost_per_second), detail: !costChange(diff) ? 'as before' :
        [delta(relativeChange(diff) ?? costChange(diff), relativeChange(diff) == null ? money : percent), ` from ${money(diff.old_cost_per_second)}`]},
      {name: 'Newly failing', value: whole(counts.failing), tone: counts.failing && 'bad',
        detail: counts.still_failing ? `${whole(counts.still_failing)} still without a plan` : 'workloads'},
      {name: 'Changed', value: whole(counts.changed),
        detail: `${whole(counts.unchanged)} unchanged${diff.tolerance ? `, within ${percent(diff.tolerance)}` : ''}`},
      {name: 'Added', value: whole(counts.added), detail: 'workloads'},
      {name: 'Removed', value: whole(counts.removed), detail: 'workloads'},
    ],
    sections: [
      failures.length && {id: 'failures', title: 'Newly failing', body: failureList(failures)},
      {id: 'changes', title: 'Changes', body: workloads.length ? changeTable(workloads) : note('Nothing changed.')},
      causes.some(Boolean) && {id: 'spending', title: 'Where the cost moved', body: h('.columns', causes)},
    ],
  });
}
