name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long to fuzz, at most 5h
        default: 5h

permissions:
  contents: read

jobs:
  test:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      # LeakSanitizer traces its own process, and TSan turns address randomisation off.
      options: --init --cap-add=SYS_PTRACE --security-opt=seccomp=unconfined
    steps:
      # Without git, the checkout would be an archive, in which .ci/run finds no files to lint.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  overnight:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    # GitHub ends a job after 360 minutes.
    timeout-minutes: 355
    # One night's corpus is the next one's start.
    concurrency: overnight
    container:
      image: debian:12
      options: --init --cap-add=SYS_PTRACE --security-opt=seccomp=unconfined
    env:
      FUZZ_DIR: /tmp/tenure-fuzz
      FUZZ_TIME: ${{ inputs.time || '5h' }}
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.FUZZ_DIR }}
          key: fuzz-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-
      - name: Fuzz
        # Leaves time to save the corpus, should building and shrinking take long.
        timeout-minutes: 340
        run: ./bazelw run //fuzz:overnight -- --time="$FUZZ_TIME" --dir="$FUZZ_DIR"
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: ${{ env.FUZZ_DIR }}
          key: fuzz-${{ github.run_id }}-${{ github.run_attempt }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: ${{ env.FUZZ_DIR }}/findings
          if-no-files-found: ignore
