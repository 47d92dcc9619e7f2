name: Check links with crawler
description: Find the broken links of a site, a built folder or a repository's Markdown.
inputs:
  target:
    description: >-
      URLs, folders or files to audit, one on each line. If this is empty, the settings file's
      `target` is audited, or else the whole repository.
    default: ""
  args:
    description: Further options, quoted as for a shell. No shell sees them.
    default: ""
  extras:
    description: The extras to install, such as `render` or `render,pdf`.
    default: ""
  cache:
    description: Whether to keep the answers of other sites from one run to the next.
    default: "true"
  since:
    description: Whether a pull request of sources fails only for what it broke.
    default: "true"
  token:
    description: >-
      The token with which GitHub's API is asked about links to GitHub. It is sent to
      api.github.com and nowhere else. If this is empty, the pages are asked.
    default: ${{ github.server_url == 'https://github.com' && github.token || '' }}
outputs:
  reports:
    description: The folder that holds links.html, links.json and links.md.
    value: ${{ steps.install.outputs.reports }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      name: Install crawler
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
        WORK: ${{ runner.os }} ${{ toJSON(matrix) }} ${{ inputs.target }} ${{ inputs.args }}
      run: |
        home="$RUNNER_TEMP/crawler"
        # The job's environment is left alone, so this Python must be told where its library is.
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "${PYTHON:-python3}" -m venv "$home/venv"
        python="$home/venv/bin/python"
        if [[ ! -e $python ]]; then python="$home/venv/Scripts/python.exe"; fi
        "$python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
        work=$(printf %s "$WORK" | cksum)
        echo "key=crawler-$GITHUB_JOB-${work%% *}-" >> "$GITHUB_OUTPUT"
        echo "reports=$home/reports" >> "$GITHUB_OUTPUT"
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crawler/links.db
        key: ${{ steps.install.outputs.key }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.install.outputs.key }}
    - id: audit
      name: Audit
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_SINCE: ${{ inputs.since }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        CI_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INSTALLED: ${{ steps.install.outputs.python }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$INSTALLED" -P -m crawler.cli.action "$RUNNER_TEMP/crawler"
    # The plain cache action saves only when the job succeeds, and a failing audit needs it most.
    - if: always() && inputs.cache == 'true' && steps.audit.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crawler/links.db
        key: ${{ steps.install.outputs.key }}${{ github.run_id }}-${{ github.run_attempt }}
