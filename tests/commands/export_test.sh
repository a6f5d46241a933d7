#!/usr/bin/env bash
# export: its files, its folder and its note. tests/export has the rewrites themselves.
# shellcheck disable=SC2016 # the dollar signs are those of alerts' templates
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

rate='sum by (job) (rate(hits_total[1h]))'

sharing() {
    echo groups:
    group "${1:-api}" "" "job:low:r=$rate > 1" "job:high:r=$rate > 2"
}

exported() { expect "$1" sketchplan export "${@:2}" --to prometheus --out out; }
listing() { (cd out && echo *); }

# False, with a word about it, where there is no promtool.
has_promtool() { command -v promtool >/dev/null || ! echo "skipped in part, needs promtool"; }

loads() { ! has_promtool || expect 0 promtool check rules "$@"; }

test_the_note_lists_each_change() {
    sharing >rules.yaml
    exported 0 rules.yaml
    equal "$(listing)" "note.txt rules.yml"
    tail -n +2 out/note.txt | diff - stdout
    contains stdout "2 rules in 1 file: 2 rewritten, and 1 recording rule added, with about 100 series."
    contains stdout "1. Add job:hits:sum_rate1h_"
    contains stdout "   Records:  $rate"
    contains stdout '   Saving:   $0.0'
    contains stdout "   Series:   about 100 added"
    contains stdout "   Read by:  rules/job:high:r, as it is"
    contains stdout "   Complete: at once"
    loads out/rules.yml
}

test_facts_set_the_series_and_can_rule_a_change_out() {
    sharing >rules.yml
    facts 'hits_total: {series_count: 5000, distinct_values_per_label: {job: 7}}' >many.json
    exported 0 rules.yml --facts many.json
    contains stdout "about 7 series"
    facts 'hits_total: {series_count: 1}' >few.json
    exported 0 rules.yml --facts few.json
    contains stdout "0 rewritten"
}

test_top_and_staleness() {
    {
        sharing
        group slow "" "a:b:c=sum(rate(x[1d]))"
        group other "" "d:e:f=2 * sum(rate(x[1d]))" "g:h:i=max(rate(y[10m]))"
        group last "" "j:k:l=2 * max(rate(y[10m]))" "m:n:o=3 * max(rate(y[10m]))" "p:q:r=1 + sum(rate(z[2h]))"
        group after "" "s:t:u=2 + sum(rate(z[2h]))"
    } >rules.yml
    exported 0 rules.yml --top 1
    contains stdout "--top leaves out 1 more change."
    lacks stdout "2. "
    lacks out/rules.yml "2 * a:b:c"
    exported 0 rules.yml --max-staleness 1m
    contains out/rules.yml "2 * a:b:c"
    contains stdout "1. Reuse a:b:c"
    contains stdout "from another group and up to 1m later"
    contains stdout "Complete: after 1m"
    loads out/rules.yml
}

test_every_field_and_every_rule_is_kept() {
    cat >rules.yml <<'END'
base: &base {for: 5m, labels: {severity: page, code: "007", flag: 'true', empty: ""}}
groups:
- name: "a: b # c"
  interval: 30s
  limit: 10
  query_offset: 1m
  labels: {team: 'null'}
  rules:
  - <<: *base
    alert: 404
    expr: up == 0
    keep_firing_for: 1h
    annotations:
      text: "  {{ $labels.job }}: 'down'\n- record: forged\n"
      more: "café \t ends "
    owner: {people: [a, b], nobody: null}
  - {alert: Broken, expr: "sum(up"}
  - just text
- {name: tenants, source_tenants: [a], rules: [{alert: Up, expr: up}]}
END
    exported 1 rules.yml
    contains stderr "unreadable: rules.yml:17"
    tail -n +2 out/rules.yml | diff - <(
        cat <<'END'
groups:
- name: 'a: b # c'
  interval: 30s
  limit: 10
  query_offset: 1m
  labels:
    team: 'null'
  rules:
  - alert: 404
    expr: up == 0
    keep_firing_for: 1h
    annotations:
      text: |2
          {{ $labels.job }}: 'down'
        - record: forged
      more: "café \t ends "
    owner:
      people:
      - a
      - b
      nobody: null
    for: 5m
    labels:
      severity: page
      code: '007'
      flag: 'true'
      empty: ''
  - alert: Broken
    expr: 'sum(up'
  - just text
- name: tenants
  source_tenants:
  - a
  rules:
  - alert: Up
    expr: up
END
    )
    contains stdout 'refused by Prometheus for a key like "source_tenants": 1 group, such as tenants'
}

