local lab = require("springlab")

for n = 1, 400 do
  lab.scenario("case " .. n .. ".", function()
    lab.check.that("n", n, { min = 3 })
  end)
end
