---@meta springlab
-- Types for an editor. Metres, seconds and degrees; +Y is up, and avatars face +Z.

---@class springlab
local lab = {}

---`x ^ y`, with the same bits on every system.
---@param x number
---@param y number
---@return number
function lab.pow(x, y) end

-- Scenarios -----------------------------------------------------------------------------------------------------------

---@class springlab.ScenarioOptions
---@field tags? string|string[] For `--tag`.
---@field split? boolean Under `--shard`, every shard does a part of its sweep, and `merge` judges the whole.

---Declares a scenario. It runs in a Lua state of its own.
---@param name string
---@param body fun()
---@overload fun(name: string, options: springlab.ScenarioOptions, body: fun())
function lab.scenario(name, body) end

---The value that `--set` or a suite gives `key`, read as the type of `default`; or else `default`.
---@generic T
---@param key string
---@param default? T
---@return T
function lab.param(key, default) end

---What `--engine` names; `nil` on the lab's own solvers.
---@return string?
function lab.engine() end

-- Vectors and rotations -----------------------------------------------------------------------------------------------

---Also a list of three numbers.
---@class springlab.Vector
---@field x number
---@field y number
---@field z number
---@field [integer] number
---@operator add(springlab.Point): springlab.Vector
---@operator sub(springlab.Point): springlab.Vector
---@operator mul(number): springlab.Vector
---@operator div(number): springlab.Vector
---@operator unm: springlab.Vector
local Vector = {}

---@return number
function Vector:length() end

---@param other springlab.Point
---@return number
function Vector:distance(other) end

---@param other springlab.Point
---@return number
function Vector:dot(other) end

---@param other springlab.Point
---@return springlab.Vector
function Vector:cross(other) end

---@return springlab.Vector
function Vector:normalized() end

---@param other springlab.Point
---@return number degrees
function Vector:angle(other) end

---Also the list `{ x, y, z, w }`.
---@class springlab.Quaternion
---@field x number
---@field y number
---@field z number
---@field w number
---@field [integer] number
---@operator mul(springlab.Quaternion): springlab.Quaternion
---@operator mul(springlab.Point): springlab.Vector
local Quaternion = {}

---@return springlab.Quaternion
function Quaternion:inverse() end

---@return number
function Quaternion:length() end

---How far it turns or, given another, how far that one is from it.
---@param other? springlab.Quaternion
---@return number degrees
function Quaternion:angle(other) end

---@alias springlab.Point springlab.Vector|number[]|{ x: number, y: number, z: number }
---@alias springlab.Turn springlab.Quaternion|number[]|{ axis: springlab.Point, degrees: number }|{ yaw?: number, pitch?: number, roll?: number }
---@alias springlab.TimedNumber number|fun(t: number, frame: integer): number
---@alias springlab.TimedPoint springlab.Point|fun(t: number, frame: integer): springlab.Point
---@alias springlab.Patterns string|string[] Regular expressions, matched anywhere in a name.

---@param x number
---@param y number
---@param z number
---@return springlab.Vector
---@overload fun(point: springlab.Point): springlab.Vector
function lab.vector(x, y, z) end

---@param turn springlab.Turn
---@return springlab.Quaternion
function lab.rotation(turn) end

---0 until `from`, 1 after `to`, and a smooth curve between.
---@param from number
---@param to number
---@param t number
---@return number
function lab.smoothstep(from, to, t) end

---The function of time that joins `{ time, value }` pairs by straight lines, and holds the first and the last.
---The values are all numbers, all vectors or all rotations.
---@param keys [number, any][]
---@return fun(t: number): any
function lab.keyframes(keys) end

-- Colliders -----------------------------------------------------------------------------------------------------------

---@class springlab.Collider

---@class springlab.ColliderOptions
---@field name? string
---@field node? string Carries it; its measures are then in that node's frame.
---@field hits? springlab.Patterns The chains that it acts on, by their name or a bone's. All by default.
---@field gauge? boolean It pushes nothing, and checks still measure against it.

