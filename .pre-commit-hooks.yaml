- id: crawler
  name: Check links
  description: Find the broken links and anchors of the repository's Markdown, with no network.
  language: python
  entry: crawler audit --no-external --tracked --quiet .
  # Renaming a heading or a file breaks links in files that did not change.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
