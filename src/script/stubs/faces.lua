---@meta
-- Types for an editor: blendshape transfer, and the checks on a face's shapes.

---@class springlab
local lab = {}

---@class springlab.check
lab.check = {}

---@class springlab.HeadOptions
---@field mesh? string A regex for the meshes or nodes that make up the head. Default: a VRM's head and neck, or all.
---@field landmarks? integer[][] Pairs `{ template vertex, target vertex }`, counted from 0 through each file.

---@class springlab.TransferOptions: springlab.HeadOptions
---@field template string The face that has the shapes: a file, or `builtin:face`.
---@field target string The head that gets them: a file, or `builtin:head`.
---@field shapes? string A regex for the shapes to make. Default: all.
---@field rule? "nearest"|"oriented"|"weighted" How a vertex finds its place on the template. Default `weighted`.
---@field amplitude? number Multiplies every delta; 0.1 to 5.
---@field faults? string|string[]

---Makes a template's shapes on another head. Checks judge the result against that template.
---@param options springlab.TransferOptions
---@return springlab.Face
function lab.transfer(options) end

---@class springlab.LoadFaceOptions: springlab.HeadOptions
---@field template? string The face whose shapes of the same names the checks judge by.
---@field unit? number Metres in one unit of the file's world. Default: what its size suggests.

---Reads the morph targets of a glTF, GLB or VRM file.
---@param path string
---@param options? springlab.LoadFaceOptions
---@return springlab.Face
function lab.load_face(path, options) end

---@class springlab.Face
---@field shapes string[] The names of its shapes.
---@field vertices integer How many vertices its file has.
local Face = {}

---@class springlab.ShapeMeasures
---@field largest number The largest delta, in metres.
---@field tears integer Edges whose ends' deltas differ by more than 1 cm.
---@field worst number The largest such difference, torn or not, in metres.
---@field frozen integer Vertices that stand still among moving ones.
---@field flipped integer Triangles that turn by more than 90 degrees.
---@field cracks integer Vertices at which a seam opens.

---@param shape string An exact name.
---@return springlab.ShapeMeasures
function Face:measure(shape) end

---Where a vertex is, in metres, with the face upright and facing +Z.
---@param vertex integer Counted from 0 through the whole file, as for landmarks.
---@param shapes? string|table<string, number> A shape to apply, or weights by name. Default: at rest.
---@return springlab.Vector
function Face:position(vertex, shapes) end

---Puts the face's file, with its shapes, in the report's folder.
---@param name string Ends in `.glb` or `.vrm`.
function Face:save(name) end

---@class springlab.FaceCheckOptions: springlab.Handling
---@field shapes? string A regex for the shapes to judge. Default: all.

---@class springlab.DefectOptions: springlab.FaceCheckOptions
---@field max? integer How many a shape may have. Default: those that the template has in the same place, or none.

---@class springlab.TearOptions: springlab.DefectOptions
---@field max_worst? number The most by which the deltas at an edge's ends may differ, in metres.

---No edge is torn.
---@param face springlab.Face
---@param options? springlab.TearOptions
---@return springlab.Verdict
function lab.check.tears(face, options) end

---No vertex stands still among moving ones.
---@param face springlab.Face
---@param options? springlab.DefectOptions
---@return springlab.Verdict
function lab.check.frozen(face, options) end

---No triangle turns over.
---@param face springlab.Face
---@param options? springlab.DefectOptions
---@return springlab.Verdict
function lab.check.flipped(face, options) end

---No seam opens. On a mesh with no seams it is `not_exercised`.
---@param face springlab.Face
---@param options? springlab.DefectOptions
---@return springlab.Verdict
function lab.check.cracks(face, options) end

---@class springlab.ClosesOptions: springlab.FaceCheckOptions
---@field max? number The widest gap, in metres. Default 0.001.

---Lids and lips meet wherever the template's do. With no template, or no shape that closes, it is `not_exercised`.
---@param face springlab.Face
---@param options? springlab.ClosesOptions
---@return springlab.Verdict
function lab.check.closes(face, options) end

---@class springlab.AmplitudeOptions: springlab.FaceCheckOptions
---@field min? number With no template, the least that a shape's largest delta may be, in metres. Default 0.0001.
---@field min_ratio? number With a template, the least share of its largest delta. Default 0.7.
---@field max_ratio? number With a template, the greatest. Default 1.4.

---Every shape moves as far as it should.
---@param face springlab.Face
---@param options? springlab.AmplitudeOptions
---@return springlab.Verdict
function lab.check.amplitude(face, options) end
