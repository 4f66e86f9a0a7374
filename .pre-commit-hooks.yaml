- id: wherefix
  name: wherefix check
  description: List what the staged change has broken or forgotten.
  entry: wherefix check --staged
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes files can break their users too
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0" # which gave that stage its name