---@class springlab.SphereOptions: springlab.ColliderOptions
---@field center springlab.TimedPoint
---@field radius springlab.TimedNumber
---@field inside? boolean Keeps joints in.

---@class springlab.CapsuleOptions: springlab.ColliderOptions
---@field from springlab.TimedPoint
---@field to springlab.TimedPoint
---@field radius springlab.TimedNumber
---@field inside? boolean Keeps joints in.

---@class springlab.PlaneOptions: springlab.ColliderOptions
---@field point springlab.TimedPoint
---@field normal springlab.TimedPoint Points to the side on which joints stay.

---@param options springlab.SphereOptions
---@return springlab.Collider
function lab.sphere(options) end

---@param options springlab.CapsuleOptions
---@return springlab.Collider
function lab.capsule(options) end

---@param options springlab.PlaneOptions
---@return springlab.Collider
function lab.plane(options) end

---@class springlab.Shape
---@field shape "sphere"|"capsule"|"plane"
---@field center springlab.Vector
---@field from springlab.Vector
---@field to springlab.Vector
---@field point springlab.Vector
---@field normal springlab.Vector
---@field radius number
---@field inside boolean

-- Avatars -------------------------------------------------------------------------------------------------------------

---@class springlab.NodeOptions
---@field name? string
---@field parent? string|false `root` by default; `false` for no parent node.
---@field at? springlab.Point In the parent's frame.
---@field rotation? springlab.Turn
---@field scale? number|springlab.Point

---A joint limit, in degrees to either side. Give `cone`, or `hinge`, or both `pitch` and `yaw`.
---@class springlab.Limit
---@field cone? number
---@field hinge? number
---@field pitch? number
---@field yaw? number
---@field rotation? springlab.Turn Turns the limit away from the link's bind direction, which is its +Y.

---A chain `hair` of 4 links has the nodes `hair_0` to `hair_4`. A list gives a value for each link.
---@class springlab.ChainOptions: springlab.NodeOptions
---@field joints? string[] Names from `nodes`, each below the one before, in place of nodes of the chain's own.
---@field links? integer
---@field length? number|number[] Of one link.
---@field direction? springlab.Point Down by default.
---@field offsets? springlab.Point[] Each link as a vector, in place of `links`, `length` and `direction`.
---@field stiffness? number|number[] 1 by default.
---@field drag? number|number[] 0.4 by default.
---@field gravity? number|number[] 0 by default.
---@field gravity_direction? springlab.Point|springlab.Point[]
---@field radius? number|number[] The hit radius; 0 by default.
---@field limit? springlab.Limit|false|(springlab.Limit|false)[]
---@field center? string The node in whose space inertia is kept.
---@field groups? string|integer|(string|integer)[] By name, or by number from 0.
---@field tail? springlab.Point An implied tail after the last node, as a VRM 0.x leaf has.
---@field missing? integer[] For each entry whose node is missing, how many joints come before it.

---@class springlab.RigOptions
---@field nodes? springlab.NodeOptions[]
---@field chains? springlab.ChainOptions[]
---@field groups? { name?: string, colliders: springlab.Collider[] }[]

---Builds an avatar under a node called `root`.
---@param options springlab.RigOptions
---@return springlab.Avatar
function lab.rig(options) end

---@alias springlab.Version "0.x"|"1.0"|"bare"

---@class springlab.AvatarOptions
---@field from? string|springlab.Avatar
---@field document? table|string A glTF document, as a table or as JSON text.
---@field version? springlab.Version Writes `from` in this format, and loads that.
---@field patch? fun(document: table): table? Edits the document before it is loaded.
---@field strict? boolean Refuses what the specification forbids, instead of warning.
---@field faults? string|string[] Loader faults.

---Loads an avatar, so that it can be read, patched or edited.
---@param source string|springlab.AvatarOptions
---@return springlab.Avatar
function lab.avatar(source) end

---@class springlab.Transform
---@field position springlab.Vector
---@field rotation springlab.Quaternion
---@field scale springlab.Vector

---@class springlab.LoadedNode: springlab.Transform
---@field name string
---@field parent? string

