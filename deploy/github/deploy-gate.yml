# For a project's .github/workflows/: judges a release that has just been deployed, and posts the
# scorecard on the pull request that it came from. Call it from the workflow that deploys:
#
#   gate:
#     needs: deploy
#     uses: ./.github/workflows/deploy-gate.yml
#     permissions: {contents: read, pull-requests: write}
#     with: {service: api, release: '${{ github.sha }}'}
#     secrets: inherit
#
# Set the repository variables PPROF_DIFF_REPOSITORY to the git URL of pprof-diff and
# PPROF_DIFF_SERVER to the URL of your `serve`, and the secret PPROF_DIFF_TOKEN to its token.
name: deploy gate
on:
  workflow_call:
    inputs:
      service: {type: string, required: true}
      release: {type: string, required: true}
    secrets:
      PPROF_DIFF_TOKEN: {required: true}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      SERVICE: ${{ inputs.service }}
      RELEASE: ${{ inputs.release }}
    steps:
      - name: Build pprof-diff
        env:
          REPOSITORY: ${{ vars.PPROF_DIFF_REPOSITORY }}
        run: |
          git clone --depth 1 "$REPOSITORY" pprof-diff
          pprof-diff/deploy/install-packages.sh build
          cmake -S pprof-diff -B pprof-diff/build
          cmake --build pprof-diff/build --parallel "$(nproc)" --target pprof-diff
          echo "$PWD/pprof-diff/build" >>"$GITHUB_PATH"

      # A gate that is still undecided after the wait exits with 3, which fails the job too.
      - name: Gate
        env:
          PPROF_DIFF_SERVER: ${{ vars.PPROF_DIFF_SERVER }}
          TOKEN: ${{ secrets.PPROF_DIFF_TOKEN }}
        run: |
          printf %s "$TOKEN" >token
          pprof-diff gate --token-file token --service "$SERVICE" --expect "$RELEASE" --wait 30m \
            --format markdown -o report.md

      - name: Comment
        if: ${{ !cancelled() && hashFiles('report.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cat report.md >>"$GITHUB_STEP_SUMMARY"
          for number in $(gh api "repos/$GH_REPO/commits/$GITHUB_SHA/pulls" --jq '.[].number'); do
            gh pr comment "$number" --body-file report.md
          done
