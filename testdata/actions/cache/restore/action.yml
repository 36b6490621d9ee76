name: Stand-in for actions/cache/restore
description: Unpacks the archive of the key, or else the newest of the first prefix that has one, from STAND_IN_STORE
inputs:
  path: {description: The folder}
  key: {description: The key}
  restore-keys: {description: Prefixes of keys, default: ""}
outputs:
  cache-hit: {description: Whether the key itself was found, value: "${{ steps.restore.outputs.hit }}"}
  cache-primary-key: {description: The key, value: "${{ inputs.key }}"}
  cache-matched-key: {description: The key that was found, value: "${{ steps.restore.outputs.matched }}"}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}", PREFIXES: "${{ inputs.restore-keys }}"}
      run: |
        for prefix in "$KEY" $PREFIXES; do
          found=$(ls -t "$STAND_IN_STORE/cache/${prefix//\//_}"* 2>/dev/null | head -1) || continue
          mkdir -p "$FOLDER"
          tar -C "$FOLDER" -xf "$found"
          matched=${found##*/}
          echo "restored $matched"
          echo "matched=$matched" >> "$GITHUB_OUTPUT"
          if [ "$matched" = "${KEY//\//_}" ]; then echo hit=true >> "$GITHUB_OUTPUT"; fi
          break
        done
