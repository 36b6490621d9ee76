# The hook for the pre-commit framework. It runs the orangu that is installed, with your own settings.
- id: orangu
  name: orangu
  description: Review what is staged
  entry: ci/pre-commit-framework
  language: script
  require_serial: true
  # A commit that only removes files has none for the framework to match.
  always_run: true
  stages: [pre-commit]
  # Older versions do not know that name of the stage.
  minimum_pre_commit_version: "3.2.0"
