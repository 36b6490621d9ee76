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
  token:
    description: The token that comments and sets the status
    default: ${{ github.token }}
  allow-outage:
    description: Succeed when the only trouble is that the server is unreachable or limiting requests
    default: "false"
  artifact:
    description: The name under which the report is uploaded, different for each shard
    default: orangu-report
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
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/.."
        echo "digest=$(find . -type f -not -path './.git/*' -print0 | sort -z | xargs -0 shasum -a 256 | shasum -a 256 | cut -c1-32)" >> "$GITHUB_OUTPUT"
    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/bin
        key: orangu-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH/.." install CPU=portable PREFIX="$RUNNER_TEMP/orangu"
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/bin
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: model
      if: inputs.endpoint == 'bundled' && inputs.model != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/models/ready
        key: orangu-model-${{ inputs.model }}
    - id: results
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/cache
        key: orangu-results-${{ inputs.artifact }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          orangu-results-${{ inputs.artifact }}-
          orangu-results-

    - id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ENDPOINT: ${{ inputs.endpoint }}
        MODEL: ${{ inputs.model }}
        ALLOW_OUTAGE: ${{ inputs.allow-outage }}
        ORANGU_API_KEY: ${{ inputs.api-key }}
        ORANGU_HOME: ${{ runner.temp }}/orangu/home
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        # An empty endpoint, as from a fork's missing secret, is passed on so that orangu refuses it.
        [ "$ENDPOINT" = bundled ] || export ORANGU_ENDPOINT="$ENDPOINT"
        [ -z "$MODEL" ] || export ORANGU_MODEL="$MODEL"
        code=0
        "$RUNNER_TEMP/orangu/bin/orangu" $COMMAND || code=$?
        if [ "$code" = 4 ] && [ "$ALLOW_OUTAGE" = true ]; then code=0; fi
        exit "$code"

    # Saved after a failed review too, which is when the next push comes soonest.
    - if: always() && steps.model.outcome == 'success' && steps.model.outputs.cache-hit != 'true' && steps.run.outputs.state != ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/models/ready
        key: ${{ steps.model.outputs.cache-primary-key }}
    - if: always() && steps.run.outputs.state != ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/orangu/home/data/cache
        key: ${{ steps.results.outputs.cache-primary-key }}
    - if: always() && steps.run.outputs.state != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: orangu-report
        overwrite: true
