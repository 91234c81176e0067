format: 1
name: springs
time_limit: 120 # seconds, for each scenario

scenarios:
  - scripts: scenarios/*.lua

  # Every combination is a scenario of its own.
  - scripts: scenarios/hair.lua
    filter: stay sound
    tags: [motion]
    matrix:
      avatar: [builtin:mannequin] # paths and patterns too, such as avatars/*.vrm
      clip: [builtin:run, builtin:jump]
      model: [vrm, particle]
