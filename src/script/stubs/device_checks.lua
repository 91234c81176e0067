---@meta
-- Types for an editor: the checks on arms, VMC input and expression weights.

---@class springlab
local lab = {}

---@class springlab.check
lab.check = {}

---@class springlab.DistanceOptions: springlab.CheckOptions
---@field max? number Metres.

---@class springlab.ContinuityOptions: springlab.CheckOptions
---@field max_step? number Metres; 0.02 by default.

---@class springlab.Refusals
---@field bad_datagrams? integer
---@field lost? integer
---@field unknown_address? integer
---@field unknown_bone? integer
---@field unmatched_expression? integer
---@field malformed? integer
---@field non_finite? integer

---@class springlab.InputsOptions: springlab.Refusals, springlab.Handling

---@class springlab.WeightOptions: springlab.CheckOptions
---@field expressions? string A regex, matched anywhere in an expression's name.

---@class springlab.NeutralOptions: springlab.WeightOptions
---@field after number When the input stops, in seconds.
---@field within? number 0.3 s by default.
---@field max? number 0.01 by default.

---@class springlab.SaysOptions: springlab.CheckOptions
---@field viseme string
---@field min_share? number Of the frames; 0.9 by default.
---@field min_weight? number 0.1 by default.

---@class springlab.ExpressionsAgreeOptions: springlab.WeightOptions
---@field with springlab.Run
---@field tolerance? number 1e-6 by default.

---Each wrist is within 0.1 mm of every target that has full weight and lies within the arm's reach.
---@param run springlab.Run
---@param options? springlab.DistanceOptions
---@return springlab.Verdict
function lab.check.reach(run, options) end

---While a target stands still, its wrist drifts by no more than 0.1 mm.
---@param run springlab.Run
---@param options? springlab.DistanceOptions
---@return springlab.Verdict
function lab.check.hold(run, options) end

---No elbow jumps about its shoulder from one frame to the next.
---@param run springlab.Run
---@param options? springlab.ContinuityOptions
---@return springlab.Verdict
function lab.check.continuity(run, options) end

---Every humanoid bone but the hips keeps its length within 0.01 mm.
---@param run springlab.Run
---@param options? springlab.DistanceOptions
---@return springlab.Verdict
function lab.check.skeleton_lengths(run, options) end

---Every VMC message was applied or counted, and exactly as many were refused as the options say.
---@param run springlab.Run
---@param options? springlab.InputsOptions
---@return springlab.Verdict
function lab.check.inputs_accounted(run, options) end

---While VMC values wait for their `Apply`, no weight changes.
---@param run springlab.Run
---@param options? springlab.WeightOptions
---@return springlab.Verdict
function lab.check.atomic_commit(run, options) end

---Every expression weight is a number from 0 to 1.
---@param run springlab.Run
---@param options? springlab.WeightOptions
---@return springlab.Verdict
function lab.check.valid_weights(run, options) end

---Once the input has stopped, every weight falls to nothing and stays there.
---@param run springlab.Run
---@param options springlab.NeutralOptions
---@return springlab.Verdict
function lab.check.returns_to_neutral(run, options) end

---One viseme is the strongest of the five.
---@param run springlab.Run
---@param options springlab.SaysOptions
---@return springlab.Verdict
function lab.check.says(run, options) end

---The weights are those of another run.
---@param run springlab.Run
---@param options springlab.ExpressionsAgreeOptions
---@return springlab.Verdict
function lab.check.expressions_agree(run, options) end
