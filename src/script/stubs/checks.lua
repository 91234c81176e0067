---@meta
-- Types for an editor: checks, plots and measurements.

---@class springlab
local lab = {}

---@class springlab.check
lab.check = {}

---@alias springlab.Points "nodes"|"particles"

---@alias springlab.Quantity
---| "lag" # The angle, seen from the parent, between the bone and its rigid-follow position.
---| "lag_distance" # The distance from the rigid-follow position.
---| "lag_x" # That offset along world X.
---| "lag_y" # That offset along world Y.
---| "lag_z" # That offset along world Z.
---| "x" # World X.
---| "y" # World Y.
---| "z" # World Z.
---| "root_x" # X in the frame of the avatar's root.
---| "root_y" # Y in the frame of the avatar's root.
---| "root_z" # Z in the frame of the avatar's root.
---| "step" # The distance moved since the last frame.
---| "speed" # That distance over the time taken.
---| "sag" # The angle of the bone's link below the horizontal.
---| "link_length" # The distance from the bone before it in its chain.
---| "turn" # The angle by which the local rotation changed since the last frame.
---| "twist" # The signed angle by which the bone is rolled about its own length, from the bind pose.
---| "clearance" # The distance to the nearest collider that acts on it, less its hit radius.
---| "link_clearance" # The same for the whole link that ends at the bone.
---| "hit_radius" # The effective hit radius.
---| "contacts" # The pushes that it got in the frame.
---| "guards" # How often a guard repaired it in the frame.

---@class springlab.Verdict
---@field name string
---@field kind string
---@field status "pass"|"fail"|"known_failure"|"not_run"|"not_exercised"
---@field passed boolean Whether the status is `pass`.
---@field measured? number The figure that was judged, if it is finite.
---@field limit? number
---@field limit_is_minimum boolean
---@field unit string
---@field bone? string
---@field frame? integer
---@field detail string The finding in a sentence.
---@field extent? string How widespread a failure is.
---@field figures table<string, number> Further figures, by name.

---@class springlab.Handling
---@field name? string What the report calls the check.
---@field known_failure? string Why it is expected to fail. If it passes, the scenario fails.
---@field record? boolean With `false`, the verdict is returned and left out of the report.

---@class springlab.Selection
---@field bones? string A regex, matched anywhere in a bone's label.
---@field chains? string A regex, matched anywhere in the name of a bone's chain.
---@field frames? integer[] `{ first, end }`, with the end left out.
---@field seconds? number[] The same in seconds, in place of `frames`.

---@class springlab.CheckOptions: springlab.Selection, springlab.Handling

---@class springlab.Near
---@field near? number With `tolerance`, in place of `min` and `max`.
---@field tolerance? number

---@class springlab.StableOptions: springlab.CheckOptions
---@field max_coordinate? number The most that any world coordinate may reach, in metres. Default 10.
---The longest link, in metres. It applies only where a bone's parent is itself a spring node. Default 0.5.
---@field max_link? number

---Nothing is non-finite, far away or torn from its parent.
---@param run springlab.Run
---@param options? springlab.StableOptions
---@return springlab.Verdict
function lab.check.stable(run, options) end

---Every recorded position, rotation and particle is finite.
---@param run springlab.Run
---@param options? springlab.CheckOptions
---@return springlab.Verdict
function lab.check.finite(run, options) end

---@class springlab.LinkLengthOptions: springlab.CheckOptions
---@field tolerance? number The most that it may differ, in metres. Default 1e-4.
---@field on? springlab.Points Nodes or particles; by default, both where particles are recorded.
---@field in_contact? boolean Whether a particle's link is judged on frames on which a collider pushed one of its ends.

---Each link is as long as it would be if the springs were rigid.
---@param run springlab.Run
---@param options? springlab.LinkLengthOptions
---@return springlab.Verdict
function lab.check.link_length(run, options) end

---@class springlab.UnitRotationsOptions: springlab.CheckOptions
---@field tolerance? number The most that its length may differ from 1. Default 1e-5.

---Every local rotation is a quaternion of unit length.
---@param run springlab.Run
---@param options? springlab.UnitRotationsOptions
---@return springlab.Verdict
function lab.check.unit_rotations(run, options) end

---@class springlab.WithinLimitsOptions: springlab.CheckOptions
---@field tolerance? number The most that a link may be outside, in degrees. Default 0.05.
---@field margin? number Some link must come this near the edge of its limit, in degrees. Default 1.