---@class springlab.LoadedJoint
---@field node string
---@field stiffness number
---@field drag number
---@field gravity number
---@field gravity_direction springlab.Vector
---@field radius number
---@field limit? springlab.Limit

---@class springlab.LoadedChain
---@field name string
---@field entry string The JSON entry that it came from.
---@field joints springlab.LoadedJoint[]
---@field center? string
---@field groups integer[] Numbered from 0.
---@field tail? springlab.Vector

---@class springlab.LoadedCollider: springlab.Shape
---@field name string
---@field entry string The JSON entry that it came from.
---@field node string

---@class springlab.JointChange
---@field bones? springlab.Patterns All joints by default.
---@field stiffness? number
---@field drag? number
---@field gravity? number
---@field gravity_direction? springlab.Point
---@field radius? number
---@field limit? springlab.Limit|false

---A function of time acts from its event to the end of the run.
---@class springlab.TimedJointChange
---@field bones? springlab.Patterns All joints by default.
---@field stiffness? springlab.TimedNumber
---@field drag? springlab.TimedNumber
---@field gravity? springlab.TimedNumber
---@field gravity_direction? springlab.TimedPoint
---@field radius? springlab.TimedNumber

---It never changes: each edit returns another.
---@class springlab.Avatar
---@field version springlab.Version
---@field nodes springlab.LoadedNode[]
---@field chains springlab.LoadedChain[]
---@field colliders springlab.LoadedCollider[]
---@field groups { name: string, colliders: string[] }[]
---@field humanoid table<string, string> Each humanoid bone's node.
---@field expressions string[]
---@field warnings string[]
local Avatar = {}

---Where a node is in the bind pose, with the avatar facing +Z.
---@param node string
---@return springlab.Vector
function Avatar:position(node) end

---Its glTF document, as tables.
---@param version? springlab.Version
---@return table
function Avatar:document(version) end

---@param change springlab.JointChange
---@return springlab.Avatar
function Avatar:with_joints(change) end

---@param change { chains?: springlab.Patterns, center?: string|false, groups?: string|integer|(string|integer)[] }
---@return springlab.Avatar
function Avatar:with_chains(change) end

---Sets radii, multiplies them by `grow`, and shifts the shapes in their node's frame.
---@param change { colliders?: springlab.Patterns, radius?: number, grow?: number, shift?: springlab.Point }
---@return springlab.Avatar
function Avatar:with_colliders(change) end

---Keeps some chains and colliders; `colliders = false` keeps none.
---@param kept { chains?: springlab.Patterns, colliders?: springlab.Patterns|false }
---@return springlab.Avatar
function Avatar:only(kept) end

---Writes the avatar into the report's folder, whole: only its springs' JSON differs from the file that it came from.
---@param name string Ends in `.vrm` or `.glb`.
function Avatar:save(name) end

-- Simulating ----------------------------------------------------------------------------------------------------------

---@class springlab.Placement
---@field position? springlab.TimedPoint
---@field yaw? springlab.TimedNumber
---@field rotation? springlab.Turn|fun(t: number, frame: integer): springlab.Turn
---@field scale? springlab.TimedNumber|springlab.TimedPoint

---@alias springlab.Motion springlab.Placement|fun(t: number, frame: integer): springlab.Placement
---@alias springlab.Model "vrm"|"three-vrm"|"particle"|"univrm"|"univrm-classic"
---@alias springlab.Departure
---| "stale_length"
---| "limits_ignored"
---| "capsule_from_head"
---| "length_unrestored"
---| "collider_radii_scaled"
---| "hit_radius_scaled"
---| "length_fixed"
---| "skipped_nodes_unmeasured"
---| "tails_start_scaled_twice"
---| "listed_order"
---| "pose_copied"
---| "colliders_placed_once"
---| "repeats_dropped"
---| "unversioned_colliders"
---| "v0_gravity_mirrored"
---| "v0_leaves_swing"
---| "v0_leaf_tail_from_parent"
---| "v0_branches_start_rigid"
---| "steps_without_time"
---| "forces_in_center_units"
---| "gravity_skewed_by_center"
---| "gravity_direction_normalised"
---| "extended_colliders_ignored"
---| "center_rotation_ignored"
---@alias springlab.Colliders springlab.Collider|string|(springlab.Collider|string)[]

