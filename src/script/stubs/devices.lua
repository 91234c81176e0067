---@meta
-- Pose layers, arm IK, VMC and speech.

---@class springlab
local lab = {}

---@class springlab.ActorOptions
---@field layers? springlab.Layer[] Over the clip, in order of priority.
---@field ik? springlab.Ik The layer of priority 7.
---@field vmc? string|springlab.Stream|springlab.VmcOptions The layer of priority -10: a recording, a capture or a stream.
---@field speech? string|springlab.Audio|springlab.SpeechOptions Drives `aa`, `ih`, `ou`, `ee` and `oh`.

-- Layers and IK -------------------------------------------------------------------------------------------------------

---A change from the T-pose, in the axes of an avatar that faces +Z.
---@class springlab.BoneChange
---@field rotation? springlab.Turn|fun(t: number, frame: integer): springlab.Turn?
---@field shift? springlab.TimedPoint
---@field scale? springlab.TimedNumber|springlab.TimedPoint

---@alias springlab.BoneChanges table<string, springlab.BoneChange|fun(t: number, frame: integer): springlab.BoneChange?>

---@class springlab.Layer
---@field priority? integer 6 by default.
---@field mode? "additive"|"replace"|"blend"
---@field weight? springlab.TimedNumber
---@field bones? springlab.BoneChanges|fun(t: number, frame: integer): springlab.BoneChanges?
---@field expressions? table<string, springlab.TimedNumber> They add, whatever the mode.

---@alias springlab.Curl "open"|"relaxed"|"fist"|number|table<"thumb"|"index"|"middle"|"ring"|"little", springlab.TimedNumber>

---@class springlab.Hand
---@field target? springlab.Point|fun(t: number, frame: integer): springlab.Point? The wrist, in the world.
---@field hint? springlab.TimedPoint The world direction in which the elbow points.
---@field rotation? springlab.Turn|fun(t: number, frame: integer): springlab.Turn? The hand's, in the world, from the T-pose.
---@field twist? springlab.TimedNumber The share of the hand's twist that the forearm takes; 0.5 by default.
---@field weight? springlab.TimedNumber
---@field curl? springlab.Curl|fun(t: number, frame: integer): springlab.Curl?

---@class springlab.Ik
---@field left? springlab.Hand|fun(t: number, frame: integer): springlab.Hand?
---@field right? springlab.Hand|fun(t: number, frame: integer): springlab.Hand?
---@field weight? springlab.TimedNumber

-- VMC -----------------------------------------------------------------------------------------------------------------

---@class springlab.VmcOptions
---@field stream string|springlab.Stream
---@field rotations? "normalised"|"raw" By default what a recording states, and otherwise normalised.
---@field positions? "hips"|"none"|"all"
---@field stale_after? number|false Seconds; 0.5 by default.
---@field when_stale? "hold"|"release"
---@field mixed_reality? boolean Uses the root's scale and offset.
---@field expressions? string[] Custom expressions to record, besides the avatar's own.

---@class springlab.Arrival
---@field at number Seconds.
---@field [integer] string The datagrams.

---@class springlab.Disturbance
---@field matching? string A regex on each message's address and first string, as in `/VMC/Ext/Bone/Pos Head`.
---@field seconds? number[] A half-open window.
---@field share? number Of the datagrams, chosen at random.
---@field seed? integer

---@class springlab.Delay: springlab.Disturbance
---@field by? number Seconds.
---@field jitter? number Up to so many seconds more, at random.

---Datagrams with their times. Each method gives a new stream.
---@class springlab.Stream
---@field seconds number When the last one arrives.
local Stream = {}

---@return springlab.Arrival[]
function Stream:datagrams() end

---@param other string|springlab.Stream
---@return springlab.Stream
function Stream:merge(other) end

---@param options springlab.Delay
---@return springlab.Stream
function Stream:delay(options) end

---@param options springlab.Disturbance
---@return springlab.Stream
function Stream:drop(options) end