---Every link that has a joint limit points within it. A link is selected by the bone that it turns.
---@param run springlab.Run
---@param options? springlab.WithinLimitsOptions
---@return springlab.Verdict
function lab.check.within_limits(run, options) end

---@class springlab.ContinuousRotationsOptions: springlab.CheckOptions
---@field max_degrees? number The largest turn in one frame. Default 60.

---No local rotation jumps from one frame to the next, except on a reset.
---@param run springlab.Run
---@param options? springlab.ContinuousRotationsOptions
---@return springlab.Verdict
function lab.check.continuous_rotations(run, options) end

---@class springlab.AttachedOptions: springlab.CheckOptions
---@field tolerance? number The most that a distance may differ from its rigid value, in metres. Default 1e-4.

---The first node of a chain that rides on another keeps its distance from both ends of the link that carries it.
---@param run springlab.Run
---@param options? springlab.AttachedOptions
---@return springlab.Verdict
function lab.check.attached(run, options) end

---@class springlab.NearParentOptions: springlab.CheckOptions
---@field tolerance? number The most that it may be from both, in metres. Default 1e-3.
---@field max_link? number The longest steady distance, in metres. Default 0.5.

---A bone whose link `link_length` cannot judge is at its rigid-follow position, or at a steady distance from its parent.
---@param run springlab.Run
---@param options? springlab.NearParentOptions
---@return springlab.Verdict
function lab.check.near_parent(run, options) end

---@class springlab.MovesWithAnimationOptions: springlab.CheckOptions
---@field max? number How far that position may go while the bone stands still, in metres. Default 0.005.

---No bone at the top of a chain stands still while the animation carries its rigid-follow position away.
---@param run springlab.Run
---@param options? springlab.MovesWithAnimationOptions
---@return springlab.Verdict
function lab.check.moves_with_animation(run, options) end

---@class springlab.RootsFollowAnimationOptions: springlab.CheckOptions
---@field tolerance? number In metres. Default 1e-5.

---Each chain's root particle is where the animation puts it.
---@param run springlab.Run
---@param options? springlab.RootsFollowAnimationOptions
---@return springlab.Verdict
function lab.check.roots_follow_animation(run, options) end

---@class springlab.RootHistoryOptions: springlab.CheckOptions
---@field tolerance? number In metres. Default 1e-5.

---Each root particle's previous position is its animated position on the last frame.
---@param run springlab.Run
---@param options? springlab.RootHistoryOptions
---@return springlab.Verdict
function lab.check.root_history(run, options) end

---@class springlab.NoGuardsOptions: springlab.CheckOptions
---@field allow_resets? boolean Whether a reset that the solver decided on is allowed.

---The solver repaired nothing on its own: no guard fired, and it took no jump for a teleport.
---@param run springlab.Run
---@param options? springlab.NoGuardsOptions
---@return springlab.Verdict
function lab.check.no_guards(run, options) end

---@class springlab.SubstepsAddUpOptions: springlab.CheckOptions
---@field tolerance? number In seconds. Default 1e-6.

---The step lengths that the solver used, with the time that it carries over, add up to each frame's length.
---@param run springlab.Run
---@param options? springlab.SubstepsAddUpOptions
---@return springlab.Verdict
function lab.check.substeps_add_up(run, options) end

---@class springlab.ClearanceOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field min? number The least clearance, in metres; negative is inside. Default -0.002.
---@field max_frames? integer The most frames on which any joint may be inside at all.
---@field on? springlab.Points Nodes or particles.

---No joint is deep inside a collider that ought to act on it.
---@param run springlab.Run
---@param options? springlab.ClearanceOptions
---@return springlab.Verdict
function lab.check.clearance(run, options) end

---@class springlab.LinkClearanceOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field min? number The least clearance, in metres; negative is inside. Default -0.002.
---@field max_frames? integer The most frames on which any link may be inside at all.
---@field on? springlab.Points Nodes or particles.

---No part of a link is deep inside a collider that ought to act on the joint at its end.
---@param run springlab.Run
---@param options? springlab.LinkClearanceOptions
---@return springlab.Verdict
function lab.check.link_clearance(run, options) end

---@class springlab.ClippingOptions: springlab.CheckOptions
---@field max_cm2? number The most area that may be inside on average, in square centimetres. Default 5.
---@field max_peak_cm2? number The most on any one frame. Default 50.
---@field max_depth? number The deepest that any of it may be, in metres.
---@field parts? string A regex on the parts of the body, which have their humanoid bones' names.
---@field flesh? string A regex on the names of chains' first nodes, for those that are body. By default, a bust's.
---@field every? integer Measures one frame in so many. Default 1.