test_what_only_other_rulers_know_is_left_out() {
    mkdir in
    cat >in/loki.yml <<'END'
groups: [{name: logs, rules: [{alert: Logs, expr: 'sum(rate({app="a"} |= "error" [5m])) > 1'}]}]
END
    exported 2 in
    contains stderr "no recording or alerting rules"
    cat >in/thanos.yml <<'END'
groups: [{name: global, partial_response_strategy: warn, rules: [{alert: Up, expr: up}]}]
END
    exported 0 in
    equal "$(listing)" "note.txt thanos.yml"
    contains stdout "1 rule in 1 file"
    contains stdout "Left out, with no rule for Prometheus: 1 group, such as logs in loki.yml."
    contains stdout "Written without partial_response_strategy"
    loads out/thanos.yml
}

test_the_note_names_a_reader_once_and_each_selector_of_any_name() {
    {
        echo groups:
        group api "" "job:hits:r=$rate" "job:share:r=$rate / scalar(sum(rate(hits_total[1h]))) * $rate"
        sharing other | tail -n +2
        group all "" "name:series:count=count({__name__=~\".+\"})"
    } >rules.yml
    exported 0 rules.yml
    equal "$(grep job:share:r stdout)" "   Read by:  rules/job:share:r, as it is and as a rollup"
    contains stdout "they now leave the new names out:"
    contains stdout "   rules/name:series:count"
    loads out/rules.yml
    sed -i 's/count({/absent({/' rules.yml
    exported 0 rules.yml
    contains stdout '   {__name__=~".+"} in rules/name:series:count'
}

