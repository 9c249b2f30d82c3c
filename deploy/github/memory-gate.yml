# For a Go project's .github/workflows/: fails a pull request in which a benchmark allocates more
# than in its base, and keeps one comment on it up to date. deploy-gate.yml judges the deploy itself.
#
# Set the repository variable PPROF_DIFF_REPOSITORY to the git URL of pprof-diff, and PACKAGE below.
name: memory gate
on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  PACKAGE: . # the one package whose benchmarks are profiled

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {path: new, persist-credentials: false}
      - uses: actions/checkout@v4
        with:
          path: base
          persist-credentials: false
          ref: ${{ github.event.pull_request.base.sha }}
      - uses: actions/setup-go@v5
        with: {go-version-file: new/go.mod, cache: false}

      - name: Build pprof-diff
        env:
          REPOSITORY: ${{ vars.PPROF_DIFF_REPOSITORY }}
        run: |
          git clone --depth 1 "$REPOSITORY" pprof-diff
          pprof-diff/deploy/install-packages.sh build
          cmake -S pprof-diff -B pprof-diff/build
          cmake --build pprof-diff/build --parallel "$(nproc)" --target pprof-diff
          echo "$PWD/pprof-diff/build" >>"$GITHUB_PATH"

      # The same number of iterations on both sides, and every allocation recorded, make the
      # profiles exact. That is what allows --noise off. Only the base's benchmarks run, so one that
      # its profile lacks allocated nothing there, which is what --new-benchmarks needs.
      - name: Profile both sides
        run: |
          names=$(cd base && go test -list '^Benchmark' "$PACKAGE" | grep '^Benchmark' | paste -sd '|')
          for side in base new; do
            (cd "$side" && go test -run '^$' -bench "^($names)\$" -benchtime 200x -memprofilerate 1 \
              -memprofile "$GITHUB_WORKSPACE/$side.pb.gz" "$PACKAGE")
          done

      - name: Compare
        run: |
          pprof-diff check base.pb.gz new.pb.gz --metric alloc_space --noise off --max-growth 5% \
            --new-benchmarks --format markdown -o report.md --html report.html

      # The report's first line is a hidden marker.
      - name: Comment
        if: ${{ !cancelled() && hashFiles('report.md') != '' }}
        continue-on-error: true # the token of a fork cannot write comments
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.number }}
        run: |
          cat report.md >>"$GITHUB_STEP_SUMMARY"
          MARKER=$(head -n 1 report.md) gh api --paginate "repos/$GH_REPO/issues/$NUMBER/comments" \
            --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id' >ids
          if read -r id <ids; then
            gh api --method PATCH "repos/$GH_REPO/issues/comments/$id" --field body=@report.md
          else
            gh pr comment "$NUMBER" --body-file report.md
          fi

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: memory-report, path: report.html}
