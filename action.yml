name: wherefix
description: >-
  Annotate what a pull request has broken or forgotten, or comment on an issue with the place to fix it.
  On any other event, only bring the index up to date.

inputs:
  fail-on:
    description: The lowest level of finding that fails a pull request, error or warning.
    default: error
  min-confidence:
    description: Comment only if the first file is at least this likely, from 0 to 1.
    default: "0.75"
  token:
    description: A token that may comment on issues.
    default: ${{ github.token }}

outputs:
  confidence:
    description: How likely the first file is; 0 if nothing matched.
    value: ${{ steps.locate.outputs.confidence }}
  comment:
    description: The path of the comment, if the confidence was high enough.
    value: ${{ steps.locate.outputs.comment }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/wherefix"
        "$RUNNER_TEMP/wherefix/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        echo "month=$(date -u +%Y-%m)" >> "$GITHUB_OUTPUT"

    # The outlines of files that have changed since are never removed, so each month starts afresh.
    - id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/wherefix-cache
        key: wherefix-${{ runner.os }}-${{ steps.install.outputs.month }}-${{ github.sha }}
        restore-keys: wherefix-${{ runner.os }}-${{ steps.install.outputs.month }}-

    # The checkout is a trial merge, but annotations go on the lines of the pull request's own last commit.
    - id: check
      name: Check
      if: github.event.pull_request
      shell: bash
      env:
        BASE: refs/remotes/origin/${{ github.event.pull_request.base.ref }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        export WHEREFIX_CACHE="$RUNNER_TEMP/wherefix-cache" PATH="$RUNNER_TEMP/wherefix/bin:$PATH"
        check=(wherefix check --base "$BASE" --rev "$HEAD" --fail-on "$FAIL_ON")
        "${check[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ] || exit 2 # 1 means findings
        "${check[@]}" --format github

    # Anyone can write an issue, so its text travels in files only.
    - id: locate
      name: Locate
      if: github.event.issue
      shell: bash
      env:
        MIN_CONFIDENCE: ${{ inputs.min-confidence }}
      run: |
        export WHEREFIX_CACHE="$RUNNER_TEMP/wherefix-cache" PATH="$RUNNER_TEMP/wherefix/bin:$PATH"
        if [[ ! $MIN_CONFIDENCE =~ ^(0|0?\.[0-9]+|1(\.0*)?)$ ]]; then
          echo "::error::min-confidence must be a number from 0 to 1, such as 0.75"
          exit 1
        fi
        jq '.issue | {title, body}' "$GITHUB_EVENT_PATH" > "$RUNNER_TEMP/issue.json"
        status=0
        wherefix locate "$RUNNER_TEMP/issue.json" --format json > "$RUNNER_TEMP/answer.json" \
          2> "$RUNNER_TEMP/errors" || status=$?
        cat "$RUNNER_TEMP/errors" >&2
        # An issue that is only an address or a template is no fault of the job's.
        if grep --quiet '^wherefix: the issue ' "$RUNNER_TEMP/errors"; then
          echo "confidence=0" >> "$GITHUB_OUTPUT"
          exit 0
        fi
        test "$status" -le 1 # 1 means that nothing matched
        confidence=$(jq .gate.confidence "$RUNNER_TEMP/answer.json")
        echo "confidence=$confidence" >> "$GITHUB_OUTPUT"
        if [ "$status" = 0 ] && awk "BEGIN { exit !($confidence >= $MIN_CONFIDENCE) }"; then
          wherefix locate "$RUNNER_TEMP/issue.json" --format markdown > "$RUNNER_TEMP/comment.md"
          echo "comment=$RUNNER_TEMP/comment.md" >> "$GITHUB_OUTPUT"
        fi

    - name: Comment
      if: steps.locate.outputs.comment != ''
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.issue.number }}
        COMMENT: ${{ steps.locate.outputs.comment }}
      run: gh issue comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file "$COMMENT"

    # Each use of an index file renews its time. The first run also uses the old ones, to build on them.
    - id: index
      name: Index
      if: ${{ !github.event.pull_request && steps.cache.outputs.cache-hit != 'true' }}
      shell: bash
      run: |
        export WHEREFIX_CACHE="$RUNNER_TEMP/wherefix-cache" PATH="$RUNNER_TEMP/wherefix/bin:$PATH"
        wherefix index
        touch "$RUNNER_TEMP/indexed"
        wherefix index > /dev/null
        find "$WHEREFIX_CACHE" -name '*.index' ! -newer "$RUNNER_TEMP/indexed" -delete

    - if: steps.index.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/wherefix-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