---Little of the drawn cloth and hair is inside the drawn body.
---@param run springlab.Run
---@param options? springlab.ClippingOptions
---@return springlab.Verdict
function lab.check.clipping(run, options) end

---@class springlab.NoTunnellingOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field max_depth? number How deep the path between two such frames may cut, in metres. Default 0.002.
---@field on? springlab.Points Nodes or particles.

---No joint passes through a collider between two frames on which it neither touches nor is pushed.
---@param run springlab.Run
---@param options? springlab.NoTunnellingOptions
---@return springlab.Verdict
function lab.check.no_tunnelling(run, options) end

---@class springlab.NoPushWithoutOverlapOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field tolerance? number The largest gap over which a push may act, in metres. Default 0.002.

---A joint that a collider pushed was at that collider, allowing for how far the joint moved.
---@param run springlab.Run
---@param options? springlab.NoPushWithoutOverlapOptions
---@return springlab.Verdict
function lab.check.no_push_without_overlap(run, options) end

---@class springlab.GroupFilteringOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.

---No collider pushes a joint whose chain does not list it.
---@param run springlab.Run
---@param options? springlab.GroupFilteringOptions
---@return springlab.Verdict
function lab.check.group_filtering(run, options) end

---@class springlab.RecoversOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field within? integer The most frames in a row on which a joint may be inside. Default 10.
---@field min? number A joint with less clearance than this, in metres, is inside. Default -0.002.
---@field on? springlab.Points Nodes or particles.

---A joint that is inside a collider is soon out again.
---@param run springlab.Run
---@param options? springlab.RecoversOptions
---@return springlab.Verdict
function lab.check.recovers(run, options) end

---@class springlab.RestsInContactOptions: springlab.CheckOptions
---@field colliders? string A regex on the colliders' names.
---@field max_step? number The most that a joint may move in a frame, in metres. Default 1e-5.
---@field max_degrees? number The most that a joint may turn in a frame, where rotations are recorded. Default 0.01.

---Joints that lie on a collider neither move nor spin, and the contact lasts. By default, over the run's last half.
---@param run springlab.Run
---@param options? springlab.RestsInContactOptions
---@return springlab.Verdict
function lab.check.rests_in_contact(run, options) end

---@class springlab.LagOptions: springlab.CheckOptions
---@field min_degrees? number The peak over all selected bones must reach this.
---@field max_degrees? number The peak must not pass this.

---The peak angle, seen from a bone's parent, between where it is and where it would be if rigid.
---@param run springlab.Run
---@param options springlab.LagOptions
---@return springlab.Verdict
function lab.check.lag(run, options) end

---@class springlab.NoFlutterOptions: springlab.CheckOptions
---@field max_rms? number The RMS distance from the mean must be under this, in metres. Default 0.005.
---@field max_ratio? number The RMS of the window's last third over that of its first must be under this. Default 0.5.
---@field floor? number Under this RMS, in metres, the ratio is rounding noise and is not judged. Default 5e-5.

---After the motion has stopped, each bone's movement about its mean position is small and dying away.
---@param run springlab.Run
---@param options? springlab.NoFlutterOptions
---@return springlab.Verdict
function lab.check.no_flutter(run, options) end

---@class springlab.DriftOptions: springlab.CheckOptions, springlab.Near
---@field from springlab.Run The run to compare with.
---@field along? springlab.Point The direction in which the shift is measured; its whole length if left out.
---@field min? number The least shift, in metres.
---@field max? number The greatest shift, in metres.
---@field on? springlab.Points Nodes or particles.

---How far each bone's mean position lies from its mean in another run.
---@param run springlab.Run
---@param options springlab.DriftOptions
---@return springlab.Verdict
function lab.check.drift(run, options) end

---@class springlab.StaysAtRestOptions: springlab.CheckOptions
---@field max? number The most that the offset may change, in metres. Default 5e-5.

---Each bone keeps the offset from its rigid-follow position that it has on the window's first frame.
---@param run springlab.Run
---@param options? springlab.StaysAtRestOptions
---@return springlab.Verdict
function lab.check.stays_at_rest(run, options) end

---@class springlab.SettlesOptions: springlab.CheckOptions
---@field within? number In seconds from the window's start; by default, three quarters of the window.
---@field tolerance? number A bone nearer than this to its rest position, in metres, has settled. Default 0.001.
---@field to? "rigid"|"final" The rest position. Default "rigid".

