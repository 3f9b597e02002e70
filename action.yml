name: imagepatch
description: Say which patches a dependency's new version breaks, or carry them over to it.
inputs:
  mode:
    description: One of check, test, or update, which rewrites the spec and its diffs in the checkout.
    default: check
  from:
    description: For update, the version that the spec applies to now.
    default: ""
  to:
    description: For update, the new version. The default is the newest release or commit of the project in `from`.
    default: ""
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
    description: Whether warnings fail a check, and conflicts fail an update.
    default: "false"
  cache:
    description: Whether to keep what was read of images between runs. By default, only a private repository does.
    default: ""
outputs:
  summary:
    description: For update, a Markdown file that says what was done, for the body of a pull request.
    value: ${{ steps.run.outputs.summary }}
  conflicts:
    description: For update, true if something is left for a person to do, and otherwise false.
    value: ${{ steps.run.outputs.conflicts }}
runs:
  using: composite
  steps:
    # The cache holds an image's Python files, and a pull request from any fork can read a public repository's cache.
    - if: inputs.cache == 'true' || (inputs.cache == '' && github.event.repository.private)
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/imagepatch-cache/imagepatch/layers
        key: imagepatch-layers-${{ github.job }}-${{ github.run_id }}
        restore-keys: imagepatch-layers-${{ github.job }}-
    # Inputs travel as variables, so that none is ever read as shell code.
    - id: run
      shell: bash
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_PYPI: ${{ inputs.pypi }}
        INPUT_GIT: ${{ inputs.git }}
        INPUT_WHEEL: ${{ inputs.wheel }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: |
        arguments=()
        add() { while read -r line; do [ -z "$line" ] || arguments+=("$1$line"); done <<< "$2"; }
        refuse() { echo "::error::$1"; exit 2; }
        imagepatch() { XDG_CACHE_HOME="$RUNNER_TEMP/imagepatch-cache" "$RUNNER_TEMP/imagepatch/bin/imagepatch" "$@"; }

        check() {
          add --pypi= "$INPUT_PYPI"
          add --git= "$INPUT_GIT"
          add --wheel= "$INPUT_WHEEL"
          add --image= "$INPUT_IMAGE"
          add --path= "$INPUT_PATH"
          [ "$INPUT_STRICT" != true ] || arguments+=(--strict)
          arguments+=(--)
          add "" "$INPUT_SPEC"
          imagepatch "$1" --format github "${arguments[@]}"
        }

        newest() {
          case "$INPUT_FROM" in
            *==*) echo "${INPUT_FROM%%==*}==latest" ;;
            *@sha256:*) ;;
            *@*) echo "${INPUT_FROM%@*}@HEAD" ;;
          esac
        }

        update() {
          local to="${INPUT_TO:-$(newest)}" summary code=0
          [ -n "$INPUT_FROM" ] || refuse "update needs the input 'from': the version that the spec applies to now"
          [ -n "$to" ] || refuse "update needs the input 'to', unless 'from' is NAME==VERSION or REPO@REF"
          add --path= "$INPUT_PATH"
          arguments+=(--)
          add "" "$INPUT_SPEC"
          summary=$(mktemp --suffix=.md "$RUNNER_TEMP/imagepatch-update-XXXXXX")
          imagepatch update --format markdown --from="$INPUT_FROM" --to="$to" "${arguments[@]}" >"$summary" || code=$?
          [ "$code" -le 1 ] || exit "$code"
          cat "$summary" >>"$GITHUB_STEP_SUMMARY"
          echo "summary=$summary" >>"$GITHUB_OUTPUT"
          if [ "$code" = 0 ]; then
            echo "conflicts=false" >>"$GITHUB_OUTPUT"
            return
          fi
          # What was carried is still worth a pull request, so the job goes on.
          echo "conflicts=true" >>"$GITHUB_OUTPUT"
          echo "::warning::Some patches could not be carried over; see the job summary."
          [ "$INPUT_STRICT" != true ] || exit 1
        }

        python3 -m venv "$RUNNER_TEMP/imagepatch"
        "$RUNNER_TEMP/imagepatch/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        case "${INPUT_MODE:-check}" in
          check | test) check "${INPUT_MODE:-check}" ;;
          update) update ;;
          *) refuse "the input 'mode' is one of check, test and update" ;;
        esac
