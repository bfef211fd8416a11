name: gpuport gate
description: Fail if a build lacks the GPU targets, or does not load on the drivers, that it promises

inputs:
  paths:
    description: Files, archives or folders, one on each line. `*` and `?` are expanded
    required: true
  arch:
    description: The targets that every module must have, such as "8.0;9.0a;12.0+PTX"
  arch-for:
    description: GLOB=LIST, one on each line, for files that have other targets than `arch`
  min-driver:
    description: The oldest driver that must load the code, such as 535 or rocm6.3
  max-size:
    description: The most space that the GPU code may take in its files, such as 500MB
  max-download:
    description: The most that each wheel or other input may take as it is downloaded
  max-jit:
    description: The longest that a promised GPU may take, by estimate, to compile all PTX
  vulkan:
    description: Vulkan versions whose guaranteed features must be enough for every shader
  profile:
    description: Vulkan profiles that must be enough for every shader, such as roadmap-2024
  device:
    description: Files of devices that must load every SPIR-V module, one on each line
  ignore:
    description: Findings that do not fail the gate, one NAME[@TARGET][:GLOB] on each line
  config:
    description: The settings file, if not the nearest gpuport.toml or pyproject.toml
  catalog:
    description: A TOML file of GPUs and drivers to add to the built-in catalog
  allow-specialised:
    description: Accept modules that are meant for other GPUs, if their package has each target
    default: "false"
  no-stubs:
    description: Fail on kernels that only return, print, trap or assert on a promised GPU
    default: "false"
  no-extra-targets:
    description: Fail on code for a target that `arch` does not list
    default: "false"
  no-debug:
    description: Fail on code that was built for debugging
    default: "false"
  deep:
    description: Also decompress each image that a promised GPU would use, and check what is in it
    default: "false"
  working-directory:
    description: The folder that paths start from
    default: .
  program:
    description: An installed gpuport to run. Without it, the action builds its own and caches it

runs:
  using: composite
  steps:
    - name: Identify the sources
      id: sources
      if: inputs.program == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* crates -type f | sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
        echo "key=gpuport-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"

    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gpuport/bin
        key: ${{ steps.sources.outputs.key }}

    - name: Build gpuport
      if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh" "$RUNNER_TEMP/gpuport"

    # Saved before the gate runs, so that a failing gate keeps the build.
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gpuport/bin
        key: ${{ steps.sources.outputs.key }}

    # Inputs reach the script as variables, so the shell never takes one for code.
    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/gate.sh"
      env:
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_ARCH_FOR: ${{ inputs.arch-for }}
        INPUT_MIN_DRIVER: ${{ inputs.min-driver }}
        INPUT_MAX_SIZE: ${{ inputs.max-size }}
        INPUT_MAX_DOWNLOAD: ${{ inputs.max-download }}
        INPUT_MAX_JIT: ${{ inputs.max-jit }}
        INPUT_VULKAN: ${{ inputs.vulkan }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CATALOG: ${{ inputs.catalog }}
        INPUT_ALLOW_SPECIALISED: ${{ inputs.allow-specialised }}
        INPUT_NO_STUBS: ${{ inputs.no-stubs }}
        INPUT_NO_EXTRA_TARGETS: ${{ inputs.no-extra-targets }}
        INPUT_NO_DEBUG: ${{ inputs.no-debug }}
        INPUT_DEEP: ${{ inputs.deep }}