---The time after which each bone stays near its rest position is short enough.
---@param run springlab.Run
---@param options? springlab.SettlesOptions
---@return springlab.Verdict
function lab.check.settles(run, options) end

---@class springlab.SteadyOptions: springlab.CheckOptions
---@field max? number The most that it may vary from peak to peak along an axis of the root, in metres. Default 5e-4.

---Under a steady motion, each bone's offset from its rigid-follow position is steady. By default, over the last half.
---@param run springlab.Run
---@param options? springlab.SteadyOptions
---@return springlab.Verdict
function lab.check.steady(run, options) end

---@class springlab.NoKickOptions: springlab.CheckOptions
---@field max? number The most that it may move beyond that in a frame, in metres. Default 0.001.

---Just after a reset, warm-up or pause, no bone moves faster than its anchor, or its speed before the pause, explains.
---@param run springlab.Run
---@param options? springlab.NoKickOptions
---@return springlab.Verdict
function lab.check.no_kick(run, options) end

---@class springlab.SagOptions: springlab.CheckOptions
---@field stiffness? number The stiffness that the link is meant to have. Default 1.
---@field gravity? number The gravity power that it is meant to have. Default 1.
---@field gravity_direction? springlab.Point The direction that gravity is meant to have, in the world. Default down.
---@field tolerance? number The most that it may be off, in degrees. Default 0.1.
---@field on? springlab.Points Nodes or particles.
---@field settings? table Which closed form applies. Scripts pass the run's own.

---The first link of each chain rests where stiffness and gravity balance. By default, on the last frame.
---@param run springlab.Run
---@param options? springlab.SagOptions
---@return springlab.Verdict
function lab.check.sag(run, options) end

---@class springlab.PeakOptions: springlab.CheckOptions, springlab.Near
---@field y? springlab.Quantity The quantity. Default "lag_distance".
---@field min? number The least that the peak may be.
---@field max? number The most that the peak may be.
---@field on? springlab.Points Nodes or particles.

---The highest value of a quantity, over all selected bones and frames, lies within bounds.
---@param run springlab.Run
---@param options springlab.PeakOptions
---@return springlab.Verdict
function lab.check.peak(run, options) end

---@class springlab.StaysOptions: springlab.CheckOptions, springlab.Near
---@field y? springlab.Quantity The quantity. Default "lag_distance".
---@field min? number The least that any value may be.
---@field max? number The most that any value may be.
---@field on? springlab.Points Nodes or particles.

---Every value of a quantity lies within bounds.
---@param run springlab.Run
---@param options springlab.StaysOptions
---@return springlab.Verdict
function lab.check.stays(run, options) end

---@class springlab.AgreesOptions: springlab.CheckOptions
---@field with springlab.Run The run to compare with.
---In metres. With none, and nothing to transform, positions and rotations must have the same bits. Default 0.
---@field tolerance? number
---@field share? number A further tolerance, as a share of this run's peak lag distance. Default 0.
---@field scale? number Multiplies the other run's positions. Default 1.
---@field yaw? number Then turns them about the world's Y axis, in degrees. Default 0.
---@field offset? springlab.Point Then is added to them.
---@field delay? number How much later the same things happen in the other run, in seconds. Default 0.
---@field shared? boolean Whether a bone that the other run lacks is left out, rather than a failure.
---@field on? springlab.Points Nodes or particles.

---Bones of the same name are in the same place as in another run, once that is scaled, turned and shifted.
---@param run springlab.Run
---@param options springlab.AgreesOptions
---@return springlab.Verdict
function lab.check.agrees(run, options) end

---@class springlab.RmsDistanceOptions: springlab.CheckOptions
---@field with springlab.Run The run to compare with.
---@field max? number In metres. Default 0.005.

---Over all selected bones and frames, the root mean square distance from another run is small.
---@param run springlab.Run
---@param options springlab.RmsDistanceOptions
---@return springlab.Verdict
function lab.check.rms_distance(run, options) end

---@class springlab.SameAtRateOptions: springlab.CheckOptions
---@field fps? number The other rate; by default, twice the run's.
---@field share? number The tolerance, as a share of the run's peak lag distance. Default 0.1.
---@field tolerance? number A further tolerance, in metres. Default 0.

---The motion is the same at another frame rate.
---@param run springlab.Run
---@param options? springlab.SameAtRateOptions
---@return springlab.Verdict
function lab.check.same_at_rate(run, options) end

