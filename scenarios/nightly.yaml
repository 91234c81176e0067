# Everything that is built in. An installed springlab has it as builtin:nightly.yaml.
format: 1
name: nightly
time_limit: 240
baselines: ../reports/baselines

scenarios:
  - { scripts: basics, tags: [basics] }
  - { scripts: audit, tags: [audit] }
  - { scripts: field, tags: [field] }
  - { scripts: remedies, tags: [remedies] }
  # Whatever the folders above leave out.
  - "**/*.lua"

  - scripts: basics/motion.lua
    tags: [matrix]
    params: { seconds: 3 }
    matrix:
      clip: [builtin:walk, builtin:run, builtin:jump, builtin:turn]
      model: [vrm, three-vrm, particle]
      fps: [30, 60, 120]
