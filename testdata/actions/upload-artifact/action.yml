name: Stand-in for actions/upload-artifact
description: Copies a folder into STAND_IN_STORE
inputs:
  name: {description: The artifact's name}
  path: {description: The folder}
  overwrite: {description: Unused}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FOLDER: "${{ inputs.path }}"}
      run: |
        mkdir -p "$STAND_IN_STORE/artifacts/$NAME"
        if [ -d "$FOLDER" ]; then cp -R "$FOLDER/." "$STAND_IN_STORE/artifacts/$NAME"; fi
