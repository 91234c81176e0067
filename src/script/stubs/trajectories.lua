---@meta
-- Types for an editor: trajectories from files.

---@class springlab
local lab = {}

---@class springlab.LoadTrajectoryOptions
---@field avatar? string|springlab.Avatar The avatar that was recorded. Its colliders are placed where the file shows enough.
---@field axes? "gltf"|"unity" The file's axes; `"gltf"` by default.
---@field label? string What reports call it; its path by default.

---Reads a 12-column CSV, a Parquet file or vrm-conformance's positions JSON, gzipped or not, as a run.
---@param path string From this script's folder.
---@param options? springlab.LoadTrajectoryOptions
---@return springlab.Run
function lab.load_trajectory(path, options) end
