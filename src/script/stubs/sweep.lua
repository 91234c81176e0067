---@meta
-- Many worlds at once.

---@class springlab
local lab = {}

---@alias springlab.Setting "stiffness"|"drag"|"gravity"|"radius"|"limit"|"limit_yaw"|"collider_radius"|"collider_x"|"collider_y"|"collider_z"|"fps"|"model"|"force"|"velocity"|"wind"|"speed"|"amplitude"

---@class springlab.Parameter
---@field set? springlab.Setting What it changes; by default, its own name.
---@field bones? string|string[] Regexes on joints; all by default.
---@field colliders? string|string[] Regexes on colliders; all by default.
---@field scale? boolean Whether it multiplies the authored value, instead of replacing it.
---@field values? number[]|springlab.Model[] A grid.
---@field from? number
---@field to? number
---@field steps? integer Makes the range a grid; without it, each world draws a value.
---@field log? boolean Spreads the range evenly in its logarithm.

---@class springlab.StudyOptions: springlab.SimulateOptions
---@field vary table<string, springlab.Parameter|number[]|springlab.Model[]>
---@field checks table<string, table> Each check's options, by its kind; or by a name of your own, with `check = kind`.

---@class springlab.SweepOptions: springlab.StudyOptions
---@field worlds? integer How many, if a parameter is random.
---@field seed? integer
---@field figures? table<string, fun(run: springlab.Run): number?> Further columns. Each world is then run in full.
---@field batch? integer Worlds between two saves of the work done.
---@field verify? integer Under lockstep, the worlds that are run again alone. 16 by default.

---Worlds are numbered from 1.
---@class springlab.Sweep
---@field worlds integer
---@field failed integer The worlds in which some check failed.
local Sweep = {}

---The numbers of the first failing worlds.
---@param most? integer 1,000 by default.
---@return integer[]
function Sweep:failures(most) end

---A world's parameters, figures and statuses, by column.
---@param world integer
---@return table<string, any>
function Sweep:row(world) end

---Runs one world alone and in full.
---@param world integer
---@return springlab.Run
function Sweep:replay(world) end

---The results, a row for each world.
---@return springlab.Dataframe
function Sweep:dataframe() end

---Adds the results to the report, as `.csv` or `.parquet`.
---@param name string
function Sweep:save(name) end

---Runs a world for each combination of parameters, and records whether each check holds in all of them.
---@param options springlab.SweepOptions
---@return springlab.Sweep
function lab.sweep(options) end

---@class springlab.BoundaryOptions: springlab.StudyOptions
---@field tolerance? number A thousandth of the range by default.

---@class springlab.Boundary
---@field value? number The least value found to fail.
---@field passing? number The greatest value below it found not to.
---@field check? string The check that fails there.
---@field run? springlab.Run The run at `value`.

---Finds the least value of one parameter at which a check fails. It records plots, and a verdict only for a check that had nothing to judge.
---@param options springlab.BoundaryOptions
---@return springlab.Boundary
function lab.boundary(options) end

---@class springlab.TuneOptions: springlab.StudyOptions
---@field worlds? integer In each of the six rounds; 512 by default.
---@field seed? integer
---@field save? string The name of a copy of the avatar's file with the tuned settings.

---@class springlab.Tuned
---@field values table<string, number>
---@field run springlab.Run

---Finds the settings nearest to the authored ones that pass every check. If there are none, it records a failure.
---@param options springlab.TuneOptions
---@return springlab.Tuned? tuned
---@return springlab.Tuned? nearest_miss Only if nothing passes.
function lab.tune(options) end

---A check's options, with its kind as `check` (`peak` by default); or a function, which is much slower.
---@alias springlab.Objective table|fun(run: springlab.Run): number?

---@class springlab.OptimiseOptions: springlab.SimulateOptions
---@field vary table<string, springlab.Parameter|number[]|springlab.Model[]>
---@field minimise? springlab.Objective
---@field maximise? springlab.Objective
---@field target? springlab.Run|springlab.RmsDistanceOptions Minimises the RMS distance from this run.
---@field checks? table<string, table> Constraints, as a sweep's checks.
---@field worlds? integer In each round; 32 by default.
---@field rounds? integer 30 by default.
---@field seed? integer
---@field save? string The name of a copy of the avatar's file with the best settings.

---@class springlab.Optimised: springlab.Tuned
---@field figure number The objective, with `values`.
---@field start number The objective, with the authored values.
---@field passed boolean Whether every check passes with `values`.

---Finds the settings that make a figure least, or greatest, while the checks pass. It always gives its best.
---@param options springlab.OptimiseOptions
---@return springlab.Optimised
function lab.optimise(options) end
