# Hooks for the pre-commit framework. They run the orangu that is installed, with your own settings.
- id: orangu
  name: orangu
  description: Review what is staged
  entry: orangu auto-review --staged
  language: system
  pass_filenames: false
  # A commit that only removes files has none for the framework to match.
  always_run: true
  stages: [pre-commit]
