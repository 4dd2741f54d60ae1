# Copy to .github/workflows/driftline.yml, and set the repository variable
# DRIFTLINE_URL to where you keep the release archive for Linux.
name: driftline

on:
  pull_request:
  schedule:
    - cron: "17 * * * *" # sources move when no code does

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Install driftline
        env:
          DRIFTLINE_URL: ${{ vars.DRIFTLINE_URL }}
        run: |
          mkdir -p "$RUNNER_TEMP/bin"
          curl -fsSL "$DRIFTLINE_URL" | tar -xz -C "$RUNNER_TEMP/bin" driftline
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # With the history of earlier runs, a report says since when.
      - uses: actions/cache/restore@v4
        with:
          path: ~/.local/state/driftline
          key: driftline-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: driftline-

      - name: Check
        env:
          PGPASSWORD: ${{ secrets.PGPASSWORD }} # and each other variable that your sources name
        run: |
          mkdir -p reports
          driftline check --rows --json --github-annotations \
            --markdown reports/summary.md --html reports/report.html > reports/report.json

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('reports/summary.md') != '' }}
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep one comment up to date
        if: ${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('reports/summary.md') != '' }}
        continue-on-error: true # a fork's token may not write
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: gh pr comment "$PULL_REQUEST" --body-file reports/summary.md --edit-last --create-if-none

      # The JSON and the page hold differing rows. Add --keep-rows 0 above to leave every value out.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: driftline
          path: reports/

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ~/.local/state/driftline
          key: driftline-${{ github.run_id }}-${{ github.run_attempt }}