---@class springlab.ClipPlay
---@field file string
---@field speed? number
---@field start? number The clip's own time when it begins.
---@field loop? boolean
---@field at? number When it takes over, for a clip after the first of a list.
---@field fade? number How many seconds that takes; 0 by default.

---@class springlab.ActorOptions
---@field avatar? string|springlab.Avatar A path, `"builtin:mannequin"`, a `lab.rig` or a `lab.avatar`.
---@field clip? string|springlab.ClipPlay|(string|springlab.ClipPlay)[] In a list, each takes over from the one before.
---@field root? springlab.Motion
---@field nodes? table<string, springlab.Motion> Replaces parts of each named node's local transform.
---@field expressions? table<string, springlab.TimedNumber>
---@field velocity? springlab.TimedPoint|"root" The character velocity that `particle` is told.
---@field force? springlab.TimedPoint An external force, in the units of `gravity`. `particle` ignores it.
---@field keep_facing? boolean Leaves a 0.x avatar facing -Z.

---@class springlab.NamedActorOptions: springlab.ActorOptions
---@field name? string Its labels begin with `<name>/`.
---@field collides_with? string|string[] The avatars whose colliders act on its chains.

---@class springlab.Event
---@field at? number Seconds.
---@field frame? integer In place of `at`: the first frame that shows it.
---@field avatar? string Confines `teleport`, `joints` and `reset` to one of several.
---@field teleport? springlab.Point Shifts the root from now on, and resets nothing.
---@field joints? springlab.TimedJointChange
---@field rate? number A new substep rate for `particle`.
---@field add? springlab.Colliders
---@field remove? springlab.Colliders
---@field reset? boolean
---@field warm_up? integer Unrecorded steps, with the pose held.
---@field before_pose? boolean Takes the warm-up before this frame is posed.
---@field pause? number Seconds.

---@class springlab.ParticleOptions
---@field rate? number Substeps a second; 120 by default.
---@field max_substeps? integer
---@field root_history? "frame"|"substep"
---@field interpolate? boolean
---@field inertia_compensation? boolean
---@field dead_zone? boolean
---@field settling? integer
---@field gravity? number
---@field drag_multiplier? number
---@field later_force_law? boolean
---@field stiffness_follows_rate? boolean
---@field teleport_reset? boolean

---@alias springlab.Remedy "fixed-step"|"link-collision"|"swept-collision"|"teleport-reset"

---@class springlab.SimulateOptions: springlab.ActorOptions
---@field avatars? springlab.NamedActorOptions[] Several avatars, in place of `avatar` and its keys.
---@field seconds? number
---@field frames? integer Steps, in place of `seconds`.
---@field fps? number 60 by default.
---@field dt? number|number[]|fun(frame: integer): number Step lengths, in place of `fps`.
---@field model? springlab.Model|string
---@field colliders? springlab.Collider[]
---@field events? springlab.Event[]
---@field warm_up? integer Unrecorded steps before frame 0.
---@field faults? string|string[]
---@field humanoid? boolean Records a `human:` row for each humanoid bone.
---@field scale_radii? boolean
---@field scale_forces? boolean
---@field default_drag? number
---@field departures? table<springlab.Departure, boolean> Switches each on or off, whatever the model has.
---@field remedies? springlab.Remedy|springlab.Remedy[] Fixes to the `vrm` step.
---@field step_rate? number Under `fixed-step`: substeps a second, 240 by default.
---@field pose_rate? number Under `fixed-step`: how often a second the pose changes, if it has a tick of its own.
---@field teleport_distance? number Under `teleport-reset`: the shortest jump that is a teleport, 0.25 m by default.
---@field root_inertia? number The share of the root's motion that chains with no center feel, 1 by default.
---@field particle? springlab.ParticleOptions
---@field wind? { amplitude: number, direction?: springlab.Point, frequency?: number, phase?: number }
---@field engine? string
---@field label? string What the report calls the run.

