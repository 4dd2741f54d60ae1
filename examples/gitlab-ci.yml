# Copy into .gitlab-ci.yml, and set the variable DRIFTLINE_URL to where you keep
# the release archive for Linux. Set each variable that your sources name, too.
driftline:
  image: buildpack-deps:bookworm-curl
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "schedule" # sources move when no code does
  variables:
    XDG_STATE_HOME: $CI_PROJECT_DIR/.state
  # With the history of earlier runs, a report says since when.
  cache:
    key: driftline
    paths: [.state/]
    when: always
  script:
    - mkdir -p .bin reports
    - curl -fsSL "$DRIFTLINE_URL" | tar -xz -C .bin driftline
    - .bin/driftline check --rows --json --junit reports/junit.xml --markdown reports/summary.md --html reports/report.html > reports/report.json
  after_script:
    - cat reports/summary.md
  # The JSON and the page hold differing rows. Add --keep-rows 0 above to leave every value out.
  artifacts:
    when: always
    expose_as: driftline report
    paths: [reports/]
    reports:
      junit: reports/junit.xml
