- id: harness-check
  name: harness check
  description: Hygiene and weakened tests in the change, and the project's own checks.
  # Exit status 1 means warnings, which should not stop a commit.
  entry: sh -c 'harness check --staged ${PRE_COMMIT_FROM_REF:+"--base=$PRE_COMMIT_FROM_REF"} "$@" || [ $? = 1 ]' --
  language: rust
  pass_filenames: false
  # A commit that only deletes files gives the hook none.
  always_run: true
  require_serial: true
  stages: [pre-commit]
