# SPDX-License-Identifier: GPL-3.0-or-later
name: gpw
description: Report, annotate and gate the energy of GPU benchmark runs. See gpw-pipelines(7).
inputs:
  runs:
    description: A folder or archive of runs.
    required: true
  base:
    description: Runs or results to compare with. A regression fails the step.
  options:
    description: Options of power-window for the runs, one argument on each line.
  compare-options:
    description: Further options of power-compare, one argument on each line.
  fail-on:
    description: What fails the step, besides a regression. One of error, doubt, warning and never.
    default: doubt
  bin:
    description: The folder that has gpw's tools, if they are not on PATH.
  output:
    description: The folder for the page and the feed.
    default: gpw-report
outputs:
  page:
    description: The path of the HTML page.
    value: ${{ steps.gpw.outputs.page }}
  feed:
    description: The path of the feed for github-action-benchmark. Empty if no run may be published.
    value: ${{ steps.gpw.outputs.feed }}
runs:
  using: composite
  steps:
    # Through the environment, so that no input is ever read as a script.
    - id: gpw
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run.sh"'
      env:
        GPW_RUNS: ${{ inputs.runs }}
        GPW_BASE: ${{ inputs.base }}
        GPW_OPTIONS: ${{ inputs.options }}
        GPW_COMPARE_OPTIONS: ${{ inputs.compare-options }}
        GPW_FAIL_ON: ${{ inputs.fail-on }}
        GPW_BIN: ${{ inputs.bin }}
        GPW_OUTPUT: ${{ inputs.output }}
