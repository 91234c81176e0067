---@meta
-- Types for an editor: dataframes, their columns, and plots of them.

---@class springlab
local lab = {}

---Numbers, text or conditions. `+ - * / ^` work row by row, and so do `& | ~` on conditions.
---@class springlab.Column
---@operator add(springlab.Column|number): springlab.Column
---@operator sub(springlab.Column|number): springlab.Column
---@operator mul(springlab.Column|number): springlab.Column
---@operator div(springlab.Column|number): springlab.Column
---@operator pow(springlab.Column|number): springlab.Column
---@operator unm: springlab.Column
---@operator band(springlab.Column): springlab.Column
---@operator bor(springlab.Column): springlab.Column
---@operator bnot: springlab.Column
---@operator len: integer
local Column = {}

---A column, the name of one, a list, or one number for every row.
---@alias springlab.ColumnLike springlab.Column|string|number|number[]|string[]|boolean[]
---@alias springlab.Statistic "count"|"sum"|"mean"|"min"|"max"|"rms"|"std"|"median"|"first"|"last"
---New columns by name, each a statistic and what it is of: `{ peak = { "max", "lag" } }`.
---@alias springlab.Aggregates table<string, [springlab.Statistic, springlab.ColumnLike]>

---Where it is less than `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:lt(other) end

---Where it is at most `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:le(other) end

---Where it is equal to `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:eq(other) end

---Where it is other than `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:ne(other) end

---Where it is at least `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:ge(other) end

---Where it is more than `other`. NaN is an error.
---@param other springlab.Column|number|string
---@return springlab.Column
function Column:gt(other) end

---Each value without its sign.
---@return springlab.Column
function Column:abs() end

---Each square root.
---@return springlab.Column
function Column:sqrt() end

---Each natural logarithm.
---@return springlab.Column
function Column:log() end

---Each value rounded down.
---@return springlab.Column
function Column:floor() end

---Where it is neither NaN nor infinite.
---@return springlab.Column
function Column:is_finite() end

---The sum; NaN if any value is, or if there is none.
---@return number
function Column:sum() end

---The mean; NaN if any value is, or if there is none.
---@return number
function Column:mean() end

---The least value; NaN if any value is, or if there is none.
---@return number
function Column:min() end

---The greatest value; NaN if any value is, or if there is none.
---@return number
function Column:max() end

---The root mean square; NaN if any value is, or if there is none.
---@return number
function Column:rms() end

---The standard deviation about the mean; NaN if any value is, or if there is none.
---@return number
function Column:std() end

---The median; NaN if any value is, or if there is none.
---@return number
function Column:median() end

---The first value; NaN if any value is, or if there is none.
---@return number
function Column:first() end

---The last value; NaN if any value is, or if there is none.
---@return number
function Column:last() end

---Where a regex matches its text.
---@param pattern string
---@return springlab.Column
function Column:matches(pattern) end

---The same values, with a unit for tables, plots and checks.
---@param unit string
---@return springlab.Column
function Column:in_unit(unit) end

---Its values as a list.
---@return any[]
function Column:values() end

---Named columns of equal length. Every method gives a new one.
---@class springlab.Dataframe
---@field rows integer
---@field columns string[]
local Dataframe = {}

---@class springlab.SignalOptions
---@field by? string|string[] What tells one signal from another; `bone` by default.
---@field time? string The column of time; `time_s` by default.

---@class springlab.DifferenceOptions: springlab.SignalOptions
---@field rate? boolean Divides by the time between the rows.

---@class springlab.RollingOptions: springlab.SignalOptions
---@field seconds number The window's length.

---One column.
---@param name string
---@return springlab.Column
function Dataframe:column(name) end

---One row's values, by column.
---@param number integer From 1.
---@return table<string, any>
function Dataframe:row(number) end

---These columns alone.
---@param names string|string[]
---@return springlab.Dataframe
function Dataframe:select(names) end

---The rows where a condition holds.
---@param keep springlab.ColumnLike
---@return springlab.Dataframe
function Dataframe:filter(keep) end

---With more columns, or with some replaced.
---@param columns table<string, springlab.ColumnLike>
---@return springlab.Dataframe
function Dataframe:derive(columns) end

---Sorted; equal rows keep their order.
---@param by string|string[]
---@param options? { descending?: boolean }
---@return springlab.Dataframe
function Dataframe:sort(by, options) end

---The first rows.
---@param rows integer
---@return springlab.Dataframe
function Dataframe:head(rows) end

---A row for each group, in the order of their first rows.
---@param by string|string[]
---@param aggregates springlab.Aggregates
---@return springlab.Dataframe
function Dataframe:group(by, aggregates) end

---A dataframe for each group.
---@param by string|string[]
---@return springlab.Dataframe[]
function Dataframe:split(by) end

---Each row with the one of `other` that has the same keys.
---@param other springlab.Dataframe
---@param options { on: string|string[], how?: "inner"|"left", suffix?: string }
---@return springlab.Dataframe
function Dataframe:join(other, options) end

---With each column's change since the row before. Each signal's first row is left out.
---@param columns table<string, springlab.ColumnLike>
---@param options? springlab.DifferenceOptions
---@return springlab.Dataframe
function Dataframe:differences(columns, options) end

---With each statistic over the window that ends at the row.
---@param aggregates springlab.Aggregates
---@param options springlab.RollingOptions
---@return springlab.Dataframe
function Dataframe:rolling(aggregates, options) end

---For each signal, its `amplitude` at each `frequency_hz`.
---@param column springlab.ColumnLike
---@param options? springlab.SignalOptions
---@return springlab.Dataframe
function Dataframe:spectrum(column, options) end

---Adds it to the report, as `.csv` or `.parquet`.
---@param name string
function Dataframe:save(name) end

---Reads a Parquet or CSV file, or takes lists and columns by name.
---@param source string|table<string, springlab.ColumnLike>
---@return springlab.Dataframe
function lab.dataframe(source) end

---Every check's figure in every run of a folder of history.
---@param folder string
---@return springlab.Dataframe
function lab.history(folder) end

---@class springlab.ChartOptions
---@field kind? "line"|"scatter"|"path"|"phase"|"histogram"|"spectrum"|"heat" `line` by default.
---@field y springlab.ColumnLike
---@field x? springlab.ColumnLike `time_s` by default, or else the row's number.
---@field value? springlab.ColumnLike What a heat map's colour stands for.
---@field by? string|string[] Draws a curve for each group.
---@field bins? integer Of a histogram, or along each side of a heat map.
---@field title? string
---@field x_label? string
---@field x_unit? string
---@field y_label? string
---@field y_unit? string
---@field value_label? string
---@field value_unit? string