test_rules_in_any_wrapping_become_plain_files() {
    mkdir -p in/team
    for _ in 1 2; do
        printf -- '---\napiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nspec:\n'
        sharing | sed 's/^/  /'
    done >in/team/manifests.yaml
    { printf 'kind: ConfigMap\ndata:\n  a.yml: |\n' && sharing | sed 's/^/    /'; } >in/map.yaml
    echo '- {alert: Loose, expr: up == 0}' >in/map.yml
    jq -n '{status: "success", data: {groups: [{name: "g", file: "f", interval: 30, limit: 0,
        rules: [{type: "alerting", name: "Down", query: "up == 0", duration: 300, keepFiringFor: 0,
                 labels: {a: "1"}, annotations: {}, health: "ok", alerts: []}]}]}}' >in/api.json
    exported 0 in
    equal "$(LC_ALL=C listing)" "api.yml map-2.yml map.yml note.txt team_manifests-2.yml team_manifests.yml"
    equal "$(cat out/*.yml | grep -c 'record: job:hits')" 3
    equal "$(cat out/*.yml | grep 'record: job:hits' | sort -u | wc -l)" 3
    equal "$(tail -n +3 out/api.yml | xargs)" \
        "- name: g interval: 30s rules: - alert: Down expr: up == 0 for: 5m labels: a: 1"
    loads out/*.yml
}

test_the_same_rules_give_the_same_bytes() {
    sketchplan generate --shape connected --form rules --queries 600 --files 3 --out in
    OMP_NUM_THREADS=1 exported 0 in
    lacks stdout " 0 rewritten"
    fingerprint out >first
    rm -r out
    sed -i -e 's/$/\r/' -e '1s/^/\xEF\xBB\xBF/' in/*.y*ml
    OMP_NUM_THREADS=3 exported 0 in
    fingerprint out | diff first -
    sharing >rules.yml
    exported 0 rules.yml
    cp out/rules.yml again.yml
    sketchplan export /dev/stdin --to prometheus --out twice < <(cat again.yml) >/dev/null
    diff out/rules.yml twice/stdin.yml
}

test_the_order_of_the_inputs_does_not_show() {
    mkdir a b
    sharing >a/rules.yml
    sharing | sed 's/record: job/record: other/' >b/rules.yml
    for staleness in 0 1m; do
        exported 0 a b --max-staleness $staleness
        fingerprint out >first
        exported 0 b a --max-staleness $staleness
        fingerprint out | diff first -
    done
}

test_no_file_is_exported_twice() {
    mkdir in
    sharing >in/rules.yml
    exported 0 in
    fingerprint out >once
    exported 0 in in/../in/rules.yml
    fingerprint out | diff once -
}

test_a_rewritten_rule_needs_no_newer_prometheus() {
    { echo groups: && group api "" "a:b:c=$rate" "d:e:f=$rate or {__name__=\"http.hits\"}"; } >rules.yml
    exported 0 rules.yml
    contains out/rules.yml 'a:b:c or {__name__="http.hits"}'
    loads out/rules.yml
}

test_only_an_earlier_exports_own_files_are_replaced_or_removed() {
    mkdir in
    for name in a b c; do sharing $name >in/$name.yml; done
    exported 0 in
    echo "# mine" | tee -a out/c.yml >out/d.yml
    fingerprint out >before
    refused "out/c.yml is not as an export left it" export in --to prometheus --out out
    fingerprint out | diff before -

    rm in/c.yml
    echo 'groups: [{name: b, rules: [' >in/b.yml
    exported 1 in
    contains stderr "warning: out/b.yml is no part of this export"
    rm in/b.yml
    exported 0 in
    contains stderr "removed out/b.yml"
    contains stderr "warning: out/c.yml is no part of this export"
    equal "$(listing)" "a.yml c.yml d.yml note.txt"
}

test_nothing_is_written_over_an_input_or_outside_the_folder() {
    mkdir in out
    sharing >in/rules.yml
    fingerprint in >before
    refused "is within the input" export in --to prometheus --out in
    refused "is within the input" export in --to prometheus --out in/new/deep
    refused "holds the input" export in/rules.yml --to prometheus --out in
    refused "is not a folder" export in --to prometheus --out before
    ln -s ../in/rules.yml out/rules.yml
    refused "is not as an export left it" export in --to prometheus --out out
    fingerprint in | diff before -
    expect 0 sketchplan export in --to prometheus --out new/deep/
    refused "holds the input" export new/deep/rules.yml --to prometheus --out new/deep
}

test_a_full_disk_leaves_the_earlier_export() {
    mkdir in
    sharing >in/a.yml
    exported 0 in
    fingerprint out >before
    sharing other >in/a.yml
    { echo groups: && group big "" "a:b:c=up{x=\"$(printf 'x%.0s' {1..5000})\"}"; } >in/b.yml
    expect 2 with_size_limit 4 sketchplan export in --to prometheus --out out
    fingerprint out | diff before -
}

test_bad_usage() {
    sharing >rules.yml
    refused "export needs --to prometheus" export rules.yml --out out
    refused "export needs --out DIR" export rules.yml --to prometheus
    refused "prometheus" export rules.yml --to thanos --out out
    refused "--top" export rules.yml --to prometheus --out out --top 0
    workload 'sum(up)' >queries.json
    refused "no recording or alerting rules" export queries.json --to prometheus --out out
    echo '- {alert: A, expr: up, annotations: {a: "\0"}}' >nul.yml
    refused "nul.yml:1:41: this text contains a NUL" export nul.yml --to prometheus --out out
    [[ ! -e out ]]
}

# The names of the files that promtool refuses. Repeated rules are only its lint.
refused_by_promtool() {
    { promtool check rules --lint=none "$@" 2>&1 || true; } |
        awk '/^Checking / { file = $2 } /FAILED/ { print file }'
}

test_real_rule_sets_keep_their_rules_and_load_wherever_they_did() {
    local corpora=$root/../shared/corpora set file
    [[ -d $corpora ]] || { echo "skipped, needs ../shared" && return; }
    for set in kube-prometheus/manifests awesome-prometheus-alerts monitoring-mixins \
        gitlab-runbooks/rules gitlab-runbooks/thanos-rules sloth \
        local-prometheus/api-rules.json; do
        rm -rf out
        sketchplan export "$corpora/$set" --to prometheus --out out >note 2>stderr || (($? == 1))
        read -r rules _ _ _ _ _ _ _ added _ <note
        sketchplan plan out --format json >plan.json 2>stderr || (($? == 1))
        lacks stderr Sanitizer
        holds plan.json ".queries | length == $rules + $added"
        has_promtool || continue
        for file in $(refused_by_promtool out/*.yml); do basename "$file" .yml; done >refused
        [[ -s refused ]] || continue
        # shellcheck disable=SC2046 # no name has a space
        (cd "$corpora/$set" && refused_by_promtool $(grep -rl '^groups:' .)) |
            sed 's|^\./||; s|\.[a-z]*$||; s|/|_|g' >refused_before
        equal "$set: $(grep -vxFf refused_before refused || true)" "$set: "
    done
}

run_tests
