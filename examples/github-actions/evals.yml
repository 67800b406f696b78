# Copy this file to .github/workflows/, and fill in the two places marked CHANGE.
# docs/ci.md explains each step.
name: Evals

on:
  pull_request:
  push:
    branches: [main]

env:
  # CHANGE: where pip finds datasette-evals, as a git URL or a path in this repository.
  DATASETTE_EVALS: git+https://example.com/datasette-evals.git
  SITE_URL: https://${{ github.repository_owner }}.github.io/${{ github.event.repository.name }}

defaults:
  run:
    shell: bash

jobs:
  # Your code runs here, with a token that can only read.
  evaluate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
      - name: Run the evals
        # CHANGE: your command. It must write its run files to eval-runs/, and succeed even if
        # cases fail: the gate below decides.
        run: ./run-evals.sh eval-runs
      - uses: actions/upload-artifact@v4
        with:
          name: eval-runs
          path: eval-runs
          include-hidden-files: true
          if-no-files-found: error
          overwrite: true

  report:
    needs: evaluate
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      pull-requests: write
    env:
      COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
      BRANCH: ${{ github.head_ref || github.ref_name }}
      PR: ${{ github.event.pull_request.number }}
      # Forks and Dependabot get a token that cannot write.
      CAN_WRITE: >-
        ${{ github.actor != 'dependabot[bot]' && (github.event_name != 'pull_request'
        || github.event.pull_request.head.repo.full_name == github.repository) }}
      # A private repository's Pages site is public on most plans, so it has to ask for one.
      WANTS_SITE: ${{ !github.event.repository.private || vars.PUBLISH_EVALS == 'true' }}
      GIT_AUTHOR_NAME: github-actions[bot]
      GIT_AUTHOR_EMAIL: github-actions[bot]@users.noreply.github.com
      GIT_COMMITTER_NAME: github-actions[bot]
      GIT_COMMITTER_EMAIL: github-actions[bot]@users.noreply.github.com
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v5
        with:
          name: eval-runs
          path: ${{ runner.temp }}/eval-runs

      - name: Install datasette-evals
        run: pip install "$DATASETTE_EVALS" "datasette<1"

      - name: Import this job's runs
        working-directory: ${{ runner.temp }}
        run: evals-import eval-runs job.db --commit="$COMMIT" --branch="$BRANCH" --pr="$PR"

      # Each job adds a file of its own, so a job that loses the race to push only has to try again.
      # HEAD is fetched as well because a shallow fetch fails if it finds nothing.
      - name: Add them to the history
        if: env.CAN_WRITE == 'true'
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/history-index"
          file="$(date -u +%Y-%m-%d)-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.db"
          content=$(git hash-object -w "$RUNNER_TEMP/job.db")
          for attempt in {1..10}; do
            git fetch --depth=1 origin HEAD '+refs/heads/eval-history*:refs/evals/history*'
            parent=$(git rev-parse --quiet --verify refs/evals/history || true)
            git read-tree "${parent:---empty}"
            git update-index --add --cacheinfo "100644,$content,$file"
            commit=$(git commit-tree "$(git write-tree)" ${parent:+-p "$parent"} -m "Add the runs of $COMMIT")
            git push origin "$commit:refs/heads/eval-history" && exit 0
            sleep $((RANDOM % (attempt + 1)))
          done
          exit 1

      # The site is read before the history, and replaced only if nobody else has replaced it since.
      # So the last site to be pushed holds the runs of every job.
      - name: Merge the history and publish it
        id: publish
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/site-index"
          history="$RUNNER_TEMP/history" database="$RUNNER_TEMP/results.db" site="$RUNNER_TEMP/site"
          for attempt in {1..10}; do
            git fetch --depth=1 origin HEAD '+refs/heads/gh-pages*:refs/evals/site*'
            git fetch --depth=1 origin HEAD '+refs/heads/eval-history*:refs/evals/history*'
            rm -rf "$history" "$site" "$GIT_INDEX_FILE"
            mkdir "$history" "$site"
            if git rev-parse --quiet --verify refs/evals/history; then
              git archive refs/evals/history | tar -x -C "$history"
            fi
            cp "$RUNNER_TEMP/job.db" "$history"
            evals-import "$history" "$database"
            if [[ $CAN_WRITE != true || $WANTS_SITE != true ]]; then exit 0; fi

            if old=$(git rev-parse --quiet --verify refs/evals/site); then
              git archive "$old" | tar -x -C "$site"
            fi
            datasette publish static "$database" -o "$site" --last 50 --with-baselines
            git --work-tree="$site" add --all --force
            commit=$(git commit-tree "$(git write-tree)" -m "Publish the runs up to $COMMIT")
            if git push --force-with-lease="gh-pages:$old" origin "$commit:refs/heads/gh-pages"; then
              echo "url=$SITE_URL" >> "$GITHUB_OUTPUT"
              exit 0
            fi
            sleep $((RANDOM % (attempt + 1)))
          done
          exit 1

      # A push made with the workflow's token need not start a Pages build.
      - name: Ask Pages to serve it
        if: steps.publish.outputs.url
        continue-on-error: true # Pages can be switched on only once the branch exists.
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh api --method POST "repos/$GITHUB_REPOSITORY/pages/builds"

      - name: Write the comment
        working-directory: ${{ runner.temp }}
        env:
          URL: ${{ steps.publish.outputs.url }}
        run: |
          datasette evals comment results.db --commit="$COMMIT" ${URL:+--url="$URL"} > comment.md
          cat comment.md >> "$GITHUB_STEP_SUMMARY"

      - name: Post or update the comment
        if: env.CAN_WRITE == 'true' && env.PR
        uses: marocchino/sticky-pull-request-comment@v2
        with:
          header: datasette-evals
          path: ${{ runner.temp }}/comment.md

      - name: Gate
        working-directory: ${{ runner.temp }}
        run: datasette evals check results.db --commit="$COMMIT"