---Spreads the messages that arrive together over other datagrams.
---@param packing "single"|"whole"|integer The most bytes in a bundle.
---@return springlab.Stream
function Stream:repack(packing) end

---Writes a recording into the report's folder.
---@param name string
function Stream:save(name) end

---@class springlab.vmc
lab.vmc = {}

---Any message. Lua's integers go as `i`, and its floats as `f`.
---@param address string
---@param ... number|string|boolean
---@return string bytes
function lab.vmc.message(address, ...) end

---@param elements string[] Messages or bundles.
---@return string bytes
function lab.vmc.bundle(elements) end

---@param name string Unity's, such as `LeftUpperArm`.
---@param placement { position?: springlab.Point, rotation?: springlab.Turn } In Unity's axes.
---@return string bytes
function lab.vmc.bone(name, placement) end

---@param placement { position?: springlab.Point, rotation?: springlab.Turn } In Unity's axes.
---@return string bytes
function lab.vmc.root(placement) end

---@param name string
---@param weight number
---@return string bytes
function lab.vmc.value(name, weight) end

---@return string bytes
function lab.vmc.apply() end

---@param bytes string
---@return { address: string, [integer]: number|string|boolean }[]? messages
---@return string? damage
function lab.vmc.decode(bytes) end

---@param arrivals springlab.Arrival[]
---@return springlab.Stream
function lab.vmc.stream(arrivals) end

---Reads a recording, or a pcap or pcapng capture.
---@param path string
---@param options? { port?: integer }
---@return springlab.Stream
function lab.vmc.load(path, options) end

---What a performer would send of a run's pose.
---@param run springlab.Run
---@param options? { rotations?: "normalised"|"raw", names?: "0.x"|"1.0", max_bytes?: integer, avatar?: string }
---@return springlab.Stream
function lab.vmc.encode(run, options) end

---@class springlab.Receiver: springlab.Refusals
---@field datagrams integer
---@field messages integer
---@field applied integer
---@field uncommitted integer
---@field unused integer
---@field absent_bone integer
---@field late integer Datagrams that come after the run's end.
---@field stale_frames integer
---@field names table<string, table<string, integer>> For each outcome, the counts by address, bone or expression.
---@field status? { loaded: boolean, calibration?: integer, mode?: integer, tracking?: boolean }
---@field sender_time? number

---@class springlab.Run
local Run = {}

---The VMC receiver's counters.
---@param avatar? string
---@return springlab.Receiver
function Run:vmc(avatar) end

-- Speech --------------------------------------------------------------------------------------------------------------

---@class springlab.Audio
---@field seconds number
---@field rate integer

---One of `vowel`, `tones`, `wave`, `samples`, `audio`, `silence` and `gap`.
---@class springlab.Sound
---@field vowel? "aa"|"ih"|"ou"|"ee"|"oh"
---@field pitch? number Of the vowel, in hertz; 120 by default.
---@field level? number The vowel's RMS; 0.2 by default.
---@field tones? number[][] Each a frequency and an amplitude.
---@field wave? fun(t: number): number
---@field seconds? number The length of a vowel, tones or a wave.
---@field samples? number[]
---@field audio? string|springlab.Audio
---@field silence? number Seconds of zeros.
---@field gap? number Seconds in which no audio arrives.

---Reads a file, or joins sounds.
---@param sounds string|springlab.Sound|springlab.Sound[]
---@param options? { rate?: integer }
---@return springlab.Audio
function lab.audio(sounds, options) end

---@class springlab.SpeechOptions
---@field audio string|springlab.Audio
---@field classifier? "mfcc"|"baseline"|string
---@field smoothing? "default"|"none"|"low-latency"|"smooth"|"average"|"kalman"|number|{ average: number }
---@field gate? number
---@field full_scale? number
---@field curve? number
---@field gain? number
---@field temperature? number
---@field window? number Seconds.

---Plots expression weights, over the spectrogram of the run's speech.
---@param run springlab.Run
---@param options? { expressions?: springlab.Patterns, title?: string }
function lab.plot_weights(run, options) end
