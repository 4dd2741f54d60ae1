# Copy to .github/workflows/dbt-diff.yml, and set the repository variable
# DRIFTLINE_URL to where you keep the release archive for Linux.
#
# profiles.yml needs two targets: prod, and ci with the schema "pr_{{ env_var('PULL_REQUEST') }}".
# The job only reads prod's tables, so its user needs no right to write there.
name: dbt diff

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency: # two runs would build into one schema
  group: dbt-diff-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  diff:
    runs-on: ubuntu-latest
    env:
      PULL_REQUEST: ${{ github.event.pull_request.number }}
      DBT_ENV_SECRET_PASSWORD: ${{ secrets.DBT_PASSWORD }} # and each other variable that the profile names
      DBT_TARGET: ci
      DBT_STATE: ${{ github.workspace }}/base/target
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install dbt and driftline
        env:
          DRIFTLINE_URL: ${{ vars.DRIFTLINE_URL }}
        run: |
          pip install dbt-postgres # or your adapter
          mkdir -p "$RUNNER_TEMP/bin"
          curl -fsSL "$DRIFTLINE_URL" | tar -xz -C "$RUNNER_TEMP/bin" driftline
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # If your deployment keeps its manifest.json, download that into base/target instead.
      - name: Write production's manifest
        working-directory: base
        run: |
          dbt deps
          env -u DBT_STATE dbt parse --target prod

      - name: Build what the pull request touches
        working-directory: head
        run: |
          dbt deps
          dbt build --select state:modified+ --defer

      # After a failed test too, the models that were built are compared.
      - name: Compare it with production
        if: ${{ !cancelled() && hashFiles('head/target/run_results.json') != '' }}
        working-directory: head
        run: driftline dbt diff --quiet --fail-on never --markdown comment.md

      - name: Keep one comment up to date
        if: ${{ !cancelled() && hashFiles('head/comment.md') != '' }}
        working-directory: head
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$PULL_REQUEST" --body-file comment.md --edit-last --create-if-none