---Runs the springs, and records every frame from 0.
---@param options springlab.SimulateOptions
---@return springlab.Run
function lab.simulate(options) end

-- Runs ----------------------------------------------------------------------------------------------------------------

---@class springlab.Stepping
---@field dt number The frame's length.
---@field substeps integer
---@field substep number The length that the solver used in each substep's forces.
---@field carried number Time left over for the next frame.
---@field dropped number Time thrown away.
---@field paused boolean
---@field reset? "asked"|"detected"

---@class springlab.Contact
---@field frame integer
---@field time number
---@field bone string
---@field collider string The last one to push.
---@field count integer Pushes in that frame.

---`bone` is an exact label, and `frame` the last one by default.
---@class springlab.Run
---@field frames integer The last frame's number.
---@field seconds number
---@field label? string
---@field model string
---@field digest string
---@field backends string[]
---@field settings table<string, any>
---@field colliders string[]
---@field warnings string[]
local Run = {}

---@param pattern? springlab.Patterns
---@return string[] labels
function Run:bones(pattern) end

---@param frame? integer
---@return number seconds
function Run:time(frame) end

---The frame nearest to a time.
---@param seconds number
---@return integer
function Run:frame_at(seconds) end

---@param bone string
---@param frame? integer
---@return springlab.Vector
function Run:position(bone, frame) end

---Where the bone's parent is.
---@param bone string
---@param frame? integer
---@return springlab.Vector
function Run:parent(bone, frame) end

---Where the bone would be if the springs were rigid.
---@param bone string
---@param frame? integer
---@return springlab.Vector
function Run:rigid(bone, frame) end

---The bone's local rotation.
---@param bone string
---@param frame? integer
---@return springlab.Quaternion
function Run:rotation(bone, frame) end

---The solver's own point for the bone.
---@param bone string
---@param frame? integer
---@return springlab.Vector position, springlab.Vector previous
function Run:particle(bone, frame) end

---The effective hit radius.
---@param bone string
---@param frame? integer
---@return number
function Run:radius(bone, frame) end

---A collider in the world, with its effective radius; `nil` while it is removed.
---@param name string
---@param frame? integer
---@return springlab.Shape
function Run:collider(name, frame) end

---An entry for each bone on each frame on which it was pushed.
---@param options? { bones?: springlab.Patterns, frames?: integer[] }
---@return springlab.Contact[]
function Run:contacts(options) end

---@param frame? integer
---@return springlab.Stepping
function Run:stepping(frame) end

---@param frame? integer
---@param avatar? string
---@return springlab.Transform
function Run:root(frame, avatar) end

---@param name string
---@param frame? integer
---@return number weight
function Run:expression(name, frame) end

---One bone's values of a quantity that `lab.plot` can draw, on the frames that have one.
---@param quantity string
---@param bone string
---@param options? { frames?: integer[], seconds?: number[], on?: "nodes"|"particles" }
---@return number[] values, number[] times
function Run:column(quantity, bone, options) end

---A row for each bone and frame that has all these quantities: `frame`, `time_s`, `bone`, `chain`, `wx`, `wy`, `wz`, and each of them.
---@param quantities? string|string[]
---@param options? { bones?: string, chains?: string, frames?: integer[], seconds?: number[], on?: "nodes"|"particles" }
---@return springlab.Dataframe
function Run:dataframe(quantities, options) end

---Writes the trajectory into the report's folder.
---@param name string Ends in `.csv`, `.csv.gz` or `.parquet`.
---@param options? { bones?: springlab.Patterns }
function Run:save(name, options) end

---Draws the run into the report's folder, as a GIF or as an animated glTF.
---@param name string Ends in `.gif` or `.glb`.
---@param options? { frames?: integer[], bone?: string, yaw?: number, speed?: number, mesh?: boolean }
function Run:animate(name, options) end

return lab
