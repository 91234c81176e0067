local lab = require("springlab")

for _, name in ipairs { "<script>", "=1+1", "../x", "a,\"b'", "髪", "</script><img src=x>" } do
  lab.scenario(name, function()
    local run =
      lab.simulate { avatar = lab.rig { chains = { { name = name, links = 1, length = 0.1 } } }, seconds = 0.1 }
    lab.check.stable(run, { max_link = 0.05 })
    lab.check.that(name, 1, { max = 0 })
    lab.plot(run, { y = "lag" })
  end)
end
