#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

if ! command -v chromium >/dev/null || ! command -v dot >/dev/null; then
    echo "skipped, needs chromium and graphviz"
    exit 77
fi

checkout=$root/corpus/checkout-service.json
# shellcheck disable=SC2016
hostile='</script><!--<script><img src=x onerror=attacked=1><b>"\&amp;'"'"'$(id)]]>'

# browse PAGE JAVASCRIPT: runs the body of a function there, and leaves its result in seen.json.
browse() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --window-size='1400,1000')
    ((EUID != 0)) || flags+=(--no-sandbox)
    {
        cat "$1"
        echo "<script>$(cat "$root/tests/commands/page_user.js") report(() => {$2});</script>"
    } >browsed.html
    timeout 100 chromium "${flags[@]}" --user-data-dir="$scratch/profile" --enable-logging=stderr \
        --dump-dom "file://$PWD/browsed.html" >dom 2>console
    lacks console CONSOLE
    grep '^{"' dom >seen.json || fail "the page gave no answer" "$(cat console)"
    holds seen.json '.errors == [] and .attacked == false'
}

test_a_workload_has_its_graph_and_the_reasons_for_it() {
    expect 0 sketchplan report "$checkout" --rules original --out page.html
    equal "$(grep -cE '(src|href)="[^d#]|url\([^#]|@import|https?:' page.html)" 0
    browse page.html '
        const boxes = all(".box").map((box) => box.getBoundingClientRect());
        const overlaps = boxes.some((a, i) => boxes.slice(i + 1).some((b) =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
        press(".box.query", "p99-hour");
        const lit = texts(".box:not(.dim) .kind");
        all(".box[aria-pressed=true]")[0].focus();
        key("ArrowDown");
        const below = document.activeElement.matches("[data-node]"), panel = texts(".inspector")[0];
        const paper = () => getComputedStyle(document.body).backgroundColor, light = paper();
        press(".theme", "");
        return {overlaps, lit, below, panel, themed: paper() !== light, totals: texts(".totals .value"),
            nodes: all("[data-node]").map((box) => box.dataset.node), shown: openEverything()};'
    plan_of "$checkout" --rules original
    holds seen.json "(.nodes | sort) == $(jq -c '[.nodes[].id] | sort' stdout)"
    holds seen.json '(.overlaps | not) and .themed and .below and .totals[2] == "4 of 4" and
        (.panel | contains("quantile(0.99)")) and .lit[0] == "Scan" and
        (.lit | any(contains("alpha=0.02"))) and (.lit | length) < (.nodes | length) / 2'
    local words
    for words in "Kll bounds rank error" "another size" "the selected plan" "After parsing" \
        "taken at query time" "MetricRule" "quantile_over_time(0.99, g2)"; do
        contains seen.json "$words"
    done
}

test_a_run_is_sorted_searched_filtered_and_paged() {
    { corpus 60 && echo '{"id": "broken", "query_workload": 3}'; } >corpus.jsonl
    expect 1 sketchplan run corpus.jsonl --out run
    expect 1 sketchplan report run --out run/page.html
    expect 1 sketchplan report run --out run/page.html
    browse run/page.html '
        const seen = {first: all("section")[0].textContent, dearest: names("workloads")[0],
            rows: names("workloads").length, stages: texts("figcaption")};
        press("th button", "Workload");
        seen.ascending = names("workloads").slice(0, 4);
        press(".pager button", "Next");
        seen.next = names("workloads")[0];
        press("th button", "Workload");
        seen.descending = names("workloads")[0];
        search("LATENCY[7m]  sum");
        seen.found = names("workloads");
        search("nothing like it");
        seen.none = texts(".pager span")[0];
        search("");
        press(".chip", "failed");
        return {...seen, failed: names("workloads")};'
    holds seen.json ".dearest == $(jq -s 'max_by(.cost_per_second).cost_per_second as $most |
        first(.[] | select(.cost_per_second == $most)).id' run/plans.jsonl)"
    holds seen.json '(.first | startswith("Failuresbroken") and contains("must be an object")) and
        .rows == 25 and .ascending == ["broken", "w0", "w1", "w2"] and .next == "w24" and
        .descending == "w59" and .found == ["w55", "w5"] and .none == "No workloads match" and
        .failed == ["broken"] and (.stages | index("Planning time by stage"))'
    expect 0 sketchplan report run --only w7 --out run/page.html
    contains run/page.html "<title>w7 "
    contains run/page.html '"text":"quantile_over_time(0.9, latency[9m])"'
    refused '"w99"' report run --only w99
    refused "would overwrite the input" report run --out run/summary.csv
    ln -s plans.jsonl run/link.html
    refused "would overwrite the input" report run --out run/link.html
    cp "$checkout" workload.html
    refused "would overwrite the input" report workload.html --out workload.html
    refused "--gap has no effect on run" report run --gap 0.1
}

test_hostile_text_stays_text_on_every_page() {
    local query
    query="sum by (job) (latency{host=$(jq -n --arg text "$hostile" '$text')})"
    workload "$query" "$hostile" | jq -c --arg text "$hostile" '.id = $text |
        .query_workload.repeating_queries[0].id = $text' >corpus.jsonl
    cp corpus.jsonl workload.json
    expect 1 sketchplan report workload.json --out workload.html
    expect 1 sketchplan run corpus.jsonl --out '<b>run'
    expect 1 sketchplan report '<b>run' --out run.html
    jq -c '.queries = []' '<b>run/plans.jsonl' >'<b>old.jsonl'
    expect 1 sketchplan diff '<b>old.jsonl' '<b>run' --format html --out diff.html
    local page
    for page in workload run diff; do
        lacks $page.html '<img'
        browse $page.html 'return {shown: openEverything(), first: texts(".opener")[0],
            boxes: texts(".box.query"), commands: texts(".details pre:not(.spot)")};'
        equal "$(jq -r .first seen.json)" "$hostile"
        [[ $page != workload ]] || equal "$(jq -r '.boxes[0]' seen.json)" "$hostile"
        # The command that the page offers names the workload, and runs nothing else.
        [[ $page != run ]] || equal "$(bash -c "sketchplan() { printf %s \"\$4\"; }
            $(jq -r '.commands[0]' seen.json)")" "$hostile"
    done
}

test_a_large_plan_shows_its_dearest_routes() {
    sketchplan generate --shape connected --queries 1500 --out large
    expect 0 sketchplan report large --explain 1 --out page.html
    browse page.html 'search("q1499");
        return {boxes: all(".box").length, note: texts("#plan .note")[0], found: names("queries"),
            shown: (all(".box").forEach((box) => box.remove()), openEverything())};'
    holds seen.json '.boxes > 200 and .boxes <= 300 and (.note | contains("of the dearest queries")) and
        .found == ["q1499"] and (.shown | contains("Route, each step") and contains("--query=q1499"))'
}

test_without_graphviz_the_page_says_so() {
    expect 0 env PATH=/nowhere "$program" report "$checkout" --out page.html
    contains stderr "install the package graphviz"
    contains page.html '"graph_error":"Graphviz'
    lacks page.html "<svg"
    contains page.html "4 of 4 queries planned"
}

run_tests
