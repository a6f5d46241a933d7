# shellcheck shell=bash
# Reads the site settings. `submit` and the jobs source it, once SKETCHPLAN_JOBS names this folder.

refuse() {
    echo "sketchplan: $1" >&2
    exit 2
}

# shellcheck source=slurm/site.sh
source "$SKETCHPLAN_JOBS/site.sh"
if [[ ${SKETCHPLAN_SITE:-} ]]; then
    [[ -f $SKETCHPLAN_SITE ]] || refuse "SKETCHPLAN_SITE names no file: $SKETCHPLAN_SITE"
    site_files=("$SKETCHPLAN_SITE")
else
    site_files=(/etc/sketchplan/site.sh "${XDG_CONFIG_HOME:-${HOME:-}/.config}/sketchplan/site.sh")
fi
for site_file in "${site_files[@]}"; do
    # shellcheck source=/dev/null
    [[ ! -f $site_file ]] || source <(sed '1s/^\xef\xbb\xbf//; s/\r$//' "$site_file")
done
