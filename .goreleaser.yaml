version: 2
project_name: driftline

builds:
  # DuckDB and SQLite need cgo, so a release is built on the platform that it is for.
  - env: [CGO_ENABLED=1]
    targets: [linux_amd64_v1]
    ldflags: [-s -w]
    hooks:
      post:
        - mkdir -p dist/completions
        - sh -c 'for shell in bash zsh fish; do "{{ .Path }}" completion $shell >dist/completions/driftline.$shell; done'
        - sh -c '"{{ .Path }}" man | gzip -9n >dist/driftline.1.gz'

archives:
  - files:
      - LICENSE
      - README.md
      - docs/*.md
      - { src: dist/completions/*, dst: completions, strip_parent: true }
      - { src: dist/driftline.1.gz, dst: man, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The driftline authors
    description: Shows where data has moved from what was recorded, declared or expected.
    license: MIT
    section: database
    dependencies: [libc6, libstdc++6]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/driftline/copyright }
      - { src: dist/driftline.1.gz, dst: /usr/share/man/man1/driftline.1.gz }
      - { src: dist/completions/driftline.bash, dst: /usr/share/bash-completion/completions/driftline }
      - { src: dist/completions/driftline.zsh, dst: /usr/share/zsh/vendor-completions/_driftline }
      - { src: dist/completions/driftline.fish, dst: /usr/share/fish/vendor_completions.d/driftline.fish }
