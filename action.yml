name: wherefix
description: Comment on an issue with the place to fix it. On any other event, only bring the index up to date.

inputs:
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
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/wherefix"
        "$RUNNER_TEMP/wherefix/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/wherefix-cache
        key: wherefix-${{ runner.os }}-${{ github.sha }}
        restore-keys: wherefix-${{ runner.os }}-

    # Anyone can write an issue, so its text travels in files only.
    - id: locate
      name: Locate
      shell: bash
      env:
        MIN_CONFIDENCE: ${{ inputs.min-confidence }}
      run: |
        export WHEREFIX_CACHE="$RUNNER_TEMP/wherefix-cache" PATH="$RUNNER_TEMP/wherefix/bin:$PATH"
        if [[ ! $MIN_CONFIDENCE =~ ^(0|0?\.[0-9]+|1(\.0*)?)$ ]]; then
          echo "::error::min-confidence must be a number from 0 to 1, such as 0.75"
          exit 1
        fi
        if ! jq --exit-status '.issue // empty | {title, body}' "$GITHUB_EVENT_PATH" > "$RUNNER_TEMP/issue.json"; then
          exec wherefix index
        fi
        status=0
        wherefix locate "$RUNNER_TEMP/issue.json" --format json > "$RUNNER_TEMP/answer.json" || status=$?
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
