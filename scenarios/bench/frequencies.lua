-- The frequency at which each of the mannequin's bones swings after a nudge.
local lab = require("springlab")

lab.scenario("the dominant frequency of every bone", function()
  local function nudge(t)
    return { position = { 0.05 * lab.smoothstep(0, 0.2, t), 0, 0 } }
  end
  local avatar = lab.avatar("builtin:mannequin"):with_joints { drag = 0.1 }
  local run = lab.simulate { avatar = avatar, root = nudge, seconds = 4 }

  -- A chain's first node follows the animation, and so has no link.
  local spectra = run:dataframe({ "lag_x", "link_length" }):spectrum("lag_x")
  local loudest = spectra:sort("amplitude", { descending = true })
  local peaks = loudest:group("bone", { frequency = { "first", "frequency_hz" }, size = { "max", "amplitude" } })

  lab.table { title = "Each bone's dominant frequency", data = peaks:sort("bone") }
  local shown = spectra:column("bone"):matches("^hair1_") & spectra:column("frequency_hz"):le(6)
  lab.plot(spectra:filter(shown), { x = "frequency_hz", y = "amplitude", by = "bone", title = "One strand's spectrum" })
  lab.check.that("every bone swings", peaks:column("size"), { min = 1e-6 })
  lab.check.that("none of them buzzes", peaks:column("frequency"), { max = 10 })
end)
