# Candidates quote private conversations. This needs only Git, so it still holds when kb is gone.
kb_refs=$(cat)
kb_id='[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]'
printf '%s\n' "$kb_refs" | while read -r kb_ref kb_new kb_target kb_old; do
    case $kb_new in *[!0]*) ;; *) continue ;; esac
    # By content too, for the branch under another name, a tag on it, or a merge of it.
    if [ "$kb_ref" = refs/heads/candidates ] || [ -n "$(
        git --no-literal-pathspecs rev-list -1 --full-history --ignore-missing "$kb_new" --not "$kb_old" \
            --remotes="$1" -- "pending/$kb_id.md" "possible/$kb_id.md" "accepted/$kb_id.md" "rejected/$kb_id.md"
    )" ]; then
        echo "kb: $kb_target would get the candidates branch, which quotes your private conversations." >&2
        echo "Nothing was pushed. Push main alone; if it has merged candidates, take that merge out first." >&2
        exit 1
    fi
done || exit 1
# The rest of this script gets the same input.
if [ -n "$kb_refs" ]; then
    exec <<KB_REFS
$kb_refs
KB_REFS
fi
