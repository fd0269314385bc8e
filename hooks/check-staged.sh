# Checks the staged notes. Only status 3 is a refusal, so commits go on working when kb is gone.
if [ -x @PYTHON@ ]; then
    @PYTHON@ @OPTIONS@ kb.notes.staged </dev/null || [ $? -ne 3 ] || exit 1
fi