---@class springlab.SameAtScaleOptions: springlab.CheckOptions
---@field factor? number The scale. Default 10.
---@field tolerance? number In metres, at the run's own size. Default 0.001.

---The motion is the same with the avatar, its motion and the scene all scaled.
---@param run springlab.Run
---@param options? springlab.SameAtScaleOptions
---@return springlab.Verdict
function lab.check.same_at_scale(run, options) end

---@class springlab.SameWhenMovedOptions: springlab.CheckOptions
---@field yaw? number The turn about the world's Y axis, in degrees. Default 90.
---@field offset? springlab.Point The shift that follows it. Default { 3, 0, -2 }.
---@field tolerance? number In metres. Default 0.001.

---The motion is the same elsewhere in the world, facing another way.
---@param run springlab.Run
---@param options? springlab.SameWhenMovedOptions
---@return springlab.Verdict
function lab.check.same_when_moved(run, options) end

---@class springlab.SameWhenDelayedOptions: springlab.CheckOptions
---@field delay? number In seconds. Default 5.
---@field tolerance? number In metres. Default 0.001.

---The motion is the same when it starts later, from a reset.
---@param run springlab.Run
---@param options? springlab.SameWhenDelayedOptions
---@return springlab.Verdict
function lab.check.same_when_delayed(run, options) end

---@class springlab.SameWhenReorderedOptions: springlab.CheckOptions
---@field tolerance? number In metres; with none, the bits must be the same. Default 0.

---The motion is the same with the chains listed in the opposite order.
---@param run springlab.Run
---@param options? springlab.SameWhenReorderedOptions
---@return springlab.Verdict
function lab.check.same_when_reordered(run, options) end

---@class springlab.SameAcrossVersionsOptions: springlab.CheckOptions
---@field tolerance? number In metres. Default 0.001.

---The motion is the same with each avatar converted between VRM 0.x and 1.0.
---@param run springlab.Run
---@param options? springlab.SameAcrossVersionsOptions
---@return springlab.Verdict
function lab.check.same_across_versions(run, options) end

---The same plan gives the same bits again.
---@param run springlab.Run
---@param options? springlab.CheckOptions
---@return springlab.Verdict
function lab.check.repeatable(run, options) end

---@class springlab.ThatOptions: springlab.Handling, springlab.Near
---@field min? number Inclusive.
---@field max? number Inclusive.
---@field unit? string For the report, such as "m" or "deg".
---@field run? springlab.Run The run that the report's player opens.

---A figure, or every row of a column, lies within bounds; or a condition holds.
---@param name string
---@param value number|boolean|springlab.Column
---@param options? springlab.ThatOptions
---@return springlab.Verdict
function lab.check.that(name, value, options) end

---@class springlab.MonotonicOptions: springlab.Handling
---@field x number[]|springlab.Column The parameter's values, in any order.
---@field y number[]|springlab.Column The response to each.
---@field direction "rising"|"falling"
---@field min_step? number Each step must go further than this. Default 0.

---A response goes strictly one way as a parameter rises.
---@param name string
---@param options springlab.MonotonicOptions
---@return springlab.Verdict
function lab.check.monotonic(name, options) end

---@class springlab.CurveOptions: springlab.Selection
---@field y? springlab.Quantity The quantity. Default "lag".
---@field on? springlab.Points Nodes or particles.
---@field title? string The plot's title, in place of the quantity's name.

---Adds a plot of a quantity over time to the report. Of several runs, each one's most telling bone is drawn.
---@param runs springlab.Run|springlab.Run[]
---@param options? springlab.CurveOptions
---@overload fun(data: springlab.Dataframe, options: springlab.ChartOptions)
---@overload fun(options: springlab.ChartOptions)
function lab.plot(runs, options) end

---@class springlab.Summary
---@field max number
---@field min number
---@field range number
---@field sum number
---@field mean number
---@field rms number About zero.
---@field bone string The bone that has the highest value.
---@field frame integer The first frame on which it has it.
---@field last number That bone's last value.
---@field frequency number That bone's dominant frequency, in hertz.

---Sums up a quantity. Every figure is NaN if the run met a value that is not finite.
---@param run springlab.Run
---@param options? springlab.CurveOptions
---@return springlab.Summary
function lab.measure(run, options) end

---Adds a small table to the report.
---@param options { title: string, columns: string[], rows: (number|string|boolean)[][] }|{ title: string, data: springlab.Dataframe }
function lab.table(options) end
