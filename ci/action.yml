name: orangu
description: Review a change with a language model, and gate the merge on the result
inputs:
  command:
    description: The subcommand and its arguments, split at spaces
    default: ci
  endpoint:
    description: An OpenAI-compatible server. Without this input, the bundled engine answers
    default: bundled
  model:
    description: The model's name on the server or on Hugging Face
    default: ""
  api-key:
    description: The server's key
    default: ""
  headers:
    description: "Further HTTP headers for the server, as NAME: VALUE, one to a line"
    default: ""
  token:
    description: The token that comments and sets the status
    default: ${{ github.token }}
  allow-outage:
    description: Succeed when the only trouble is that the server is unreachable or overloaded
    default: "false"
  artifact:
    description: The name under which the report is uploaded, different for each shard
    default: orangu-report
  releases:
    description: A mirror of orangu's releases, with a folder for each version
    default: ""
outputs:
  state:
    description: passed, failed or incomplete
    value: ${{ steps.run.outputs.state }}
  exit-code:
    description: orangu's exit code
    value: ${{ steps.run.outputs.exit-code }}
  blocking:
    description: The number of findings that block
    value: ${{ steps.run.outputs.blocking }}
runs:
  using: composite
  steps:
    - name: Download a release of orangu
      id: release
      shell: bash
      env:
        SOURCE: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        ORANGU_RELEASES: ${{ inputs.releases }}
      run: |
        prefix=$RUNNER_TEMP/orangu/program
        rm -rf "$prefix"
        sh "$GITHUB_ACTION_PATH/fetch-release.sh" "$SOURCE" "$REF" "$prefix"
        if [ -x "$prefix/bin/orangu" ]; then echo installed=true >> "$GITHUB_OUTPUT"; fi

    # Without a release, orangu is built once for each version of its source. The engine is built only for a bundled model.
    - name: Identify orangu's source
      id: source
      if: steps.release.outputs.installed != 'true'
      shell: bash
      env:
        ENDPOINT: ${{ inputs.endpoint }}
        COMMAND: ${{ inputs.command }}
      run: |
        cd "$GITHUB_ACTION_PATH/.."
        echo "digest=$(find . -type f -not -path './.git/*' -print0 | sort -z | xargs -0 shasum -a 256 | shasum -a 256 | cut -c1-32)" >> "$GITHUB_OUTPUT"
        case "$ENDPOINT $COMMAND" in
          "bundled recheck "* | "bundled merge "*) engine=no ;;
          "bundled "*) engine=yes ;;
          *) engine=no ;;
        esac
        echo "engine=$engine" >> "$GITHUB_OUTPUT"
    - name: Restore the build
      id: program
      if: steps.release.outputs.installed != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/program
        key: orangu-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}-${{ steps.source.outputs.engine }}
        # A build with the engine can run every command, so the dismissal workflow, which cannot save a cache, reuses
        # the review's build.
        restore-keys: orangu-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}-yes
    - if: steps.release.outputs.installed != 'true' && steps.program.outputs.cache-matched-key == ''
      uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        check-latest: true
        cache: false
    - name: Build orangu
      if: steps.release.outputs.installed != 'true' && steps.program.outputs.cache-matched-key == ''
      shell: bash
      env:
        WITH_ENGINE: ${{ steps.source.outputs.engine }}
      run: make -C "$GITHUB_ACTION_PATH/.." install CPU=portable WITH_ENGINE="$WITH_ENGINE" PREFIX="$RUNNER_TEMP/orangu/program"
    - if: steps.release.outputs.installed != 'true' && steps.program.outputs.cache-matched-key == '' && github.event_name != 'issue_comment'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/program
        key: ${{ steps.program.outputs.cache-primary-key }}

    - name: Restore the model
      id: model
      if: inputs.endpoint == 'bundled' && inputs.model != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/models/ready
        key: orangu-model-2-${{ inputs.model }}
    # Pull requests share only the caches that the default branch saved. Saving a model for each pull request would
    # evict those.
    - name: Fetch the model
      id: pull
      if: steps.model.outcome == 'success' && steps.model.outputs.cache-hit != 'true' && github.ref_name == github.event.repository.default_branch && github.event_name != 'pull_request_target'
      shell: bash
      env:
        MODEL: ${{ inputs.model }}
        ORANGU_HOME: ${{ runner.temp }}/orangu/home
      run: |
        # A local model file needs no download. If a download fails, the review tries again and reports why.
        if [ ! -e "$MODEL" ] && "$RUNNER_TEMP/orangu/program/bin/orangu" models pull "$MODEL"; then echo pulled=true >> "$GITHUB_OUTPUT"; fi
    - if: steps.pull.outputs.pulled == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/models/ready
        key: ${{ steps.model.outputs.cache-primary-key }}
    # The analysers' cache key has a hash of their pinned versions, followed by a hash of the list of those that were fetched.
    - name: Identify the analysers
      id: pins
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
      run: |
        case "$COMMAND" in "recheck "* | "merge "* | "export "*) exit 0 ;; esac
        digest=$(shasum -a 256 < "$GITHUB_ACTION_PATH/../review/check/analysers/toolbox/pins.go" | cut -c1-16)
        echo "key=orangu-analysers-$RUNNER_OS-$RUNNER_ARCH-$digest-" >> "$GITHUB_OUTPUT"
    - name: Restore the analysers
      id: analysers
      if: steps.pins.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/analysers/ready
        key: ${{ steps.pins.outputs.key }}
        restore-keys: ${{ steps.pins.outputs.key }}
    - name: Restore earlier results
      id: results
      if: steps.pins.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/cache
        key: orangu-results-${{ inputs.artifact }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          orangu-results-${{ inputs.artifact }}-
          orangu-results-

    - name: Run orangu
      id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ENDPOINT: ${{ inputs.endpoint }}
        MODEL: ${{ inputs.model }}
        ALLOW_OUTAGE: ${{ inputs.allow-outage }}
        ORANGU_API_KEY: ${{ inputs.api-key }}
        HEADERS: ${{ inputs.headers }}
        ORANGU_HOME: ${{ runner.temp }}/orangu/home
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        # An empty endpoint, as from a fork's missing secret, is passed on so that orangu refuses it.
        [ "$ENDPOINT" = bundled ] || export ORANGU_ENDPOINT="$ENDPOINT"
        [ -z "$MODEL" ] || export ORANGU_MODEL="$MODEL"
        [ -z "$HEADERS" ] || export ORANGU_HEADERS="$HEADERS"
        unset HEADERS
        code=0
        "$RUNNER_TEMP/orangu/program/bin/orangu" $COMMAND || code=$?
        if [ -d "$ORANGU_HOME/data/cache" ]; then echo has-results=true >> "$GITHUB_OUTPUT"; fi
        if [ "$code" = 4 ] && [ "$ALLOW_OUTAGE" = true ]; then code=0; fi
        exit "$code"

    # Results are saved after a failed review too, because a failure is usually followed by another push.
    - if: always() && steps.pins.outputs.key != '' && steps.run.outputs.has-results == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/cache
        key: ${{ steps.results.outputs.cache-primary-key }}
    # As with the model, only the default branch saves. orangu checks each restored analyser against its pin before
    # running it.
    - name: List the analysers
      id: fetched
      if: always() && steps.pins.outputs.key != '' && github.ref_name == github.event.repository.default_branch && github.event_name != 'pull_request_target'
      shell: bash
      env:
        PREFIX: ${{ steps.pins.outputs.key }}
      run: |
        stored=$(LC_ALL=C ls "$RUNNER_TEMP/orangu/home/data/analysers/ready" 2>/dev/null) || exit 0
        echo "key=$PREFIX$(echo "$stored" | shasum -a 256 | cut -c1-16)" >> "$GITHUB_OUTPUT"
    - if: always() && steps.fetched.outputs.key != '' && steps.fetched.outputs.key != steps.analysers.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/analysers/ready
        key: ${{ steps.fetched.outputs.key }}
    # Enterprise Server cannot run upload-artifact v4, and github.com rejects any action that refers to v3.
    - if: always() && steps.run.outputs.state != '' && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com'))
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: orangu-report
        overwrite: true
