name: imagepatch check
description: Say which patches a dependency's new version breaks, and which can go.
inputs:
  spec:
    description: Spec files, folders or packs, one on each line.
    default: imagepatch.yaml
  pypi:
    description: Releases to check, as NAME==VERSION, one on each line.
    default: ""
  git:
    description: Commits to check, as REPO@REF, one on each line.
    default: ""
  wheel:
    description: Wheel files to check, one on each line.
    default: ""
  image:
    description: Images to check, one on each line.
    default: ""
  path:
    description: Import roots, one on each line.
    default: ""
  strict:
    description: Whether warnings fail.
    default: "false"
runs:
  using: composite
  steps:
    # Inputs travel as variables, so that none is ever read as shell code.
    - shell: bash
      env:
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_PYPI: ${{ inputs.pypi }}
        INPUT_GIT: ${{ inputs.git }}
        INPUT_WHEEL: ${{ inputs.wheel }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: |
        python3 -m venv "$RUNNER_TEMP/imagepatch"
        "$RUNNER_TEMP/imagepatch/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        arguments=()
        add() { while read -r line; do [ -z "$line" ] || arguments+=("$1$line"); done <<< "$2"; }
        add --pypi= "$INPUT_PYPI"
        add --git= "$INPUT_GIT"
        add --wheel= "$INPUT_WHEEL"
        add --image= "$INPUT_IMAGE"
        add --path= "$INPUT_PATH"
        [ "$INPUT_STRICT" != true ] || arguments+=(--strict)
        arguments+=(--)
        add "" "$INPUT_SPEC"
        "$RUNNER_TEMP/imagepatch/bin/imagepatch" check --format github "${arguments[@]}"
